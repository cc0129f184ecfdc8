"""`AvrRoutine`: all that the rest of avrkit asks of this target, once a program is built."""

from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from random import Random

from avrkit.errors import KernelFault
from avrkit.machine.actions import TRANSFERS, Kind
from avrkit.machine.chip import Chip
from avrkit.machine.entry import AS_C, Caller, Passed, Placement
from avrkit.machine.events import Profile
from avrkit.machine.layout import Layout
from avrkit.machine.outcome import Mode, Outcome, State
from avrkit.machine.routine import Call
from avrkit.spec.contracts import Contract
from avrkit.targets.avr.check.convention import convention_breaches
from avrkit.targets.avr.check.editing import with_words
from avrkit.targets.avr.check.mistakes import suspected_mistakes, unset_pointer
from avrkit.targets.avr.check.other_conventions import other_convention
from avrkit.targets.avr.chips import FLAGS, IO_START
from avrkit.targets.avr.convention import CALLEE_SAVED, ZERO_REGISTER, entry_registers
from avrkit.targets.avr.program import AvrProgram
from avrkit.targets.avr.proof.execution import AvrExecution
from avrkit.targets.avr.simulator.core import execute
from avrkit.targets.avr.simulator.faults import explain
from avrkit.targets.avr.simulator.guard import make_rules
from avrkit.targets.avr.trace import AvrTrace
from avrkit.verify.check.repairs import first_flow, repaired_causes
from avrkit.verify.check.trials import Trial
from avrkit.verify.proof.core.facts import Facts
from avrkit.verify.target import Verifiable


class AvrRoutine(Verifiable):
    program: AvrProgram

    def __init__(
        self, program: AvrProgram, symbol: str, contract: Contract, placement: Placement = AS_C
    ) -> None:
        super().__init__(program, symbol, contract, placement)
        self.rules = make_rules(program.words, program.code, program.chip)

    @property
    def passed(self) -> Mapping[int, Passed]:
        return entry_registers(self.contract, self.placement)

    def start(self, layout: Layout, operands: Sequence[int], caller: Caller) -> State:
        noise, flags = _noise(layout.chip, caller.noise)
        data = bytearray(noise)
        layout.fill(data, operands)
        for register, (name, place, value, is_address) in self.passed.items():
            if is_address:
                data[register] = layout.buffers[name].start >> 8 * place & 0xFF
            elif value is not None:
                data[register] = value
        sreg = flags | caller.interrupts << FLAGS.index("I")
        return State(bytes(data), sreg, self.entry, layout.stack.stop - 1)

    def simulate(
        self, layout: Layout, start: State, mode: Mode, max_cycles: int, max_rows: int = 0
    ) -> Outcome:
        return execute(self.program.flash, self.rules, layout, start, mode, max_cycles, max_rows)

    def trace(self, layout: Layout, start: State, outcome: Outcome) -> AvrTrace:
        return AvrTrace(self.program, layout, start, **outcome.columns)

    def explain(self, outcome: Outcome, layout: Layout) -> KernelFault:
        return explain(outcome, self.program, layout)

    def convention_cycles(self, profile: Profile) -> int:
        """That is a push and a pop for each of the caller's registers that is saved before the
        first branch, a `movw` for each pointer argument, `clr r1` if r1 was disturbed, and `ret`.
        """
        program, pc = self.program, self.entry
        unchanged, saved = set(CALLEE_SAVED), set[int]()
        while (action := program.action(pc)).kind not in (*TRANSFERS, Kind.FORBIDDEN):
            if action.kind is Kind.PUSH:
                saved |= unchanged & set(action.reads)
            unchanged -= set(action.writes)
            pc += action.words
        writes_r1 = program.actions.by_pc(lambda action: ZERO_REGISTER in action.writes)
        clears_r1, ret = bool(profile.counts[writes_r1].any()), 2 + program.chip.return_bytes
        placed = self.placement.registers, self.placement.pointers, self.placement.addresses
        pointers = len({each.name for each in self.contract.buffers}.difference(*placed))
        return 4 * len(saved) + pointers + (clears_r1 and self.placement.follows_c) + ret

    def convention_breaches(self, call: Call) -> list[str]:
        return convention_breaches(call, self.program)

    def likely_causes(self, failing: Trial, is_endless: bool = False) -> list[str]:
        flow, pc = first_flow(self, failing, is_endless)
        suspects = suspected_mistakes(flow, self.program) if len(flow.events) else []
        causes = repaired_causes(flow, failing, suspects, partial(with_words, self))
        return causes or list(unset_pointer(flow, pc))

    def other_convention(self) -> list[str]:
        return other_convention(self) if self.placement is AS_C else []

    def execution(self, facts: Facts, interrupts: bool | None) -> AvrExecution:
        return AvrExecution(self.program, self.entry, self.usual_layout, facts, interrupts)


@lru_cache(maxsize=64)
def _noise(chip: Chip, seed: int) -> tuple[bytes, int]:
    random = Random(f"noise {seed}")  # Not the stream that operands are drawn from.
    data = random.randbytes(IO_START) + bytes(chip.ram.start - IO_START)
    return data + random.randbytes(len(chip.ram)), random.getrandbits(FLAGS.index("I"))
