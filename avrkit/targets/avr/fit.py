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
from avrkit.machine.outcome import Mode, Outcome, Stop
from avrkit.machine.routine import MAX_CYCLES
from avrkit.spec.contracts import Operation
from avrkit.spec.inputs.general import carry_heavy, uniform
from avrkit.targets.avr.program import flash_refusal
from avrkit.targets.avr.routine import AvrRoutine

_PATIENCE = 20_000_000  # In cycles, for one call. A curve's may take more.
_ENOUGH_CYCLES = 1_000_000  # After these, no further call is made.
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

    If it fails with more RAM too, this is 0: there is some mistake, for the check to explain.
    """
    deepest, last = _deepest(routine)
    # A huge frame takes SP round past 0.
    if last.stop is not Stop.STACK_OVERFLOW and last.state.sp < routine.program.chip.ram.stop:
        return deepest
    roomy = copy(routine)
    roomy.program = copy(routine.program)
    roomy.program.chip = _with_more_ram(routine.program.chip)
    deepest, last = _deepest(roomy.under(routine.contract))
    return deepest if last.stop is Stop.RETURNED else 0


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


def _deepest(routine: AvrRoutine) -> tuple[int, Outcome]:
    """The bytes of stack, and how the last call ended. None follows a call that is stopped."""
    contract, layout = routine.contract, routine.usual_layout
    is_curve = contract.operation is Operation.CURVE
    hard = () if is_curve else islice(carry_heavy(contract), _HARD_CALLS)
    deepest = spent = 0
    for operands in chain([next(uniform(contract))], hard):
        start = routine.start(layout, operands, Caller())
        last = routine.simulate(layout, start, Mode.COUNT, MAX_CYCLES if is_curve else _PATIENCE)
        deepest, spent = max(deepest, start.sp - last.lowest_sp), spent + last.cycles
        if last.stop is not Stop.RETURNED or spent > _ENOUGH_CYCLES:
            break
    return deepest, last


@cache
def _with_more_ram(chip: Chip) -> Chip:
    return replace(chip, ram=range(chip.ram.start, _ROOMY_RAM_END))
