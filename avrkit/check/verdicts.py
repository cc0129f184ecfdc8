"""A routine against all that its contract promises, with a verdict on each promise."""

from collections.abc import Iterator
from dataclasses import dataclass

from avrkit.analysis.leakage import leaks
from avrkit.analysis.unset import unset_uses
from avrkit.arith.contracts import Operation
from avrkit.check.convention import convention_breaches
from avrkit.check.diagnosis import diagnose
from avrkit.check.survey import Survey, survey
from avrkit.check.trials import Trial
from avrkit.machine.routine import MAX_CYCLES, Call, Routine

TOPICS = ("result", "convention", "memory", "unset", "constant_time", "cycles")

_PATIENCE = 20_000_000  # A call is stopped after this many cycles, unless the budget is larger.
_MOST_FOLLOWED_STEPS = 200_000
_MOST_PROBLEMS = 4
_MEMORY_FAULTS = ("bad_load", "bad_store", "bad_flash_load", "stack_overflow", "io")


@dataclass(frozen=True)
class Findings:
    """For each topic, its problems as sentences; or None if it could not be judged."""

    problems: dict[str, list[str] | None]
    survey: Survey


def examine(
    routine: Routine, seed: int = 0, max_cycles: int | None = None, effort: float = 1
) -> Findings:
    is_curve = routine.contract.operation is Operation.CURVE
    limit = max(MAX_CYCLES if is_curve else _PATIENCE, 2 * (max_cycles or 0))
    found = survey(routine, seed, effort, limit)
    problems: dict[str, list[str] | None] = dict.fromkeys(TOPICS)
    if found.sample and found.slowest:
        problems = {
            "result": diagnose(*found.wrong, found.right, limit) if found.wrong else [],
            "convention": _few(convention_breaches(found.unconventional or found.sample)),
            "memory": [],
            "unset": _few(list(_unset(found.slowest))),
            "constant_time": _few(list(map(str, leaks(found.sample)))),
            "cycles": list(_over_budget(found.slowest.cycles, max_cycles)),
        }
    if found.fault:
        # The trials were cut short, so a topic with no problem so far has not passed.
        problems = {topic: sentences or None for topic, sentences in problems.items()}
        trial, fault = found.fault
        topic = "cycles" if fault.reason == "budget" else "convention"
        topic = "memory" if fault.reason in _MEMORY_FAULTS else topic
        problems[topic] = [str(fault), *_circumstances(routine, trial, found.count)]
    return Findings(problems, found)


def _unset(call: Call) -> Iterator[str]:
    if call.outcome.steps > _MOST_FOLLOWED_STEPS:  # The trials' noise still shows any effect.
        return
    trace = call.trace
    for what, step, reaches in unset_uses(trace):
        remedy = "Start a chain with `add` or `sub`." if what == "the C flag" else "Set it first."
        yield (
            f"{trace.line(step)}: `{trace.instruction(step)}` reads {what}, which the kernel has "
            f"not set, and that reaches {reaches}. {remedy}"
        )


def _over_budget(cycles: int, budget: int | None) -> Iterator[str]:
    if budget is not None and cycles > budget:
        yield (
            f"It takes {cycles:,} cycles, {cycles - budget:,} over the budget of {budget:,}. "
            "The waste report and the cycle breakdown show where they go."
        )


def _circumstances(routine: Routine, trial: Trial, returned: int) -> Iterator[str]:
    if returned:
        operands = zip(routine.contract.operands, trial.operands, strict=True)
        facts = [f"{operand.name} = {value:#x}" for operand, value in operands]
        facts += (f"{name} at {at:#x}" for name, at in (trial.addresses or {}).items())
        yield f"This happens only in some calls, such as that with {', '.join(facts)}."


def _few(sentences: list[str]) -> list[str]:
    """A macro or a generator repeats one line's mistake, and the first few say enough."""
    distinct = list(dict.fromkeys(sentences))
    more = len(distinct) - _MOST_PROBLEMS
    return (
        distinct if more <= 1 else [*distinct[:_MOST_PROBLEMS], f"There are {more} more of these."]
    )
