"""Giving a kernel's files and global symbols new names, so that it links beside any other."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from avrkit.errors import BuildError, InputError
from avrkit.host import toolchain
from avrkit.machine.chip import Chip
from avrkit.machine.elf import Elf
from avrkit.sources.tool_runs import run_tool
from avrkit.targets.avr.toolchain.build import CODE_FLAGS, build
from avrkit.targets.avr.toolchain.mnemonics import OPERANDS
from avrkit.targets.exports.names import Texts, compiled_files, require_plain_name

_HEADERS = ("avr/interrupt", "avr/pgmspace", "ctype", "math", "stdio", "stdlib", "string")
_REGISTERS = r"r([12]?\d|3[01])|[xyz][lh]?"
_COMMENT, _STRING = r"/\*(?s:.*?)\*/|//.*", r'"(?:\\.|[^"\\\n])*"'
_INCLUDE = r"^[ \t]*#[ \t]*include.*"
_IN_C = re.compile(
    rf"(?m)(?P<include>{_INCLUDE})|(?P<comment>{_COMMENT})|(?P<string>{_STRING})|\w+"
)
# There, a word with a dot is a directive or a phase's symbol.
_IN_ASSEMBLY = re.compile(
    rf"(?m)(?P<include>{_INCLUDE})|(?P<comment>{_COMMENT}|;.*)|(?P<string>{_STRING})|\.?\w+"
)


def require_free_name(name: object, chip: Chip) -> None:
    require_plain_name(name, _REGISTERS, _HEADERS, partial(build, chip=chip))


def renamed(files: Texts, old: str, new: str, chip: Chip) -> dict[str, str]:
    """The same code, in which the function `old` and the main file are called `new`.

    Every other file and global symbol gets the prefix `new_`. The result is built, and must give
    the same machine code.
    """
    main, *others = files
    file_names = {main: new + Path(main).suffix} | {each: f"{new}_{each}" for each in others}
    symbols = {each: f"{new}_{each}" for each in _defined_symbols(files, chip)} | {old: new}
    before = build(files, chip)
    for attempt in (_respelt, _aliased):
        with suppress(BuildError):
            after = build(texts := attempt(moved(files, file_names), symbols), chip)
            if (after.flash, after.static_data) == (before.flash, before.static_data) and (
                after.global_symbols & {*symbols, *symbols.values()} == {*symbols.values()}
            ):
                return texts
    raise InputError(
        f"{old} cannot be renamed to {new}: its source uses that name for something else, or makes "
        "a global symbol's name in a macro. Choose another name, or rename it in the source."
    )


def moved(files: Texts, names: Mapping[str, str]) -> dict[str, str]:
    """The files, with some under new names, and each `#include` to match."""
    included = re.compile(r'(?<=#include ")[^"\n]+')
    return {
        names.get(file, file): included.sub(lambda name: names.get(name[0], name[0]), text)
        for file, text in files.items()
    }


def _defined_symbols(files: Texts, chip: Chip) -> list[str]:
    """The global ones, without the libraries'. An interrupt's handler must keep its name."""
    gcc = toolchain.avr_gcc()
    options = (f"-mmcu={chip.name}", *CODE_FLAGS, "-nostdlib", "-r", "-Wl,-d", "-o", "+.o")
    with TemporaryDirectory() as folder:
        for file, text in files.items():
            Path(folder, file).write_bytes(text.encode())
        run_tool([gcc.path, *options, *compiled_files(files)], Path(folder), gcc.env, None)
        found = Elf(Path(folder, "+.o").read_bytes()).global_symbols
    return sorted(symbol for symbol in found if not symbol.startswith("__vector_"))


def _respelt(files: Texts, symbols: Mapping[str, str]) -> dict[str, str]:
    """With each symbol replaced in the text, as its author would do it."""
    # A local label or macro that has one of the new names makes way.
    words = {new: f"{new}_" for new in symbols.values() if new not in OPERANDS} | dict(symbols)
    is_all_c = all(file.endswith(".c") for file in compiled_files(files))

    def respell(match: re.Match[str]) -> str:
        piece = match[0]
        if match["comment"]:  # Only a prototype changes, since a symbol may be an English word.
            return re.sub(r"\w+(?=\()", lambda word: symbols.get(word[0], word[0]), piece)
        if match["string"] and match.re is _IN_C:  # It may be inline assembly.
            return re.sub(
                r"\\.|\w+", lambda w: w[0] if w[0] in OPERANDS else words.get(w[0], w[0]), piece
            )
        if piece in words and piece in OPERANDS and _is_an_instruction(match):
            return piece
        return words.get(piece, piece)

    return {
        file: (_IN_C if is_all_c or file.endswith(".c") else _IN_ASSEMBLY).sub(respell, text)
        for file, text in files.items()
    }


def _is_an_instruction(word: re.Match[str]) -> bool:
    before, after = word.string[: word.start()].rstrip(" \t"), word.string[word.end() :]
    return word.re is _IN_ASSEMBLY and before[-1:] in "\n:$" and not re.match(r"\s*[:=]", after)


def _aliased(files: Texts, symbols: Mapping[str, str]) -> dict[str, str]:
    """With the text as it was, for a source whose macros put its symbols' names together."""
    changes = [(old, new) for old, new in symbols.items() if old != new]
    main, *others = compiled = compiled_files(files)
    if others or main.endswith(".c"):
        defines = "".join(f"#define {old} {new}\n" for old, new in changes)
        return {file: defines * (file in compiled) + text for file, text in files.items()}
    aliases = (f".local {old}\n.set {new}, {old}\n.global {new}\n" for old, new in changes)
    return {**files, main: f"{files[main]}\n{''.join(aliases)}"}
