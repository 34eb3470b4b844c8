"""Runs statements in ClickHouse, and prints the last one's rows as JSON.

Arguments: FOLDER STATEMENT...
"""

import json
import sys


def main(folder: str, *statements: str) -> None:
    # chdb imports pyarrow if it can, which takes a tenth of a second and is of no use here.
    sys.modules["pyarrow"] = None  # type: ignore[assignment]
    from chdb.session import Session

    with Session(folder) as session:
        outputs = [session.query(each, "JSONCompactEachRow").bytes() for each in statements]
    print(json.dumps([json.loads(line) for line in outputs[-1].splitlines()]))


if __name__ == "__main__":
    main(*sys.argv[1:])
