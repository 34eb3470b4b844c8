"""Works on a Lance dataset. Arguments: DATASET, then one of:

load PARQUET
build [NAME=COLUMN...]
count NAME
drop NAME
"""

import sys

import lance


def main(uri: str, action: str, *arguments: str) -> None:
    if action == "load":
        # Imported here so that timed builds do not pay for it.
        import pyarrow.dataset

        lance.write_dataset(pyarrow.dataset.dataset(arguments[0]), uri)
        return
    dataset = lance.dataset(uri)
    if action == "build":
        for name, column in (argument.split("=") for argument in arguments):
            dataset.create_scalar_index(column, "BTREE", name=name)
    elif action == "count":
        print(dataset.stats.index_stats(arguments[0])["num_indexed_rows"])
    elif action == "drop":
        dataset.drop_index(arguments[0])
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main(*sys.argv[1:])
