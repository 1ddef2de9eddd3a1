"""Names from users stay text, whatever reads them next."""

import re

# Control codes, the marks that reverse the writing direction, and bytes that were not UTF-8.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def for_terminal(text: str) -> str:
    """One line that cannot move the cursor or change colours."""
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], text)


def for_spreadsheet(text: str) -> str:
    """A cell that is never run as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def for_file_name(text: str) -> str:
    """Also safe as one level of an MQTT topic."""
    return re.sub(r"[^\w-]+", "_", text)[:40]
