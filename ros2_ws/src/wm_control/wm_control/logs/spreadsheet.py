"""Named columns of numbers from a CSV file, as people and spreadsheets save them."""

import csv
import re
from collections.abc import Collection
from pathlib import Path

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.csv

from wm_control.arrays import Array
from wm_control.errors import InputError
from wm_control.logs.episode import check_size
from wm_control.logs.options import plain_name

LARGEST_FILE = 2 * 1024**3  # bytes
HEAD = 65536  # bytes in which the header must lie


def read_columns(path: Path, wanted: Collection[str]) -> tuple[dict[str, Array], list[str]]:
    """Those of the `wanted` columns that the file has, and the names of all its columns.

    The header is the first line that names `time`. Empty cells are NaN; empty rows are dropped.
    """
    if path.stat().st_size > LARGEST_FILE:
        raise InputError("Larger than 2 GB, the limit for a CSV file. Split it.")
    with path.open("rb") as file:
        head = file.read(HEAD)
    if not head.strip():
        raise InputError("The file is empty.")
    text = charset_normalizer.from_bytes(head, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    lines = str(text or "").splitlines()
    row, separator, names = _header(lines)
    if repeated := [name for name in wanted if names.count(name) > 1]:
        raise InputError(f"The column {repeated[0]} appears twice. Remove one.")
    present = [name for name in wanted if name in names]
    decimal_comma = any(
        re.fullmatch(r"\s*[-+]?\d*,\d+(e[-+]?\d+)?\s*", cell, re.I)
        for cells in csv.reader(lines[row + 1 : -1] or lines[row + 1 :], delimiter=separator)
        for name, cell in zip(names, cells, strict=False)
        if name in present
    )

    def uneven(line: pyarrow.csv.InvalidRow) -> str:
        return "error" if line.text.strip(f"{separator} \t\x1a") else "skip"

    try:
        table = pyarrow.csv.read_csv(
            path,
            pyarrow.csv.ReadOptions(
                use_threads=False,  # With threads, errors have no row number.
                skip_rows=row + 1,
                column_names=names,
                encoding=text.encoding if text else "utf8",
            ),
            pyarrow.csv.ParseOptions(delimiter=separator, invalid_row_handler=uneven),
            pyarrow.csv.ConvertOptions(
                include_columns=present,
                column_types=dict.fromkeys(present, pa.float64()),
                decimal_point="," if decimal_comma else ".",
            ),
            pa.system_memory_pool(),  # Arrow's own would keep the memory for the rest of a run.
        )
    except (pa.ArrowInvalid, UnicodeError) as error:
        problem = re.sub(r"column #(\d+)", lambda m: f"column {names[int(m[1])]}", str(error))
        cure = "Is it cut short?" if "columns, got" in problem else "Every cell must be a number."
        raise InputError(f"{problem[:160].splitlines()[0]}. {cure}") from error
    check_size(len(table))
    columns = {name: table[name].to_numpy() for name in present}
    filled = np.any([~np.isnan(column) for column in columns.values()], axis=0)
    if not filled.any():
        raise InputError("It has a header, but no rows.")
    return {n: c if filled.all() else c[filled] for n, c in columns.items()}, names


def _header(lines: list[str]) -> tuple[int, str, list[str]]:
    for row, line in enumerate(lines):
        for separator in ",;\t|":
            names = [plain_name(name) for name in next(csv.reader([line], delimiter=separator))]
            if "time" in names and len(names) > 1:
                return row, separator, names
    raise InputError("No header line with a `time` column. Is it a CSV file?")
