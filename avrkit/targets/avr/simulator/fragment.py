"""Running a few instructions on given registers, with no contract and no calling convention."""

from collections.abc import Mapping

from avrkit.errors import InputError
from avrkit.machine.layout import Layout
from avrkit.machine.outcome import Mode, State, Stop
from avrkit.spec.contracts import Argument, Contract, Operation, Role
from avrkit.targets.avr.program import AvrProgram
from avrkit.targets.avr.simulator.core import execute
from avrkit.targets.avr.simulator.faults import explain
from avrkit.targets.avr.simulator.guard import make_rules
from avrkit.targets.avr.trace import AvrTrace

MOST_CYCLES = 1_000_000
_STACK_BYTES = 256


class _OpenLayout(Layout):
    def describe(self, address: int) -> str:
        free = self.buffers["ram"]
        return f"address {address:#x}, though a snippet's RAM is {free[0]:#x} to {free[-1]:#x}"


def run_fragment(
    program: AvrProgram, registers: Mapping[int, int], sreg: int, ram: Mapping[int, int]
) -> tuple[AvrTrace, State]:
    """Run until `ret`, or the end of the code. All that is not given starts as zero."""
    chip = program.chip
    free, stack = chip.ram[:-_STACK_BYTES], chip.ram[-_STACK_BYTES : -chip.return_bytes]
    if outside := [address for address in ram if address not in free]:
        raise InputError(
            f"Address {outside[0]:#x} is not free RAM. Use {free[0]:#x} to {free[-1]:#x}."
        )
    contract = Contract(
        "snippet", 8, "", Operation.MODEL, (Argument("ram", Role.RESULT, len(free)),)
    )
    layout = _OpenLayout(chip, contract, program.static_data, {"ram": free}, stack)

    data = bytearray(chip.ram.stop)
    layout.fill(data, ())
    for address, byte in {**registers, **ram}.items():
        data[address] = byte
    start = State(bytes(data), sreg, program.code.start, stack[-1])

    rules = make_rules(program.words, program.code, chip)
    outcome = execute(program.flash, rules, layout, start, Mode.TRACE, MOST_CYCLES, MOST_CYCLES + 1)
    is_at_end = outcome.stop is Stop.OUTSIDE_CODE and outcome.state.pc == program.code.stop
    if not is_at_end and outcome.stop is not Stop.RETURNED:
        raise explain(outcome, program, layout)
    return AvrTrace(program, layout, start, **outcome.columns), outcome.state
