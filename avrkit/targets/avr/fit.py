"""Whether a kernel fits its chip. Its stack is measured, by running it."""

from copy import copy
from dataclasses import replace
from functools import cache
from itertools import chain, islice
from typing import NamedTuple

from avrkit.errors import DoesNotFit
from avrkit.machine.chip import Chip
from avrkit.machine.entry import Caller
from avrkit.machine.layout import ram_refusal
from avrkit.machine.outcome import Mode, Stop
from avrkit.machine.routine import MAX_CYCLES
from avrkit.spec.contracts import Operation
from avrkit.spec.inputs.general import carry_heavy, uniform
from avrkit.targets.avr.program import flash_refusal
from avrkit.targets.avr.routine import AvrRoutine

_PATIENCE = 20_000_000  # In cycles, for all the calls together. A curve's one call may take more.
_HARD_CALLS = 8
_ROOMY_RAM_END = 0xFF00


class Reserve(NamedTuple):
    """What the rest of a program takes, apart from the kernel's buffers."""

    flash_bytes: int = 0
    ram_bytes: int = 0


def least_program(routine: AvrRoutine) -> Reserve:
    """Enough for an export's example: vectors, start-up code, `main` and its test vector."""
    return Reserve(512 + sum(each.n_bytes for each in routine.contract.buffers), 16)


def measure_stack(routine: AvrRoutine) -> int:
    """The most that a few calls use, even if the chip has not that much.

    A stack that grows without end counts as none: that is a mistake, for the check to explain.
    """
    deepest = _deepest(routine)
    if deepest is None:
        roomy = copy(routine)
        roomy.program = copy(routine.program)
        roomy.program.chip = _with_more_ram(routine.program.chip)
        deepest = _deepest(roomy.under(routine.contract))
    return deepest or 0


def require_fit(routine: AvrRoutine, name: str, stack_bytes: int, reserve: Reserve) -> None:
    """Raise `DoesNotFit`, with the figures, unless there is room for it all."""
    program, chip = routine.program, routine.program.chip
    if program.flash_bytes + reserve.flash_bytes > chip.flash_bytes:
        raise DoesNotFit(flash_refusal(name, chip, program.flash_bytes, reserve.flash_bytes))
    layout = routine.usual_layout
    buffers = {at for span in layout.buffers.values() for at in span}.difference(layout.static)
    parts = {
        "static data": len(layout.static),
        "the operands and the result": len(buffers),
        "the stack": stack_bytes,
        "the return address": chip.return_bytes,
        "the program that calls it": reserve.ram_bytes,
    }
    if sum(parts.values()) > len(chip.ram):
        raise ram_refusal(name, chip, parts)


def _deepest(routine: AvrRoutine) -> int | None:
    """None if the stack overflows, or a huge frame takes SP round past 0.

    Any other fault ends the measuring.
    """
    contract, layout = routine.contract, routine.usual_layout
    is_curve = contract.operation is Operation.CURVE
    hard = () if is_curve else islice(carry_heavy(contract), _HARD_CALLS)
    deepest, cycles_left = 0, MAX_CYCLES if is_curve else _PATIENCE
    for operands in chain([next(uniform(contract))], hard):
        start = routine.start(layout, operands, Caller())
        outcome = routine.simulate(layout, start, Mode.COUNT, cycles_left)
        if outcome.stop is Stop.STACK_OVERFLOW or outcome.state.sp > layout.chip.ram.stop:
            return None
        deepest = max(deepest, start.sp - outcome.lowest_sp)
        if outcome.stop is not Stop.RETURNED or (cycles_left := cycles_left - outcome.cycles) <= 0:
            break
    return deepest


@cache
def _with_more_ram(chip: Chip) -> Chip:
    return replace(chip, ram=range(chip.ram.start, _ROOMY_RAM_END))
