"""Running a few instructions on given registers, with no contract and no calling convention."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from numpy.typing import NDArray

from avrkit.errors import InputError
from avrkit.machine.chip import Chip
from avrkit.machine.layout import Layout
from avrkit.machine.outcome import Outcome, State, Stop
from avrkit.machine.program import Program
from avrkit.spec.contracts import Argument, Contract, Operation, Role

MOST_CYCLES = 1_000_000
_STACK_BYTES = 256


class Start(NamedTuple):
    """All that is not given starts as zero."""

    registers: Mapping[int, int]
    carry: int
    ram: Mapping[int, int]  # Limbs, by their byte addresses.


class Fragment(NamedTuple):
    """What ran. The columns have a row for each instruction."""

    program: Program
    pc: NDArray[Any]
    cycles: NDArray[Any]
    flags: NDArray[Any]  # The status register, after it.
    effects: Callable[[int], Iterable[str]]  # Of a step, such as "r4 = 0x0005 (5)".
    end: State


class _OpenLayout(Layout):
    def describe(self, address: int) -> str:
        free = self.buffers["ram"]
        return f"address {address:#x}, though a snippet's RAM is {free[0]:#x} to {free[-1]:#x}"


def prepare(program: Program, given: Start) -> tuple[Layout, State]:
    """It may use all of RAM, but for a small stack."""
    chip = program.chip
    free, stack = chip.ram[:-_STACK_BYTES], chip.ram[-_STACK_BYTES : -chip.return_bytes]
    for address in given.ram:
        if address not in free:
            raise InputError(
                f"Address {address:#x} is not free RAM. Use {free[0]:#x} to {free[-1]:#x}."
            )
        if address % chip.limb_bytes:
            raise InputError(f"Address {address:#x} is odd. A {chip.limb} lies at an even one.")
    contract = Contract(
        "snippet", 8, "", Operation.MODEL, (Argument("ram", Role.RESULT, len(free)),)
    )
    layout = _OpenLayout(chip, contract, program.static_data, {"ram": free}, stack)

    data = bytearray(chip.ram.stop)
    layout.fill(data, ())
    in_ram = {address // chip.limb_bytes: limb for address, limb in given.ram.items()}
    for cell, limb in {**given.registers, **in_ram}.items():
        chip.limbs(data)[cell] = limb
    flags = chip.flag_mask("C") * given.carry
    return layout, State(bytes(data), flags, program.code.start, stack.stop - chip.limb_bytes)


def has_ended(outcome: Outcome, program: Program) -> bool:
    """Whether it came to a `ret`, or to the end of the code."""
    is_at_end = outcome.stop is Stop.OUTSIDE_CODE and outcome.state.pc == program.code.stop
    return is_at_end or outcome.stop is Stop.RETURNED


def shown_limb(chip: Chip, value: int) -> str:
    return f"0x{chip.hex(value)} ({value})"
