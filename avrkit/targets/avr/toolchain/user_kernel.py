"""Building a user's kernel from what they bring: text, a source file or an ELF file."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from avrkit.errors import BuildError
from avrkit.machine.chip import Chip
from avrkit.sources import limits
from avrkit.sources.files import is_c, read_file
from avrkit.sources.gather import Gathered, plain_name, shown_name
from avrkit.sources.messages import Explainer
from avrkit.sources.source import Source
from avrkit.sources.text import with_plain_line_ends
from avrkit.sources.tool_runs import Exhausted, Rejected
from avrkit.targets.avr.atmel.device import device_file
from avrkit.targets.avr.chips import ATMEGA128
from avrkit.targets.avr.kernel import PRELUDE
from avrkit.targets.avr.program import AvrProgram, check_header
from avrkit.targets.avr.toolchain.advice import Adviser
from avrkit.targets.avr.toolchain.build import compile_and_link
from avrkit.targets.avr.toolchain.build_attempts import BuildAttempts
from avrkit.targets.avr.toolchain.confinement import OBJECT
from avrkit.targets.avr.toolchain.entry_point import find_entry


@dataclass(frozen=True)
class Built:
    name: str  # The file's, as messages show it.
    source: Source
    program: AvrProgram
    entry: str  # The symbol of the function to call.
    warnings: tuple[str, ...] = ()  # Each starts with "file:line: ".


def build_file(
    path: Path,
    chip: Chip = ATMEGA128,
    *,
    entry: str | None = None,
    likely: Sequence[str] = (),
    confined: bool = False,
) -> Built:
    """Build a source file, link an object file, or load a program. Includes lie beside it."""
    name, content = shown_name(path.name), read_file(path, confined)
    if isinstance(content, str):
        return build_text(
            content, name, chip, entry=entry, likely=likely, folder=path.parent, confined=confined
        )
    program = _load(content, name, chip)
    found = find_entry(program, name, entry, likely, ())[0]
    return Built(name, Source({}, {}, {}), program, str(found))


def build_text(
    text: str,
    name: str,
    chip: Chip = ATMEGA128,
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
    source = Gathered(is_c(text, name), real_folder, confined, PRELUDE, device_file(chip))
    main = plain_name(PurePath(name).stem) + (".c" if source.is_c else ".S")
    source.add(text, name, main, real_folder)
    attempts = BuildAttempts(source, name, chip)
    program, warnings = attempts.build()
    found, *passed_over = find_entry(program, name, entry, likely, source.written)
    warnings += tuple(
        f"{program.line(program.entry(str(label)))}: Nothing leads to `{label}`. "
        "If it is the function to call, make it .global."
        for label in passed_over[:3]
    )
    standalone = attempts.standalone()
    if isinstance(found, int):
        offset, symbol = 2 * (found - program.code.start), "kernel"
        while symbol in program.symbols:
            symbol += "_"
        program.symbols[symbol], found = 2 * found, symbol
        label = f".set {symbol}, . + {offset}" if offset else f"{symbol}:"
        standalone[main] = f"{label}\n{standalone[main]}"
    if not source.is_c and found not in program.global_symbols:
        standalone[main] += f"        .global {found}\n"
    program.attach_source(source.written)
    texts = Source(attempts.files(), standalone, source.written)
    return Built(name, texts, program, found, warnings)


def _load(data: bytes, name: str, chip: Chip) -> AvrProgram:
    try:
        if not check_header(data, chip):  # It is an object file.
            data, _ = compile_and_link({OBJECT: data}, chip, limits.TOOLS)
        return AvrProgram(data, chip)
    except Rejected as error:
        raise BuildError(Explainer(name, {}, (), Adviser(chip)).errors(str(error))) from None
    except Exhausted as error:
        raise BuildError(f"{name}: Linking it takes more than {error}. Compile it again.") from None
    except BuildError as error:
        raise BuildError(f"{name}: {error}") from None
