"""A routine against all that its contract promises, with a verdict on each promise.

It is tested a little, and then a proof is tried. One that succeeds settles every verdict but the
cycles. Without one, the kernel is tested much more, and its secrets and unset values are followed
through its calls.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from math import inf

from avrkit.analysis.safety.leakage import leaks
from avrkit.analysis.safety.unset import UnsetUse, unset_uses
from avrkit.machine.routine import MAX_CYCLES, Call, Routine
from avrkit.spec.contracts import Operation
from avrkit.spec.inputs.general import Operands
from avrkit.targets.avr.check.convention import convention_breaches
from avrkit.verify.check.circumstances import circumstances, plainest
from avrkit.verify.check.diagnosis import diagnose, diagnose_fault
from avrkit.verify.check.proving import Tried, is_provable, try_proof
from avrkit.verify.check.survey import Survey
from avrkit.verify.proof.budget import Budget

TOPICS = ("result", "convention", "memory", "unset", "constant_time", "cycles")
SHORT_PROOF = 110_000  # Units of work, which come to about a second.

_PATIENCE = 20_000_000  # A call is stopped after this many cycles, unless the budget is larger.
_BEFORE_THE_PROOF = 0.25  # Of the effort of testing.
_IN_DOUBT = 6  # The same, after a proof that doubts the result. `prove` spends twice this.
_APPEAL = 8  # A proof that could overrule the taint may be this many times as long.
_FOLLOWED_STEPS = 1_000_000  # In all the calls that are followed, though two always are.
_STEPS_TO_START = 15_000  # Starting to follow a call takes as long as following this many.
_MOST_PROBLEMS = 4
_FOLLOWED = ("memory", "unset", "constant_time")  # A right kernel may seem to fail these.
_MEMORY_FAULTS = ("bad_load", "bad_store", "bad_flash_load", "stack_overflow", "io")


@dataclass
class Findings:
    survey: Survey
    proof: Tried | None = None  # If one was tried.
    # For each topic, its problems as sentences; or None if it could not be judged.
    problems: dict[str, list[str] | None] = field(default_factory=lambda: dict.fromkeys(TOPICS))
    operands: dict[str, Operands] = field(default_factory=dict)  # That show a topic's problems.

    @property
    def is_proved(self) -> bool:
        return self.proof is not None and self.proof.obligation is None

    def note(self, topic: str, operands: Operands, sentences: Sequence[str]) -> None:
        self.problems[topic], self.operands[topic] = list(sentences), operands


def examine(
    routine: Routine,
    seed: int = 0,
    max_cycles: int | None = None,
    effort: float = 1,
    seconds: float | None = None,
) -> Findings:
    """The check, with its work scaled by `effort`.

    Given `seconds`, the proof may take that long; and if there is none, many more tests follow.
    """
    is_curve = routine.contract.operation is Operation.CURVE
    limit = max(MAX_CYCLES if is_curve else _PATIENCE, 2 * (max_cycles or 0))
    deadline = time.monotonic() + (seconds or inf)
    found = Survey(routine, seed, limit, deadline).go_on(effort * _BEFORE_THE_PROOF)
    findings = Findings(found)
    if is_provable(routine.contract) and found.has_one_path and not (found.wrong or found.fault):
        _follow(findings, effort)
        work = inf if seconds else effort * SHORT_PROOF
        if any(findings.problems[topic] for topic in _FOLLOWED):
            work = effort * SHORT_PROOF * _APPEAL
        findings.proof = try_proof(found.right[0], Budget(work, deadline))
    if findings.is_proved:
        findings.problems = {topic: [] for topic in TOPICS}
    elif found.go_on(effort).sample:
        _follow(findings, effort)
        is_explained = findings.problems["unset"] or findings.problems["memory"]
        is_doubted = findings.proof and findings.proof.doubts_result and not is_explained
        if is_doubted or (seconds and findings.proof and not any(findings.problems.values())):
            # A rare carry is the likely reason. Whether it is found should not hang on the seed.
            found.restart(0).go_on(effort * _IN_DOUBT * (2 if seconds else 1), is_brief=True)
            _follow(findings, effort)

    if found.slowest:
        findings.problems["cycles"] = list(_over_budget(found.slowest.cycles, max_cycles))
    if found.wrong:
        findings.note("result", *diagnose(found))
    if found.fault:
        # The trials were cut short, so a topic with no problem so far has not passed.
        findings.problems = {topic: each or None for topic, each in findings.problems.items()}
        trial, fault = found.fault
        topic = "cycles" if fault.reason == "budget" else "convention"
        topic = "memory" if fault.reason in _MEMORY_FAULTS else topic
        findings.note(topic, trial.operands, diagnose_fault(found))
    return findings


def _follow(findings: Findings, effort: float) -> None:
    """Judge the topics that need a trace, on a call for each kind of caller and each path."""
    found = findings.survey
    findings.problems = {topic: [] for topic in TOPICS}
    calls: list[Call] = []
    steps = 0
    for call in found.examples:
        steps += call.outcome.steps + _STEPS_TO_START
        if len(calls) < 2 or steps < effort * _FOLLOWED_STEPS:
            calls.append(call)

    def secrets_used(call: Call) -> list[str]:
        return list(map(str, leaks(call, found.sample if call.caller.static_data else None)))

    def judge(topic: str, problems_of: Callable[[Call], list[str]], calls: list[Call]) -> None:
        if not (call := next(filter(problems_of, calls), None)):
            return
        routine, operands = call.routine, call.operands
        caller = plainest(call.caller, lambda each: problems_of(routine.call(operands, each)))
        sentences = _few(problems_of(routine.call(operands, caller)))
        findings.note(topic, operands, [*sentences, *circumstances(routine, caller)])

    judge("convention", convention_breaches, [*filter(None, [found.unconventional]), *calls])
    judge("constant_time", secrets_used, calls)
    calls = list(filter(unset_uses, calls))
    judge("unset", lambda call: _unset(call, was_below_sp=False), calls)
    judge("memory", lambda call: _unset(call, was_below_sp=True), calls)


def _unset(call: Call, was_below_sp: bool) -> list[str]:
    program = call.routine.program
    return [
        f"{program.line(use.pc)}: `{program.quote(use.pc)}` reads {use.what}, {_why_unset(use)}"
        for use in unset_uses(call)
        if use.was_below_sp == was_below_sp
    ]


def _why_unset(use: UnsetUse) -> str:
    if use.was_below_sp:
        return (
            "which has lain below SP since it was stored. An interrupt may overwrite it there, and "
            f"it reaches {use.reaches}. Keep SP below a byte until you have read it."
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
