"""Building a kernel from whatever its author brings: text, a source file or an ELF file."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from avrkit.errors import BuildError, InputError
from avrkit.machine.program import Program, check_header
from avrkit.sources import limits
from avrkit.sources.gather import Gathered, plain_name, shown_name
from avrkit.sources.messages import Explainer
from avrkit.sources.symbols import Symbols
from avrkit.sources.text import QUOTED, decode, read_bytes, retyped, with_plain_line_ends
from avrkit.targets.avr.toolchain import tools
from avrkit.targets.avr.toolchain.draft import Draft
from avrkit.targets.avr.toolchain.entry import find_entry

__all__ = ["Built", "build_file", "build_text", "decode"]

_NOT_SOURCE = {
    rb"%PDF-": "a PDF document",
    rb"PK\x03\x04": "a zip archive or an office document",
    rb"\{\\rtf": "rich text",
    rb":[0-9A-Fa-f]{10}": "an Intel HEX image, which names no function",
    rb"!<arch>": "a library",
}


@dataclass(frozen=True)
class Built:
    name: str
    program: Program
    entry: str
    files: dict[str, str]  # What was built.
    standalone: dict[str, str]  # Cleaned code that avr-gcc builds alone, main file first.
    written: dict[str, str]  # The author's text, by the names in the trace's "file:line".
    warnings: tuple[str, ...]  # Each starts with "file:line: ".


def build_file(
    path: Path, *, entry: str | None = None, likely: Sequence[str] = (), confined: bool = False
) -> Built:
    """Build a source file, link an object file, or load a program. Includes lie beside it."""
    path = Path(path)
    name = shown_name(path.name)
    if confined and not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(path.parent)):
        raise InputError(f"{name} is a link to a file outside its folder. Hand in the file itself.")
    data = read_bytes(path, limits.MAX_ELF_BYTES)
    if len(data) > limits.MAX_ELF_BYTES:
        raise BuildError(f"{name} is past the limit of {limits.MAX_ELF_BYTES:,} bytes. Shorten it.")
    if data.startswith(b"\x7fELF") or path.suffix.lower() in (".elf", ".o"):
        program = _load(data, name)
        return Built(
            name, program, str(find_entry(program, name, entry, likely, ())[0]), {}, {}, {}, ()
        )
    for pattern, kind in _NOT_SOURCE.items():
        if re.match(pattern, data):
            raise BuildError(f"{name} is {kind}. Give the source as plain text, or an ELF file.")
    text = decode(data[: 4 * limits.MAX_SOURCE_BYTES + 8])  # Any more is too long in any encoding.
    return build_text(text, name, entry=entry, likely=likely, folder=path.parent, confined=confined)


def build_text(
    text: str,
    name: str,
    *,
    entry: str | None = None,
    likely: Sequence[str] = (),
    folder: Path | None = None,
    confined: bool = False,
) -> Built:
    """Build assembly or C, which messages and the trace call `name`.

    Without `entry`, it is the only global function, one of `likely`, or the first instruction,
    unless that starts a subroutine. Includes come from `folder`; if `confined`, nowhere else.
    """
    name, text = shown_name(name), with_plain_line_ends(text)
    real_folder = None if folder is None else Path(os.path.realpath(folder))
    source = Gathered(_is_c(text[: limits.MAX_SOURCE_BYTES], name), real_folder, confined)
    main = plain_name(PurePath(name).stem) + (".c" if source.is_c else ".S")
    source.add(text, name, main, real_folder)
    draft = Draft(source, name)
    program, warnings = draft.build()
    found, *passed_over = find_entry(program, name, entry, likely, source.written)
    warnings += tuple(
        f"{program.line(program.entry(str(label)))}: Nothing leads to `{label}`. "
        "If it is the function to call, make it .global."
        for label in passed_over[:3]
    )
    standalone = draft.standalone()
    if isinstance(found, int):
        offset, symbol = 2 * (found - program.code.start), "kernel"
        while symbol in program.symbols:
            symbol += "_"
        program.symbols[symbol], found = 2 * found, symbol
        label = f".set {symbol}, . + {offset}" if offset else f"{symbol}:"
        standalone[main] = f"{label}\n{standalone[main]}"
    if not source.is_c and found not in program.global_symbols:
        standalone[main] += f"        .global {found}\n"
    return Built(name, program, found, draft.files(), standalone, source.written, warnings)


def _is_c(text: str, name: str) -> bool:
    suffix = PurePath(name).suffix.lower()
    if suffix in (".c", ".s", ".asm"):
        return suffix == ".c"
    bare = re.sub(rf"{QUOTED}|(?:[;#]|//).*|/\*(?s:.*?)(?:\*/|\Z)", " ", retyped(text))
    return bool(re.search(r"(?m)\)\s*+\{|^[ \t]*+(void|typedef|static|u?int\d*+(_t)?) ", bare))


def _load(data: bytes, name: str) -> Program:
    try:
        is_linked = check_header(data)
        return Program(data if is_linked else tools.link(data))
    except tools.Rejected as error:
        raise BuildError(Explainer(name, {}, (), Symbols()).errors(str(error))) from None
    except tools.Exhausted as error:
        raise BuildError(f"{name}: Linking it takes more than {error}. Compile it again.") from None
    except BuildError as error:
        raise BuildError(f"{name}: {error}") from None
