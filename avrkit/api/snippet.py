"""`snippet`: a few instructions on given registers, shown step by step."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from itertools import islice
from pathlib import Path

from avrkit.api.own import CELL
from avrkit.errors import InputError
from avrkit.machine.chip import Chip
from avrkit.spec.numbers import Number, read_number
from avrkit.targets.chips import DEFAULT_CHIP, find_chip, target_of
from avrkit.targets.fragments import Fragment, Start
from avrkit.targets.own.user_kernel import build_text

_SHOWN_STEPS = 60
_HEADER = ("line", "instruction", "cycles", "what it wrote", "C", "Z")


class Snippet:
    """What `avrkit.snippet` returns: the chip after the last instruction."""

    def __init__(self, fragment: Fragment, warnings: Sequence[str]) -> None:
        self._fragment, self._warnings = fragment, warnings
        self._chip, self._end = fragment.program.chip, fragment.end

    @property
    def registers(self) -> tuple[int, ...]:
        """By number, from r0."""
        return tuple(self._chip.limbs(self._end.data)[: target_of(self._chip).places.numbers.stop])

    @property
    def flags(self) -> dict[str, int]:
        return {flag: self._flag(flag, self._end.sreg) for flag in self._chip.flags}

    @property
    def memory(self) -> bytes:
        """The whole data space, by address."""
        return self._end.data

    @property
    def cycles(self) -> int:
        return int(self._fragment.cycles.sum())

    def _flag(self, name: str, flags: int) -> int:
        return int(flags & self._chip.flag_mask(name) > 0)

    def _rows(self) -> Iterator[tuple[str, ...]]:
        ran = self._fragment
        for step, pc in enumerate(map(int, ran.pc)):
            line = ran.program.line(pc).removeprefix(f"{CELL}:")
            flags = (str(self._flag(flag, int(ran.flags[step]))) for flag in "CZ")
            effects = ", ".join(ran.effects(step))
            yield line, ran.program.quote(pc), str(ran.cycles[step]), effects, *flags

    def _summary(self) -> list[str]:
        steps = len(self._fragment.pc)
        total = f"{steps:,} instruction{'s' * (steps != 1)}"
        total += f", {self.cycles:,} cycle{'s' * (self.cycles != 1)}"
        if self._chip is not DEFAULT_CHIP:
            total += f" on the {self._chip.label}"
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


def snippet(
    source: str,
    *,
    carry: Number = 0,
    memory: Mapping[int, Iterable[Number]] | None = None,
    chip: str | None = None,
    **registers: Number,
) -> Snippet:
    """Run assembly from its first line to its last, on the registers given: r16=200, X=0x100.

    `memory` gives bytes, or on the MSP430 words, by their first address. All else starts as 0.
    """
    if not isinstance(source, str):
        raise InputError(f"A snippet is assembly as text, not a {type(source).__name__}.")
    chosen = find_chip(chip)
    limbs = dict(limb for item in registers.items() for limb in _register_limbs(chosen, *item))
    carry = read_number(int(carry) if isinstance(carry, bool) else carry, "carry", 1)
    limb = f"a {chosen.limb} of memory"
    try:
        ram = {
            read_number(address, "an address") + i * chosen.limb_bytes: read_number(
                value, limb, chosen.limb_bits
            )
            for address, content in (memory or {}).items()
            for i, value in enumerate(content)
        }
    except (AttributeError, TypeError):
        raise InputError(
            f"Give memory as {chosen.limb}s by their address: {{{chosen.ram.start:#x}: [1, 2, 3]}}."
        ) from None
    built = build_text(source, CELL, chosen, folder=Path.cwd())
    fragment = target_of(chosen).run_fragment(built.program, Start(limbs, carry, ram))
    return Snippet(fragment, built.warnings)


def _register_limbs(chip: Chip, name: str, value: Number) -> Iterable[tuple[int, int]]:
    numbers = target_of(chip).places.numbers
    named = {**chip.pointers, **{f"R{number}": (number,) for number in numbers}}
    if not (registers := named.get(name.upper())):
        choices = ", ".join((f"r{numbers[0]} to r{numbers[-1]}", *chip.pointers))
        raise InputError(f"There is no register {name!r}. Set {choices}, or carry.")
    n_bytes = chip.limb_bytes * len(registers)
    content = read_number(value, name, 8 * n_bytes).to_bytes(n_bytes, "little")
    return zip(registers, chip.limbs(content), strict=True)
