"""Lets pyiceberg commit to a table that is kept by a version hint, as Sail's are."""

from pathlib import Path
from typing import Any

from pyiceberg.catalog.noop import NoopCatalog
from pyiceberg.io import load_file_io
from pyiceberg.serializers import FromInputFile, ToOutputFile
from pyiceberg.table import CommitTableResponse, Table
from pyiceberg.table.update import update_table_metadata


class FolderCatalog(NoopCatalog):
    def __init__(self, root: Path) -> None:
        super().__init__("folder")
        self._hint = root / "metadata" / "version-hint.text"
        self._files = load_file_io()

    def _metadata_file(self, version: int) -> str:
        return self._hint.with_name(f"v{version}.metadata.json").as_uri()

    def table(self) -> Table:
        location = self._metadata_file(int(self._hint.read_text()))
        metadata = FromInputFile.table_metadata(self._files.new_input(location))
        return Table(("folder", "table"), metadata, location, self._files, self)

    def commit_table(self, table: Table, requirements: Any, updates: Any) -> CommitTableResponse:  # noqa: ANN401
        version = int(self._hint.read_text()) + 1
        location = self._metadata_file(version)
        metadata = update_table_metadata(table.metadata, updates)
        ToOutputFile.table_metadata(metadata, self._files.new_output(location))
        self._hint.write_text(str(version))
        return CommitTableResponse(metadata=metadata, metadata_location=location)
