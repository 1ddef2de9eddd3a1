"""Escaping labels and file names for terminals, spreadsheets and paths."""

import re

# Control codes, the marks that reverse the writing direction, and bytes that were not UTF-8.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def for_terminal(text: str) -> str:
    """Escape text to one line that cannot move the cursor or change colours."""
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], text)


def is_plain(text: str) -> bool:
    r"""Say whether text needs no such escape. `isprintable` refuses joiners and some spaces.

    >>> is_plain("garage\u00a0door"), is_plain("two\nlines")
    (True, False)
    """
    return not _ACTIVE.search(text)


def for_spreadsheet(text: str) -> str:
    """Escape a cell so that it is never run as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def for_file_name(text: str) -> str:
    """Reduce text to what is safe in a file name, or as one level of an MQTT topic.

    >>> for_file_name("../living room")
    '_living_room'
    """
    return re.sub(r"[^\w-]+", "_", text)[:40]
