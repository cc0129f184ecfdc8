"""Running the trials, and keeping the first call that goes wrong in each way."""

import time
from math import inf
from operator import itemgetter

from avrkit.errors import InputError, KernelFault
from avrkit.machine.entry import Caller
from avrkit.machine.routine import Call
from avrkit.spec.contracts import Operation
from avrkit.verify.check.trials import CALL_CYCLES, Trial, trials
from avrkit.verify.target import Verifiable

# Work is counted in cycles, not seconds, so that a verdict is the same on every computer.
WORK = 30_000_000
_FEWEST_TRIALS = 7  # To reach a second call, and operands in one buffer.
_FEWEST_ON_A_CURVE = 60  # To reach the scalars at both ends of the range, and the bad points.
_TRIALS_AFTER_WRONG = 100  # Enough to see the other faults, and some right calls to compare.
_KEPT = 16
_PATHS_KEPT = 4  # For each kind of caller.


class Survey:
    """What the trials so far have shown. It stops early at `deadline`, by `time.monotonic`."""

    def __init__(
        self, routine: Verifiable, seed: int, max_cycles: int, deadline: float = inf
    ) -> None:
        self.routine, self.max_cycles, self.deadline = routine, max_cycles, deadline
        self.count = self.work = self.fewest_cycles = self.stack_bytes = 0
        self.sample: Call | None = None  # The first call, on uniform operands.
        self.slowest: Call | None = None
        self.right: list[Call] = []  # The first few.
        self.wrong: list[Call] = []
        self.unconventional: Call | None = None
        self.changed: set[int] = set()  # Registers. Noted only if the routine need not keep any.
        self.fault: tuple[Trial, KernelFault] | None = None  # Which ends the survey.
        self._seed, self._trials = seed, trials(routine, seed)
        self._static_data: bytes | None = None  # As the calls in a row have left it, if changed.
        self._kinds: dict[tuple[str, bool, bool], dict[tuple[int, int], Call]] = {}

    @property
    def has_one_path(self) -> bool:
        """Whether all calls took the same, or one with interrupts enabled and one without."""
        paths = {(kind[1], path) for kind, calls in self._kinds.items() for path in calls}
        return len(paths) == len({interrupts for interrupts, _ in paths})

    @property
    def examples(self) -> list[Call]:
        """A call for each kind of caller and each path, those with a new path first."""
        calls = [(path, call) for kind in self._kinds.values() for path, call in kind.items()]
        firsts: dict[tuple[int, int], Call] = {}
        for path, call in calls:
            firsts.setdefault(path, call)
        return list(dict.fromkeys([*firsts.values(), *(call for _, call in calls)]))

    def go_on(self, effort: float, is_brief: bool = False) -> "Survey":
        """Until this much is spent in all, where 1 takes about half a second.

        A brief survey ends at the first wrong result.
        """
        is_curve = self.routine.contract.operation is Operation.CURVE
        fewest = max(_FEWEST_TRIALS, effort * _FEWEST_ON_A_CURVE * is_curve)
        while not self.fault and (self.work < effort * WORK or self.count < fewest):
            if self.wrong and (is_brief or self.count >= _TRIALS_AFTER_WRONG):
                break
            if self.count and time.monotonic() > self.deadline:
                break
            trial = next(self._trials)
            # Most calls follow one another. The rest are each the first since a reset.
            follows = self.count % 4 != 3
            if follows and self._static_data:
                trial = trial._replace(caller=trial.caller._replace(static_data=self._static_data))
            call = self.run(trial)
            if follows and call and call.static_data != call.layout.static_data:
                self._static_data = call.static_data
        return self

    def restart(self, seed: int) -> "Survey":
        """Go on with all the trials of a seed, unless they are the ones under way."""
        if seed != self._seed:
            self._seed, self._trials, self.work = seed, trials(self.routine, seed), 0
        return self

    def run(self, trial: Trial) -> Call | None:
        """Try one call, and take note of it."""
        try:
            call = self._call(trial)
        except KernelFault as fault:
            self.fault = trial, fault
            return None
        self.count += 1
        self.work += call.cycles + CALL_CYCLES
        self.fewest_cycles = min(self.fewest_cycles or call.cycles, call.cycles)
        self.stack_bytes = max(self.stack_bytes, call.stack_bytes)
        self.sample = self.sample or call
        if not self.slowest or call.cycles > self.slowest.cycles:
            self.slowest = call
        if not self.unconventional and not keeps_convention(call):
            self.unconventional = call
        if not self.routine.placement.follows_c:
            self.changed |= _changed_registers(call)
        if len(kept := self.right if call.is_right else self.wrong) < _KEPT:
            kept.append(call)
        kind = trial.placing, call.caller.interrupts, call.caller.static_data is None
        if len(paths := self._kinds.setdefault(kind, {})) < _PATHS_KEPT:
            paths.setdefault((call.outcome.path, call.cycles), call)
        return call

    def _call(self, trial: Trial) -> Call:
        """A caller who leaves too little RAM is at fault, so gives way to one who leaves more."""
        caller = trial.caller
        usual = Caller(None, None, caller.interrupts, caller.static_data, caller.noise)
        for each in (caller, usual._replace(sp_low=caller.sp_low)) if caller != usual else ():
            try:
                return self.routine.call(trial.operands, each, self.max_cycles)
            except InputError:
                continue
            except KernelFault as fault:
                if fault.reason != "stack_overflow":
                    raise
        return self.routine.call(trial.operands, usual, self.max_cycles)


def keeps_convention(call: Call) -> bool:
    """A quick look at how a call ends. `convention_breaches` looks at the way there too."""
    chip, before, after = call.layout.chip, call.start, call.outcome.state
    convention, is_kept = call.layout.convention, True
    if registers := (*convention.zeros, *convention.saved):
        kept = itemgetter(*registers)
        is_kept = kept(chip.limbs(after.data)) == kept(chip.limbs(before.data))
    return is_kept and not (before.sreg ^ after.sreg) & chip.flag_mask("I")


def _changed_registers(call: Call) -> set[int]:
    chip = call.layout.chip
    before, after = chip.limbs(call.start.data), chip.limbs(call.outcome.state.data)
    return {n for n in chip.register_names if before[n] != after[n]}


def survey(
    routine: Verifiable, seed: int, effort: float, max_cycles: int, is_brief: bool = False
) -> Survey:
    return Survey(routine, seed, max_cycles).go_on(effort, is_brief)
