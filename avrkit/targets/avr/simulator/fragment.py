"""Running a few instructions on given registers, with no contract and no calling convention."""

from collections.abc import Mapping

from avrkit.errors import InputError
from avrkit.machine.layout import Layout
from avrkit.machine.program import Program
from avrkit.machine.trace import Trace
from avrkit.spec.contracts import Argument, Contract, Operation, Role
from avrkit.targets.avr.chips import IO_START, RAM_END, RAM_START, SPL
from avrkit.targets.avr.simulator.core import Guarded, Mode, State, execute
from avrkit.targets.avr.simulator.faults import explain
from avrkit.targets.avr.simulator.guard import Stop, make_rules

MOST_CYCLES = 1_000_000
_STACK = range(0x1000, RAM_END - 1)
_FREE_RAM = range(RAM_START, _STACK.start)


class _OpenLayout(Layout):
    def describe(self, address: int) -> str:
        usable = f"{_FREE_RAM[0]:#x} to {_FREE_RAM[-1]:#x}"
        return f"address {address:#x}, though a snippet's RAM is {usable}"


def run_fragment(
    program: Program, registers: Mapping[int, int], sreg: int, ram: Mapping[int, int]
) -> tuple[Trace, State]:
    """Run until `ret`, or the end of the code. All that is not given starts as zero."""
    if outside := [address for address in ram if address not in _FREE_RAM]:
        raise InputError(
            f"Address {outside[0]:#x} is not free RAM. Use {_FREE_RAM[0]:#x} to {_FREE_RAM[-1]:#x}."
        )
    everything = Argument("ram", Role.RESULT, len(_FREE_RAM))
    contract = Contract("snippet", 8, "", Operation.MODEL, (everything,))
    layout = _OpenLayout(contract, program.static_data, {"ram": _FREE_RAM}, _STACK)

    data = bytearray(RAM_END + 1)
    data[RAM_START : layout.static.stop] = program.static_data
    data[IO_START + SPL : IO_START + SPL + 2] = _STACK[-1].to_bytes(2, "little")
    for address, byte in {**registers, **ram}.items():
        data[address] = byte
    start = State(bytes(data), sreg, program.code.start)

    code = Guarded(program.flash, make_rules(program.words, program.code), layout.access, _STACK)
    outcome = execute(code, start, Mode.TRACE, MOST_CYCLES, MOST_CYCLES + 1)
    is_at_end = outcome.stop is Stop.OUTSIDE_CODE and outcome.state.pc == program.code.stop
    if not is_at_end and outcome.stop is not Stop.RETURNED:
        raise explain(outcome, program, layout)
    return Trace(program, layout, start, **outcome.columns), outcome.state
