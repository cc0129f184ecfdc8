"""Running the trials, and keeping the first call that goes wrong in each way."""

from dataclasses import dataclass, field

from avrkit.arith.contracts import Operation
from avrkit.check.convention import keeps_convention
from avrkit.check.trials import CALL_CYCLES, Trial, trials
from avrkit.errors import KernelFault
from avrkit.machine.routine import Call, Routine

# Work is counted in cycles, not seconds, so that a verdict is the same on every computer.
WORK = 30_000_000
_FEWEST_TRIALS = 5
_FEWEST_ON_A_CURVE = 60  # To reach the scalars at both ends of the range, and the bad points.
_TRIALS_AFTER_WRONG = 100  # Enough to see the other faults, and some right calls to compare.
_KEPT_RIGHT = 12


@dataclass
class Survey:
    count: int = 0
    sample: Call | None = None  # The first call, on uniform operands.
    slowest: Call | None = None
    fewest_cycles: int = 0
    stack_bytes: int = 0
    right: list[Call] = field(default_factory=list)  # A few.
    wrong: tuple[Trial, Call] | None = None
    unconventional: Call | None = None
    fault: tuple[Trial, KernelFault] | None = None  # Which ends the survey.

    def add(self, trial: Trial, call: Call) -> None:
        self.count += 1
        self.fewest_cycles = min(self.fewest_cycles or call.cycles, call.cycles)
        self.stack_bytes = max(self.stack_bytes, call.stack_bytes)
        self.sample = self.sample or call
        if not self.slowest or call.cycles > self.slowest.cycles:
            self.slowest = call
        if not self.unconventional and not keeps_convention(call):
            self.unconventional = call
        if not call.is_right:
            self.wrong = self.wrong or (trial, call)
        elif len(self.right) < _KEPT_RIGHT:
            self.right.append(call)


def survey(
    routine: Routine, seed: int, effort: float, max_cycles: int, is_brief: bool = False
) -> Survey:
    """An effort of 1 takes about half a second. A brief survey ends at the first wrong result."""
    found, work = Survey(), effort * WORK
    is_curve = routine.contract.operation is Operation.CURVE
    fewest = max(_FEWEST_TRIALS, effort * _FEWEST_ON_A_CURVE * is_curve)
    for trial in trials(routine, seed):
        try:
            call = trial.on(routine, max_cycles)
        except KernelFault as fault:
            found.fault = trial, fault
            break
        found.add(trial, call)
        work -= call.cycles + CALL_CYCLES
        is_spent = work < 0 and found.count >= fewest
        if is_spent or (found.wrong and (is_brief or found.count >= _TRIALS_AFTER_WRONG)):
            break
    return found
