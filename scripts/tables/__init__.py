"""Reading tables/cudnn, for the scripts that generate code from it."""

import csv
import re
import sys
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent.parent

FOREVER = 99999999

Row = dict[str, str]


@cache
def table(name: str) -> list[Row]:
    with (ROOT / "tables/cudnn" / name).open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def minor_number(version: str) -> int:
    major, minor = map(int, version.split(".")[:2])
    return major * 10000 + minor * 100


def first_releases() -> dict[str, int]:
    """The first release that each column stands for. A major's first stands for its start."""
    firsts: dict[str, int] = {}
    for row in table("releases.tsv"):
        number = minor_number(row["version"])
        start = number // 10000 * 10000
        firsts[row["version"]] = number if start in firsts.values() else start
    return firsts


COLUMNS = first_releases()


def version_range(row: Row) -> tuple[int, int]:
    """The first release that has the row, and the first that no longer does."""
    starts = [*COLUMNS.values(), FOREVER]
    columns = [list(COLUMNS).index(version) for version in row["versions"].split(",")]
    return starts[min(columns)], starts[max(columns) + 1]


def possible_range(row: Row) -> tuple[int, int]:
    """The same, with the releases between two columns, which may have the row as well."""
    since, until = version_range(row)
    earlier = [minor_number(version) for version, first in COLUMNS.items() if first < since]
    return (earlier[-1] + 100 if since % 10000 else since), until


def parameters(row: Row) -> list[tuple[str, str]]:
    """A function's parameters, as (type, name)."""
    found = [re.fullmatch(r"(.+?) ?\b(\w+)", p.strip()) for p in row["parameters"].split(",")]
    return [(match[1], match[2]) for match in found if match]


@cache
def erased_type(declared: str) -> str:
    """The type with enums as int and handles as void*."""
    kinds = {"cudaStream_t": "void*", "cudaGraph_t": "void*", "libraryPropertyType": "int"}
    for row in table("structs.tsv"):
        by_kind = {"handle": "void*", "callback": "void*", "alias": "int"}
        kinds[row["struct"]] = by_kind.get(row["kind"], "void")
    kinds |= {row["enum"]: "int" for row in table("enums.tsv")}
    kinds["cudnnAlgorithm_t"] = "int"  # a union of enums
    words = re.findall(r"\w+|\*", declared)
    return " ".join(kinds.get(word, word) for word in words).replace(" *", "*")


def write_or_check(files: dict[Path, str], usage: str | None) -> None:
    """Writes the files or, given --check, exits with an error if one differs."""
    if sys.argv[1:] not in ([], ["--check"]):
        sys.exit(usage)
    for path, text in files.items():
        if not sys.argv[1:]:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        elif not path.exists() or path.read_text() != text:
            sys.exit(f"{path} is out of date; run {sys.argv[0]}")
