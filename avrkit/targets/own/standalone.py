"""A user's sources in the forms that need no avrkit: files that build alone, and one text."""

import re
from collections.abc import Iterator
from itertools import islice

from avrkit.errors import BuildError
from avrkit.machine.program import Program
from avrkit.sources import limits
from avrkit.sources.names import in_one_folder, renamed, unused
from avrkit.sources.source import Source
from avrkit.sources.tool_runs import Exhausted, Rejected, Trespassed
from avrkit.targets.chips import target_of
from avrkit.targets.own.parts import Parts

_INCLUDE = re.compile(r'#include "(.*)"')


def standalone_files(
    parts: Parts, program: Program, entry: str, *, is_labelled: bool
) -> dict[str, str]:
    """The entry's file is first, and makes it global. With an object file there are none."""
    if parts.objects:
        return {}
    pc = program.symbols[entry] // 2
    home = parts.unit_of(program.line(pc).rpartition(":")[0]) or parts.units[0]
    files = home.standalone()
    if not is_labelled:
        offset = 2 * (pc - program.code.start) * (home is parts.units[0])
        label = f".set {entry}, . + {offset}" if offset else f"{entry}:"
        files[home.main] = f"{label}\n{files[home.main]}"
    if not home.source.is_c and entry not in program.global_symbols:
        files[home.main] += f"        .global {entry}\n"
    files = in_one_folder([files, *(unit.standalone() for unit in parts.units if unit is not home)])
    for header in [name for name in files if name.lower() == f"{entry.lower()}.h"]:
        files = renamed(files, header, unused(header, files))  # An export has one of that name.
    return files


def as_one_text(source: Source, program: Program) -> str:
    """A user's assembly files with their includes set in place, or else the disassembly.

    Files cannot always be joined: two may each have a label `loop`, say. So the text is built, and
    is given only if its code is the program's.
    """
    if not source.standalone or any(name.endswith(".c") for name in source.linked):
        return program.disassembly()
    tools = target_of(program.chip).toolchain
    prelude = {tools.prelude.name: tools.prelude.read_text(encoding="utf-8")}
    files = {name: text for name, text in source.standalone.items() if name not in prelude}
    if len(files) == 1:
        return next(iter(source.standalone.values()))
    seen: set[str] = set()
    pieces = []
    for name in source.linked:
        heading = f"; {name}\n" * (len(source.linked) > 1)
        lines = _inlined(name, files, set(seen), seen)
        pieces.append(heading + "".join(islice(lines, limits.MAX_SOURCE_LINES)))
    text = "\n        .text\n".join(pieces)
    try:
        again = tools.program(tools.link({"joined.S": text} | prelude)[0])
    except (Rejected, Exhausted, Trespassed, BuildError):
        return program.disassembly()
    is_same = (again.flash, again.static_data) == (program.flash, program.static_data)
    return text if is_same else program.disassembly()


def _inlined(name: str, files: dict[str, str], left_out: set[str], seen: set[str]) -> Iterator[str]:
    """Its lines. `left_out` are files that are open or that an earlier source has included."""
    seen.add(name)
    for line in files[name].splitlines(keepends=True):
        request = _INCLUDE.match(line)
        if not request or request[1] not in files:
            yield line
        elif request[1] not in left_out:
            yield from _inlined(request[1], files, left_out | {name, request[1]}, seen)
