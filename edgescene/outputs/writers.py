"""JSON, JSON Lines and CSV. A writer is a function that puts one record on an open stream."""

import csv
import json
from collections.abc import Callable
from typing import TextIO

from edgescene.outputs.records import Record
from edgescene.util.escape import for_spreadsheet

Writer = Callable[[Record], None]
_CSV_COLUMNS = ("source", "start", "end", "label", "confidence", "setting", "complete", "roll")


def jsonl_writer(stream: TextIO) -> Writer:
    return lambda record: print(json.dumps(record, ensure_ascii=False), file=stream, flush=True)


def write_json(stream: TextIO, records: list[Record]) -> None:
    """One array, with a record a line."""
    lines = ",\n".join(json.dumps(each, ensure_ascii=False) for each in records)
    print(f"[\n{lines}\n]" if records else "[]", file=stream)


def csv_writer(stream: TextIO) -> Writer:
    """Pictures and segments share the columns; a picture leaves the times empty."""
    rows = csv.writer(stream)
    rows.writerow(_CSV_COLUMNS)

    def write(record: Record) -> None:
        cells = map(record.get, _CSV_COLUMNS)
        rows.writerow(for_spreadsheet(cell) if isinstance(cell, str) else cell for cell in cells)
        stream.flush()

    return write
