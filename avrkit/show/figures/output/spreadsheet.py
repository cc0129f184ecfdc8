"""Keeping text as text in a CSV file that a spreadsheet will open."""

import re

# Words, short whole numbers and hexadecimal. A spreadsheet would run `=1+1`, and rewrite 007, 1e5
# and MAR1.
_SURVIVES = re.compile(r"|[1-9][0-9]{0,10}|0x[0-9a-f]+|[^\W\d_].*", re.DOTALL)
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_MISREAD = re.compile(rf"true|false|({_MONTHS})[a-z]*[ -]?\d{{1,4}}", re.IGNORECASE)


def as_cell(value: object) -> object:
    """Text that a spreadsheet would run or rewrite gets an apostrophe. Numbers stay numbers."""
    if isinstance(value, str) and (not _SURVIVES.fullmatch(value) or _MISREAD.fullmatch(value)):
        return f"'{value}"
    return value


def as_comment(text: str) -> str:
    """A `#` line. A spreadsheet splits it into cells too, and none of those may be a formula."""
    line = " ".join(text.replace('"', "'").split())
    return "# " + re.sub(r"([,;] ?)(?=[-+=@])", r"\1'", line) + "\n"
