"""What the harness needs from a system."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from bench.config import Config
from bench.datasets import Dataset
from bench.files import warm
from bench.timing import timed
from bench.workloads import Index


class System(ABC):
    """Loaded once, then taken through warm, build, check and drop for each run.

    Only `build` and `idle` are timed. Every method raises BenchError on failure.
    """

    # Whether it is a peer whose result is in one order, as sidekey's is.
    rival = True

    def __init__(self, config: Config, lineitem: Dataset, folder: Path) -> None:
        self.config = config
        self.lineitem = lineitem
        self.folder = folder

    @abstractmethod
    def title(self) -> str:
        """The name and version, for the report."""

    @abstractmethod
    def settings(self) -> str:
        """What a reader needs to know to judge the figures."""

    def supports(self, indexes: Sequence[Index]) -> bool:
        return True

    @abstractmethod
    def load(self, cleanup: ExitStack) -> None:
        """Loads lineitem into the empty folder. Whatever must be stopped goes on `cleanup`."""

    def warm(self) -> None:
        warm(self.folder)
        if self.lineitem.attached:
            warm(self.lineitem.path)

    @abstractmethod
    def idle(self) -> None:
        """Runs a command that opens the table and builds nothing."""

    @abstractmethod
    def build(self, indexes: Sequence[Index]) -> None:
        """Builds in a new process, and returns once the result is durable."""

    def time_build(self, indexes: Sequence[Index]) -> float:
        return timed(lambda: self.build(indexes))

    @abstractmethod
    def check(self, index: Index) -> None:
        """A cheap check of a built index."""

    def verify(self) -> None:
        """A thorough check, if the system has one. Runs once, after the last build."""
        return

    @abstractmethod
    def drop(self, indexes: Sequence[Index]) -> None:
        """Leaves the table as `load` left it."""
