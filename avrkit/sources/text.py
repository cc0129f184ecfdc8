"""From the bytes of a file, or pasted text, to lines as a programmer would have typed them."""

import math
import os
import re
import stat
import unicodedata
from pathlib import Path

from avrkit.errors import InputError

# A string or a character. An unclosed string runs to the end of its line.
QUOTED = r""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)'"""

# Code is ASCII, on which all code pages agree, so another one garbles only comments and strings.
# With more to choose from, the dash of `st –X, r0` in Windows-1252 is taken for half of a Japanese
# character. Latin-1 gives every byte a meaning, so some encoding always fits.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "latin_1"]
_LINE_END = re.compile("\r\r\n|\r\n|[\r\x85\u2028\u2029]")
_LOOK_ALIKES = {
    "-": "\xad\u2212\u02d7\u2043",  # Some PDFs give a soft hyphen for every minus.
    "'": "\u2018\u2019\u201a\u201b\u2032\xb4",
    '"': "\u201c\u201d\u201e\u201f\u2033",
    "*": "\u2217\u204e",
    "/": "\u2044\u2215",
    "^": "\u02c6",
    "~": "\u02dc\u223c",
    "|": "\u2223",
    ":": "\u2236",
    ";": "\u037e",
    "<<": "\xab\u226a",
    ">>": "\xbb\u226b",
}
_PLAIN = {fancy: plain for plain, fancies in _LOOK_ALIKES.items() for fancy in fancies}


def read_bytes(path: Path, limit: int) -> bytes:
    """At most `limit` + 1 bytes of a regular file. A device or a pipe is never opened."""
    try:
        mode = os.stat(path).st_mode
        if stat.S_ISREG(mode):
            with open(path, "rb") as file:
                return file.read(limit + 1)
        cause = "it is a folder" if stat.S_ISDIR(mode) else "it is not a regular file"
    except (OSError, ValueError) as error:
        cause = str(getattr(error, "strerror", error)).lower()
    raise InputError(f"Cannot read {path}: {cause}. Give the path of a file that you can read.")


def decode(data: bytes) -> str:
    """A user's bytes as text, with `\\n` line ends."""
    from charset_normalizer import from_bytes  # Slow to import, and our kernels do not need it.

    matches = from_bytes(
        data,
        cp_isolation=_ENCODINGS,
        threshold=math.inf,  # By default it gives up on text that is unlike prose, as code is.
        preemptive_behaviour=False,  # An editor does not obey a "coding:" in the text either.
        steps=1,  # Later samples would start at another place in each encoding.
        chunk_size=2048,
    )
    return with_plain_line_ends(str(matches.best()))


def is_text(text: str) -> bool:
    """Binary data has zero bytes or, if it was taken for UTF-16, no ASCII character at all."""
    return "\0" not in text and (not text or min(text).isascii())


def with_plain_line_ends(text: str) -> str:
    """Afterwards, `splitlines` counts lines as an editor does."""
    text = _LINE_END.sub("\n", text.removeprefix("\ufeff").rstrip("\x1a\0"))
    return re.sub("[\v\f\x1c-\x1e]", " ", text).encode(errors="replace").decode()


def retyped(text: str) -> str:
    """`text` without what typesetting added. Strings stay as they are, and so do line numbers."""
    text = re.sub(r"(?m)^[ \t]*+```\w*+[ \t]*+$", "", _unnumbered(text))
    if text.isascii():
        return text
    # In Shift-JIS, GBK and Big5, a comment's last character can end in the byte of a backslash,
    # which would make the next line a part of the comment.
    text = re.sub(r"(?m)(?<=[^\x00-\x7f\s])\\$", "", text)
    return re.sub(rf"{QUOTED}|\b0×(?=[0-9A-Fa-f])|[^\x00-\x7f]", _retyped_match, text)


def _retyped_match(match: re.Match[str]) -> str:
    found = match[0]
    if len(found) > 1 or found.isascii():
        return "0x" if found == "0×" else found
    # Only ligatures and full-width forms get Unicode's NFKC, which would also turn 2⁸ into 28.
    if "\ufb00" <= found <= "\ufb06" or "\uff01" <= found <= "\uff5e":
        return unicodedata.normalize("NFKC", found)
    by_category = {"Zs": " ", "Pd": "-", "Cf": ""}
    return _PLAIN.get(found, by_category.get(unicodedata.category(found), found))


def _unnumbered(text: str) -> str:
    """A listing without the numbers in its margin, if its lines are numbered consecutively."""
    margin = re.compile(r"[^\S\n]*+([0-9]{1,6})(?!\S)")
    lines = text.split("\n")
    numbers: list[int] = []
    for line in filter(str.strip, lines):
        match = margin.match(line)
        if not match or (numbers and int(match[1]) != numbers[-1] + 1):
            return text
        numbers.append(int(match[1]))
    return "\n".join(margin.sub("", line, 1) for line in lines) if len(numbers) > 1 else text
