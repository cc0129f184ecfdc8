"""Building a user's kernel from what they bring: text, source files, object files or a program."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from avrkit.errors import BuildError, InputError
from avrkit.machine.chip import Chip
from avrkit.machine.program import Program
from avrkit.sources.files import Given, given_file, given_text
from avrkit.sources.flags import NO_FLAGS, Flags
from avrkit.sources.gather import DEFINITIONS
from avrkit.sources.source import Source
from avrkit.targets.chips import DEFAULT_CHIP, target_of
from avrkit.targets.own.build_attempts import BuildAttempts
from avrkit.targets.own.entry_point import find_entry
from avrkit.targets.own.link_advice import unset_names
from avrkit.targets.own.parts import Parts
from avrkit.targets.own.standalone import standalone_files

_LIBGCCS = re.compile(r"__[a-z]\w*+", re.ASCII)  # The form of its functions' names.
_IGNORED = "-D and -I do not change a file that is already compiled."


@dataclass(frozen=True)
class Built:
    name: str  # The first file's, as messages show it.
    source: Source
    program: Program
    entry: str  # The symbol of the function to call.
    warnings: tuple[str, ...] = ()  # Each starts with its place, such as "file:line: ".
    paths: tuple[Path, ...] = ()  # The source files that were linked.


def build_file(
    path: Path,
    chip: Chip = DEFAULT_CHIP,
    *,
    entry: str | None = None,
    likely: Sequence[str] = (),
    confined: bool = False,
) -> Built:
    """Build a source file, link an object file, or load a program. Includes lie beside it."""
    given = [given_file(path, confined)]
    return build_files(given, chip, entry=entry, likely=likely, confined=confined)


def build_text(
    text: str,
    name: str,
    chip: Chip = DEFAULT_CHIP,
    *,
    entry: str | None = None,
    likely: Sequence[str] = (),
    folder: Path | None = None,
    confined: bool = False,
) -> Built:
    """Build assembly or C, which messages and the trace call `name`. Includes lie in `folder`."""
    given = [given_text(text, name, folder)]
    return build_files(given, chip, entry=entry, likely=likely, confined=confined)


def build_files(
    given: Sequence[Given],
    chip: Chip = DEFAULT_CHIP,
    *,
    entry: str | None = None,
    likely: Sequence[str] = (),
    flags: Flags = NO_FLAGS,
    spare: Sequence[Given] = (),
    confined: bool = False,
) -> Built:
    """Build and link what is `given`, with those of `spare` that define a symbol that it lacks.

    `find_entry` says what `entry` and `likely` do; `entry` may also be a function of libgcc's. If
    `confined`, each source can read only its own folder.
    """
    has_libgcc = target_of(chip).toolchain.has_libgcc
    may_be_libgccs = has_libgcc and bool(entry and _LIBGCCS.fullmatch(entry)) and not confined
    if not (given or may_be_libgccs):
        other_way = ", or a libgcc function as the entry" * has_libgcc
        raise InputError(f"There is no file to build. Give one{other_way}.")
    ignored = (f"{given[0].name}: {_IGNORED}",) if given and flags != NO_FLAGS else ()
    if len(given) == 1 and (program := _program(given[0], chip)):
        name = given[0].name
        if entry and may_be_libgccs and entry not in program.symbols:
            raise InputError(f"{name} does not have {entry}. For libgcc's own, give no file.")
        found = find_entry(program, name, entry, likely, ())[0]
        return Built(name, Source({}, {}, {}), program, str(found), ignored)

    parts = Parts(given, spare, chip, flags, confined)
    if entry and not given:
        return _from_libgcc(parts, entry)
    try:
        program, warnings = BuildAttempts(parts).build()
        found, *passed_over = _find_entry(parts, program, entry, likely)
    except BuildError as error:
        if not parts.has_only_headers:
            raise
        remedy = f"{parts.names[0]} is a header. Give the source that includes it."
        raise type(error)(f"{remedy} Built alone, it gives:\n{error}") from None
    except InputError:
        if entry and may_be_libgccs:
            return _from_libgcc(parts, entry)
        raise
    warnings += ignored * (not parts.units) + tuple(
        f"{program.line(program.entry(str(label)))}: Nothing leads to `{label}`. "
        "If it is the function to call, make it .global."
        for label in passed_over[:3]
    )
    symbol = found if isinstance(found, str) else _name_entry(program, found)
    standalone = standalone_files(parts, program, symbol, is_labelled=isinstance(found, str))
    return _built(parts, program, symbol, standalone, warnings)


def _program(given: Given, chip: Chip) -> Program | None:
    """The program, if the file is one that is already linked."""
    if isinstance(given.content, str):
        return None
    tools = target_of(chip).toolchain
    try:
        return tools.program(given.content) if tools.is_linked(given.content) else None
    except BuildError as error:
        raise BuildError(f"{given.name}: {error}") from None


def _find_entry(
    parts: Parts, program: Program, entry: str | None, likely: Sequence[str]
) -> Sequence[str | int]:
    files = {name for unit in parts.chosen for name in unit.source.written}
    compiled = {symbol for each in parts.objects for symbol in each.exported}
    is_several = len(parts.names) > 1
    name = f"The program of {parts.title}" if is_several else parts.title
    try:
        return find_entry(program, name, entry, likely, files, compiled, is_several)
    except (BuildError, InputError) as error:
        is_absent = entry is not None or not program.code
        raise type(error)(f"{error}{unset_names(parts) * is_absent}") from None


def _name_entry(program: Program, pc: int) -> str:
    symbol = "kernel"
    while symbol in program.symbols:
        symbol += "_"
    program.symbols[symbol] = 2 * pc
    return symbol


def _from_libgcc(parts: Parts, entry: str) -> Built:
    program, warnings = BuildAttempts(parts, from_library=entry).build()
    if program.symbols.get(entry, -1) // 2 not in program.code:
        raise InputError(
            f"There is no function {entry!r} in your code or in libgcc. Check its spelling; "
            "libgcc's 16-bit multiplication is __umulhisi3."
        )
    return _built(parts, program, entry, {}, warnings)


def _built(
    parts: Parts,
    program: Program,
    entry: str,
    standalone: dict[str, str],
    warnings: tuple[str, ...],
) -> Built:
    written = {name: text for name, text in parts.written.items() if name != DEFINITIONS}
    program.attach_source(written)
    source = Source(parts.files(), standalone, written, tuple(unit.main for unit in parts.units))
    return Built(
        next(iter(parts.names), entry), source, program, entry, warnings, tuple(parts.paths)
    )
