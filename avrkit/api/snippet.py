"""`snippet`: a few instructions on given registers, shown step by step."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from itertools import islice
from pathlib import Path

from avrkit.api.own import CELL
from avrkit.errors import InputError
from avrkit.machine.outcome import State
from avrkit.spec.numbers import Number, read_number
from avrkit.targets.avr.chips import ATMEGA128, FLAGS, POINTERS
from avrkit.targets.avr.instructions import Effect
from avrkit.targets.avr.simulator.fragment import run_fragment
from avrkit.targets.avr.trace import AvrTrace
from avrkit.targets.chips import find_avr
from avrkit.targets.own.user_kernel import build_text

_SHOWN_STEPS = 60
_HEADER = ("line", "instruction", "cycles", "what it wrote", "C", "Z")


class Snippet:
    """What `avrkit.snippet` returns: the chip after the last instruction."""

    def __init__(self, trace: AvrTrace, end: State, warnings: Sequence[str]) -> None:
        self._trace = trace
        self._end = end
        self._warnings = warnings

    @property
    def registers(self) -> tuple[int, ...]:
        return tuple(self._end.data[:32])

    @property
    def flags(self) -> dict[str, int]:
        return {flag: self._end.sreg >> bit & 1 for bit, flag in enumerate(FLAGS)}

    @property
    def memory(self) -> bytes:
        """The whole data space, by address."""
        return self._end.data

    @property
    def cycles(self) -> int:
        return int(self._trace.clock[-1])

    def _rows(self) -> Iterator[tuple[str, ...]]:
        trace = self._trace
        for step in range(len(trace)):
            line = trace.line(step).removeprefix(f"{CELL}:")
            flags = (str(trace.sreg[step] >> FLAGS.index(flag) & 1) for flag in "CZ")
            effects = ", ".join(_effects(trace, step))
            text = trace.program.quote(int(trace.pc[step]))
            yield line, text, str(trace.cycles[step]), effects, *flags

    def _summary(self) -> list[str]:
        steps = len(self._trace)
        total = f"{steps:,} instruction{'s' * (steps != 1)}"
        total += f", {self.cycles:,} cycle{'s' * (self.cycles != 1)}"
        if (chip := self._trace.program.chip) is not ATMEGA128:
            total += f" on the {chip.label}"
        if steps > _SHOWN_STEPS:
            total += f"; the first {_SHOWN_STEPS} shown"
        return [total, *(f"Warning: {warning}" for warning in self._warnings)]

    def __repr__(self) -> str:
        rows = [_HEADER, *islice(self._rows(), _SHOWN_STEPS)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
        return "\n".join([*lines, *self._summary()])

    def _repr_html_(self) -> str:
        def row(tag: str, cells: Iterable[str], font: str = "") -> str:
            style = f'style="text-align:left;{font}"'
            return f"<tr>{''.join(f'<{tag} {style}>{escape(c)}</{tag}>' for c in cells)}</tr>"

        shown = islice(self._rows(), _SHOWN_STEPS)
        body = "".join(row("td", cells, "font-family:monospace") for cells in shown)
        return (
            f'<table style="margin:0.4em 0;table-layout:auto"><thead>{row("th", _HEADER)}</thead>'
            f"<tbody>{body}</tbody></table>{'<br>'.join(map(escape, self._summary()))}"
        )


def _effects(trace: AvrTrace, step: int) -> Iterator[str]:
    instruction, address = trace.instruction(step), int(trace.address[step])
    op = instruction.op
    for place, register in enumerate(instruction.writes):
        yield f"r{register} = {_byte(int(trace.written[step]) >> 8 * place & 0xFF)}"
    if op.effect in (Effect.STORE, Effect.PUSH):
        yield f"[{address:#x}] = {_byte(int(trace.r[step]))}"
    if op.step and op.effect is not Effect.LOAD_FLASH:
        letter = next(letter for letter, low in POINTERS.items() if low == op.pointer)
        yield f"{letter} = {address + max(op.step, 0):#x}"
    if op.effect in (Effect.BRANCH, Effect.SKIP):
        yield "taken" if trace.cycles[step] > op.cycles else "not taken"


def _byte(value: int) -> str:
    return f"{value:#04x} ({value})"


def snippet(
    source: str,
    *,
    carry: Number = 0,
    memory: Mapping[int, Iterable[Number]] | None = None,
    chip: str | None = None,
    **registers: Number,
) -> Snippet:
    """Run assembly from its first line to its last, on the registers given: r16=200, X=0x100.

    `memory` gives bytes by their first address. All else starts as zero.
    """
    if not isinstance(source, str):
        raise InputError(f"A snippet is assembly as text, not a {type(source).__name__}.")
    target = find_avr(chip, "A snippet")
    start = dict(byte for item in registers.items() for byte in _register_bytes(*item))
    sreg = read_number(int(carry) if isinstance(carry, bool) else carry, "carry", 1)
    try:
        ram = {
            read_number(address, "an address") + i: read_number(byte, "a byte of memory", 8)
            for address, content in (memory or {}).items()
            for i, byte in enumerate(content)
        }
    except (AttributeError, TypeError):
        raise InputError("Give memory as bytes by their address: {0x100: [1, 2, 3]}.") from None
    built = build_text(source, CELL, target, folder=Path.cwd())
    return Snippet(*run_fragment(built.program, start, sreg, ram), built.warnings)


def _register_bytes(name: str, value: Number) -> Iterator[tuple[int, int]]:
    if name.upper() in POINTERS:
        word = read_number(value, name, 16).to_bytes(2, "little")
        yield from enumerate(word, POINTERS[name.upper()])
    elif re.fullmatch(r"[rR]([12]?[0-9]|3[01])", name):
        yield int(name[1:]), read_number(value, name, 8)
    else:
        raise InputError(f"There is no register {name!r}. Set r0 to r31, X, Y, Z, or carry.")
