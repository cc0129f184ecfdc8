"""A routine against all that its contract promises, with a verdict on each promise.

It is tested a little, and then a proof is tried. One that succeeds settles every verdict but the
cycles. Without one, the kernel is tested much more, and its secrets and unset values are followed
through its calls.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from math import inf
from numbers import Real

from avrkit.analysis.secrets.leakage import leaks
from avrkit.errors import InputError
from avrkit.machine.routine import MAX_CYCLES, Call
from avrkit.machine.taint import follow_secrets
from avrkit.spec.contracts import Operation
from avrkit.verify.check.circumstances import circumstances, plainest
from avrkit.verify.check.diagnosis import diagnose, diagnose_fault
from avrkit.verify.check.proving import is_provable, try_proof
from avrkit.verify.check.report import TOPICS, CheckReport
from avrkit.verify.check.survey import Survey
from avrkit.verify.check.unset import UnsetUse, unset_uses
from avrkit.verify.proof.budget import Budget
from avrkit.verify.proof.proof import Proof
from avrkit.verify.target import Verifiable

SHORT_PROOF = 110_000  # Units of work, which come to about a second.

_PATIENCE = 20_000_000  # A call is stopped after this many cycles, unless the budget is larger.
_BEFORE_THE_PROOF = 0.25  # Of the effort of testing.
_IN_DOUBT = 6  # The same, after a proof that doubts the result. `prove` spends twice this.
_APPEAL = 8  # A proof that could overrule the taint may be this many times as long.
_FOLLOWED_STEPS = 1_000_000  # In all the calls that are followed, though two always are.
_STEPS_TO_START = 15_000  # Starting to follow a call takes as long as following this many.
_MOST_PROBLEMS = 4
_FOLLOWED = ("memory", "unset", "constant_time")  # A right kernel may seem to fail these.
_MEMORY_FAULTS = ("bad_load", "bad_store", "bad_flash_load", "stack_overflow", "io", "odd_address")
_MULTIPLIER_FAULTS = ("too_early", "mixed_widths")  # A chip would go on, with a wrong product.
_REFUTING = ("result", "memory", "convention", "unset", "cycles")
_ONE_PATH = (
    "The prover follows only one path, with addresses that are the same for all operands. To prove "
    "the result of a kernel that branches, without constant time, use --variable-time "
    "(variable_time=True in Python)."
)
_PATHS_DIFFER = (
    f"Its path depends on where the buffers or the stack lie, or on earlier calls. {_ONE_PATH}"
)


def examine(
    routine: Verifiable,
    seed: int = 0,
    max_cycles: int | None = None,
    effort: float = 1,
    seconds: float | None = None,
    variable_time: bool = False,
) -> CheckReport:
    """The check, with its work scaled by `effort`.

    Given `seconds`, the proof may take that long; and if there is none, many more tests follow.
    With `variable_time`, the proof may take both arms of a branch.
    """
    is_curve = routine.contract.operation is Operation.CURVE
    limit = max(MAX_CYCLES if is_curve else _PATIENCE, 2 * (max_cycles or 0))
    deadline = time.monotonic() + (seconds or inf)
    found = Survey(routine, seed, limit, deadline).go_on(effort * _BEFORE_THE_PROOF)
    judge, proof = _Judge(found, effort), None
    may_try = (found.has_one_path or variable_time) and not (found.wrong or found.fault)
    waived = ("constant_time",) if variable_time else ()
    if is_provable(routine.contract) and may_try:
        judge.follow()
        work = inf if seconds else effort * SHORT_PROOF
        if any(judge.problems[topic] for topic in _FOLLOWED if topic not in waived):
            work = effort * SHORT_PROOF * _APPEAL
        proof = try_proof(routine, found.right[0], Budget(work, deadline), variable_time)
    if proof:
        kept = {} if proof.is_constant_time else {"constant_time": judge.problems["constant_time"]}
        judge.problems = {topic: kept.get(topic, []) for topic in TOPICS}
    elif found.go_on(effort).sample:
        judge.follow()
        is_explained = judge.problems["unset"] or judge.problems["memory"]
        is_doubted = proof is not None and proof.doubts_result and not is_explained
        if is_doubted or (seconds and proof is not None and not any(judge.problems.values())):
            # A rare carry is the likely reason. Whether it is found should not hang on the seed.
            found.restart(0).go_on(effort * _IN_DOUBT * (2 if seconds else 1), is_brief=True)
            judge.follow()
    judge.conclude(max_cycles)
    costs = found.count, found.slowest, found.fewest_cycles, found.stack_bytes, _changed(found)
    return CheckReport(routine.program.chip, judge.problems, judge.operands, proof, *costs)


def prove(routine: Verifiable, seconds: float, variable_time: bool = False) -> Proof:
    """The check, with this long for its proof, and its verdicts summed up as one status."""
    if isinstance(seconds, bool) or not isinstance(seconds, Real) or not seconds > 0:
        raise InputError(f"seconds must be a number above 0, such as 120, not {seconds!r}.")
    if not isinstance(variable_time, bool):
        raise InputError(f"variable_time must be True or False, not {variable_time!r}.")
    contract = routine.contract
    report = examine(routine, seconds=seconds, variable_time=variable_time)
    if topic := next((topic for topic in _REFUTING if report.problems[topic]), None):
        operands, failure = report.operands[topic], " ".join(report.problems[topic] or ())
        return Proof(contract, operands=operands, failure=failure, simulator=report.chip.simulator)
    if not is_provable(contract):
        return Proof(
            contract,
            "The prover knows sums, differences and products, exact or modular, "
            f"but not {contract.equation}. Test this kernel with `check`.",
        )
    if not variable_time and (leaked := report.problems["constant_time"]):
        return Proof(contract, f"{' '.join(leaked)} {_ONE_PATH}")
    return Proof(contract, _PATHS_DIFFER) if report.proof is None else report.proof


class _Judge:
    """The problems that a survey shows, as it grows. No call is followed twice."""

    def __init__(self, found: Survey, effort: float) -> None:
        self.problems: dict[str, list[str] | None] = dict.fromkeys(TOPICS)
        self.operands: dict[str, tuple[int, ...]] = {}
        self._found, self._effort = found, effort
        self._unset_uses = cache(unset_uses)
        self._tests: dict[str, Callable[[Call], list[str]]] = {
            "convention": cache(found.routine.convention_breaches),
            "constant_time": cache(self._leaks),
            "unset": lambda call: self._unset(call, was_below_sp=False),
            "memory": lambda call: self._unset(call, was_below_sp=True),
        }

    def follow(self) -> None:
        """Judge the topics that need a trace, on a call for each kind of caller and each path."""
        found, steps = self._found, 0
        calls: list[Call] = []
        for call in found.examples:
            steps += call.outcome.steps + _STEPS_TO_START
            if len(calls) < 2 or steps < self._effort * _FOLLOWED_STEPS:
                calls.append(call)
        self.problems = {topic: [] for topic in TOPICS}
        for topic, problems_of in self._tests.items():
            suspects = [found.unconventional] if topic == "convention" else []
            if failing := next(filter(problems_of, [*filter(None, suspects), *calls]), None):
                self._explain(topic, failing)

    def conclude(self, max_cycles: int | None) -> None:
        found = self._found
        if found.slowest:
            self.problems["cycles"] = list(_over_budget(found.slowest.cycles, max_cycles))
        if found.wrong:
            self._note("result", *diagnose(found))
        if found.fault:
            # The trials were cut short, so a topic with no problem so far has not passed.
            self.problems = {topic: each or None for topic, each in self.problems.items()}
            trial, fault = found.fault
            topic = "cycles" if fault.reason == "budget" else "convention"
            topic = "memory" if fault.reason in _MEMORY_FAULTS else topic
            topic = "result" if fault.reason in _MULTIPLIER_FAULTS else topic
            self._note(topic, trial.operands, diagnose_fault(found))

    def _note(self, topic: str, operands: tuple[int, ...], sentences: Sequence[str]) -> None:
        self.problems[topic], self.operands[topic] = list(sentences), operands

    def _explain(self, topic: str, failing: Call) -> None:
        routine, operands, problems_of = failing.routine, failing.operands, self._tests[topic]
        size = routine.program.chip.limb_bytes
        caller = plainest(failing.caller, lambda x: problems_of(routine.call(operands, x)), size)
        sentences = _few(problems_of(routine.call(operands, caller)))
        self._note(topic, operands, [*sentences, *circumstances(routine, caller)])

    def _leaks(self, call: Call) -> list[str]:
        earlier = self._found.sample if call.caller.static_data else None
        return list(map(str, leaks(follow_secrets(call, earlier))))

    def _unset(self, call: Call, was_below_sp: bool) -> list[str]:
        program = call.routine.program
        return [
            f"{program.line(use.pc)}: `{program.quote(use.pc)}` reads {use.what}, {_why_unset(use)}"
            for use in self._unset_uses(call)
            if use.was_below_sp == was_below_sp
        ]


def _changed(found: Survey) -> tuple[int, ...] | None:
    """One that starts as zero counts if it is written, as another caller may keep a value there."""
    program = found.routine.program
    if found.routine.placement.follows_c or not found.slowest:
        return None
    written = {n for pc in found.slowest.profile.pcs for n in program.action(pc).writes}
    return tuple(sorted(found.changed | written.intersection(program.chip.convention.zeros)))


def _why_unset(use: UnsetUse) -> str:
    if use.was_below_sp:
        return (
            "which has lain below SP since it was stored. An interrupt may overwrite it there, and "
            f"it reaches {use.reaches}. Read it before SP moves past it."
        )
    remedy = "Start a chain with `add` or `sub`." if use.what == "the C flag" else "Set it first."
    return f"which the kernel has not set, and that reaches {use.reaches}. {remedy}"


def _over_budget(cycles: int, budget: int | None) -> Iterator[str]:
    if budget is not None and cycles > budget:
        yield (
            f"It takes {cycles:,} cycles, {cycles - budget:,} over the budget of {budget:,}. "
            "The waste report and the cycle breakdown show where they go."
        )


def _few(sentences: list[str]) -> list[str]:
    """A macro or a generator repeats one line's mistake, and the first few say enough."""
    distinct = list(dict.fromkeys(sentences))
    more = len(distinct) - _MOST_PROBLEMS
    return (
        distinct if more <= 1 else [*distinct[:_MOST_PROBLEMS], f"There are {more} more of these."]
    )
