"""Results as JSON, JSON Lines and CSV."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator
from typing import TextIO

from edgescene.outputs.records import Record, result_records
from edgescene.outputs.results import Result
from edgescene.util.escape import for_spreadsheet

_CSV_COLUMNS = ("source", "start", "end", "label", "confidence", "setting", "complete", "roll")


def jsonl_writer(stream: TextIO) -> Callable[[Record], None]:
    """Return a function that writes one record as a line of JSON, at once."""
    return lambda record: print(json.dumps(record, ensure_ascii=False), file=stream, flush=True)


def write_jsonl(stream: TextIO, results: Iterable[Result]) -> None:
    """Write a line of JSON for each picture or segment."""
    write = jsonl_writer(stream)
    for record in _records(results):
        write(record)


def write_json(stream: TextIO, results: Iterable[Result]) -> None:
    """Write one JSON array, with a line for each picture or segment."""
    lines = ",\n".join(json.dumps(record, ensure_ascii=False) for record in _records(results))
    print(f"[\n{lines}\n]" if lines else "[]", file=stream)


def write_csv(stream: TextIO, results: Iterable[Result]) -> None:
    """Write a row for each picture or segment. A picture leaves the times empty."""
    rows = csv.writer(stream)
    rows.writerow(_CSV_COLUMNS)
    for record in _records(results):
        cells = map(record.get, _CSV_COLUMNS)
        rows.writerow(for_spreadsheet(cell) if isinstance(cell, str) else cell for cell in cells)
        stream.flush()


def _records(results: Iterable[Result]) -> Iterator[Record]:
    return (record for result in results for record in result_records(result))
