"""The line within a macro that each instruction comes from.

The assembler credits a macro's instructions to the line that calls it, which in a rolled kernel
may be all of them. So the source is built again, with a note before each line that records its
address in a section of its own.
"""

import re
import struct

from avrkit.machine.elf import KEPT_SLASH
from avrkit.sources import limits
from avrkit.sources.source import Source
from avrkit.sources.tool_runs import Exhausted, Rejected
from avrkit.targets.avr.kernel import PRELUDE
from avrkit.targets.avr.program import AvrProgram
from avrkit.targets.avr.toolchain.build import compile_and_link

_SECTION = ".avrkit_lines"
# `$` ends a statement, but straight after a number it would make a label: hence the brackets.
_NOTE = f'97531: .pushsection {_SECTION}, "" $ .long 97531b, ({{}}) $ .popsection $ '
_STATEMENT = re.compile(r"\s*[\w\\]")
_RENUMBERING = re.compile(r'#line (\d+) "(.*)"')


def macro_lines(program: AvrProgram, source: Source) -> dict[int, str]:
    """The innermost "file:line" by pc. It is empty if the notes would change the code."""
    texts = {
        name: text
        for name, text in source.files.items()
        if name != PRELUDE.name and not name.endswith((".c", ".h", ".s"))
    }
    if not any(".macro" in text for text in texts.values()):
        return {}
    places: list[str] = []
    noted = {name: _with_notes(name, text, places) for name, text in texts.items()}
    try:
        elf, _ = compile_and_link(source.files | noted, program.chip, limits.TOOLS, source.linked)
    except (Rejected, Exhausted):
        return {}
    again = AvrProgram(elf, program.chip)
    section = again.section(_SECTION)
    if again.flash != program.flash or section is None:
        return {}
    # A call's note comes before those of the macro that it calls, so the last one is innermost.
    return {address // 2: places[k] for address, k in struct.iter_unpack("<2I", section)}


def _with_notes(name: str, text: str, places: list[str]) -> str:
    """Each note holds an index into `places`, to which its own is added."""
    lines, number = [""], 0
    for line in text.split("\n"):
        number += 1
        if renumbering := _RENUMBERING.match(line):
            number, name = int(renumbering[1]) - 1, renumbering[2].replace(KEPT_SLASH, "/")
        elif _STATEMENT.match(line) and not lines[-1].endswith("\\"):
            line = _NOTE.format(len(places)) + line
            places.append(f"{name}:{number}")
        lines.append(line)
    return "\n".join(lines[1:])
