"""`Msp430Routine`: all that the rest of avrkit asks of this target, once a program is built."""

from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from random import Random

from avrkit.errors import KernelFault
from avrkit.machine.actions import TRANSFERS, Kind
from avrkit.machine.entry import AS_C, Caller, Passed
from avrkit.machine.events import Profile
from avrkit.machine.layout import Layout
from avrkit.machine.outcome import Mode, Outcome, State
from avrkit.machine.routine import Call
from avrkit.targets.msp430.check.convention import convention_breaches, old_convention
from avrkit.targets.msp430.check.editing import with_words
from avrkit.targets.msp430.check.mistakes import lost_sumext, suspected_mistakes
from avrkit.targets.msp430.chips import CALLEE_SAVED, CG, SOURCE, Msp430Chip
from avrkit.targets.msp430.convention import entry_registers
from avrkit.targets.msp430.instructions import Form, decode
from avrkit.targets.msp430.program import Msp430Program
from avrkit.targets.msp430.proof.execution import Msp430Execution
from avrkit.targets.msp430.simulator.core import execute
from avrkit.targets.msp430.simulator.faults import explain
from avrkit.targets.msp430.trace import Msp430Trace
from avrkit.verify.check.repairs import first_flow, repaired_causes
from avrkit.verify.check.trials import Trial
from avrkit.verify.proof.core.facts import Facts
from avrkit.verify.target import Verifiable

_RET, _POP = 0x4130, 0x4134


class Msp430Routine(Verifiable):
    program: Msp430Program

    @property
    def passed(self) -> Mapping[int, Passed]:
        return entry_registers(self.contract, self.placement)

    def start(self, layout: Layout, operands: Sequence[int], caller: Caller) -> State:
        chip = self.program.chip
        noise, flags = _noise(chip, caller.noise)
        data = bytearray(noise)
        layout.fill(data, operands)
        for register, (name, _, value, is_address) in self.passed.items():
            if is_address or value is not None:
                chip.limbs(data)[register] = layout.buffers[name].start if value is None else value
        sreg = flags | chip.flag_mask("I") * caller.interrupts
        return State(bytes(data), sreg, self.entry, layout.stack.stop - 2)

    def simulate(
        self, layout: Layout, start: State, mode: Mode, max_cycles: int, max_rows: int = 0
    ) -> Outcome:
        return execute(self.program, layout, start, mode, max_cycles, max_rows)

    def trace(self, layout: Layout, start: State, outcome: Outcome) -> Msp430Trace:
        return Msp430Trace(self.program, layout, start, **outcome.columns)

    def explain(self, outcome: Outcome, layout: Layout) -> KernelFault:
        return explain(outcome, self.program, layout)

    def convention_cycles(self, profile: Profile) -> int:
        """That is `ret`, and the saving and restoring of each of the caller's registers that is
        pushed before the first branch.
        """
        program, chip, pc = self.program, self.program.chip, self.entry
        ret, pop = (decode([word]) for word in (_RET, _POP))
        assert ret
        assert pop
        cycles, unchanged = ret.cycles_on(chip), set(CALLEE_SAVED)
        while (action := program.action(pc)).kind not in (*TRANSFERS, Kind.FORBIDDEN):
            instruction = program.instruction(pc)
            assert instruction
            if action.kind is Kind.PUSH and (saved := unchanged.intersection(action.reads)):
                is_multiple = instruction.op.form is Form.MULTIPLE
                cycles += (
                    2 * (2 + len(saved)) if is_multiple else action.cycles + pop.cycles_on(chip)
                )
                unchanged -= saved
            unchanged -= set(action.writes)
            pc += action.words
        return cycles

    def convention_breaches(self, call: Call) -> list[str]:
        return convention_breaches(call)

    def likely_causes(self, failing: Trial, is_endless: bool = False) -> list[str]:
        flow, _ = first_flow(self, failing, is_endless)
        suspects = suspected_mistakes(flow, self.program)
        causes = repaired_causes(flow, failing, suspects, partial(with_words, self))
        return causes or list(lost_sumext(self, failing))

    def other_convention(self) -> list[str]:
        return list(old_convention(self)) if self.placement is AS_C else []

    def execution(self, facts: Facts, interrupts: bool | None) -> Msp430Execution:
        return Msp430Execution(self.program, self.entry, self.usual_layout, facts, interrupts)


@lru_cache(maxsize=64)
def _noise(chip: Msp430Chip, seed: int) -> tuple[bytes, int]:
    """The multiplier is idle, with anything in its registers."""
    random = Random(f"noise {seed}")  # Not the stream that operands are drawn from.
    registers = bytes(2 * (CG + 1)) + random.randbytes(2 * (SOURCE - CG - 1))
    data = registers.ljust(chip.ram.start, b"\0") + random.randbytes(len(chip.ram))
    return data, random.getrandbits(16) & sum(map(chip.flag_mask, "CZNV"))
