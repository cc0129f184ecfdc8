"""Building a kernel from whatever its author brings: text, a source file or an ELF file."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from avrkit.errors import BuildError
from avrkit.intake import limits, tools
from avrkit.intake.entry import find_entry
from avrkit.intake.gather import OUTSIDE, Gathered, plain_name, shown_name
from avrkit.intake.syntax import Line
from avrkit.intake.text import decode, read_bytes, with_plain_line_ends
from avrkit.machine.program import Program

__all__ = ["Built", "build_file", "build_text", "decode"]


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
    path = Path(path)
    data = read_bytes(path, limits.MAX_ELF_BYTES)
    if data.startswith(b"\x7fELF"):
        program = Program(tools.link(data) if data[16:18] == b"\1\0" else data)
        symbol = str(find_entry(program, path.name, entry, likely, ()))
        return Built(path.name, program, symbol, {}, {}, {}, ())
    return build_text(
        decode(data), path.name, entry=entry, likely=likely, folder=path.parent, confined=confined
    )


def build_text(
    text: str,
    name: str,
    *,
    entry: str | None = None,
    likely: Sequence[str] = (),
    folder: Path | None = None,
    confined: bool = False,
    epilogue: str = "",
) -> Built:
    name, text = shown_name(name), with_plain_line_ends(text)
    is_c = name.lower().endswith(".c") or ("." not in name and bool(re.search(r"\)\s*\{", text)))
    folder = None if folder is None else Path(os.path.realpath(folder))
    source = Gathered(is_c, folder, confined)
    main = plain_name(PurePath(name).stem) + (".c" if is_c else ".S")
    source.add(text, name, main, folder)
    files = {copy: f'#line 1 "{ls[0].file}"\n' + _text(ls) for copy, ls in source.lines.items()}
    if epilogue:
        files[main] += f'#line 1 "epilogue"\n.text\n{epilogue}\n'
    try:
        program = Program(tools.compile_and_link(files)[0])
    except (tools.Rejected, tools.Exhausted) as error:
        raise BuildError(str(error)) from None
    except tools.Trespassed:
        raise BuildError(OUTSIDE) from None
    found = find_entry(program, name, entry, likely, source.written)
    if isinstance(found, int):
        program.symbols["kernel"], found = 2 * found, "kernel"
    standalone = {copy: _text(lines) for copy, lines in source.lines.items()}
    return Built(name, program, found, files, standalone, source.written, ())


def _text(lines: list[Line]) -> str:
    return "".join(f"{line}\n" for line in lines)
