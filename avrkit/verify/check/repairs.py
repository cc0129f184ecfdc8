"""The classic mistakes, each named only if repairing it makes the kernel right.

A repair is made in the machine code, and the result is tested.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from avrkit.analysis.values.dataflow import Dataflow, dataflow
from avrkit.errors import BuildError
from avrkit.machine.program import Program
from avrkit.verify.check.survey import WORK, Survey
from avrkit.verify.check.trials import CALL_CYCLES, Trial
from avrkit.verify.target import Verifiable

_MOST_STEPS = 60_000  # Of the trace that is searched.
_EFFORT_OF_A_TEST = 0.05
_WORK_OF_AN_EDIT = 8 * CALL_CYCLES
_MOST_PRUNED = 12
_MOST_NAMED = 3


class Mistake(NamedTuple):
    kind: str
    pc: int
    repair: tuple[int, ...]  # The words to run in place of that instruction.
    explanation: str  # With a {} for each instruction that it cites.
    cited: tuple[int, ...]  # Their pcs.
    is_probable: bool = True  # If not, right code often looks the same.


def first_flow(routine: Verifiable, failing: Trial, is_endless: bool) -> tuple[Dataflow, int]:
    """As much of a failing call as is searched, and the pc at which that ends."""
    most_steps = _MOST_STEPS // 10 if is_endless else _MOST_STEPS
    events, outcome = routine.first_steps(failing.operands, failing.caller, most_steps)
    return dataflow(events), outcome.state.pc


def repaired_causes(
    flow: Dataflow,
    failing: Trial,
    suspects: Iterable[Mistake],
    edit: Callable[[Mapping[int, Sequence[int]], Sequence[int]], Verifiable],
) -> list[str]:
    """`edit` puts words in place of some instructions, given the pcs that ran."""
    events = flow.events
    ran, max_cycles, work = (
        list(set(events.pc.tolist())),
        16 * max(int(events.clock[-1]), CALL_CYCLES),
        WORK,
    )

    def mends(mistakes: Sequence[Mistake]) -> bool:
        nonlocal work
        if work < 0 or not mistakes:
            return False
        try:
            edited = edit({each.pc: each.repair for each in reversed(mistakes)}, ran)
        except BuildError:  # The flash is full.
            return False
        test = Survey(edited, 0, max_cycles)
        test.run(failing)
        test.go_on(_EFFORT_OF_A_TEST, is_brief=True)
        work -= test.work + _WORK_OF_AN_EDIT + (max_cycles if test.fault else 0)
        return not (test.wrong or test.fault)

    chosen = next(filter(mends, _choices(_by_kind(suspects))), [])
    # Leave out whole kinds of repair that are not needed, and then single ones.
    for kind in dict.fromkeys(each.kind for each in chosen):
        fewer = [each for each in chosen if each.kind != kind]
        chosen = fewer if mends(fewer) else chosen
    for mistake in chosen if len(chosen) <= _MOST_PRUNED else ():
        fewer = [each for each in chosen if each != mistake]
        chosen = fewer if mends(fewer) else chosen
    return [*_sentences(chosen, events.program)][:_MOST_NAMED]


def _by_kind(suspects: Iterable[Mistake]) -> list[Mistake]:
    """One of each kind at each pc, with those of a kind together."""
    found: dict[str, dict[int, Mistake]] = {}
    for each in suspects:
        kind = found.setdefault(each.kind, {})
        if each.pc not in kind or each.is_probable > kind[each.pc].is_probable:
            kind[each.pc] = each
    return [each for kind in found.values() for each in kind.values()]


def _choices(mistakes: list[Mistake]) -> Iterator[list[Mistake]]:
    """All the probable repairs together; then those of each kind; then each one alone."""
    probable = [each for each in mistakes if each.is_probable]
    kinds = [list(kind) for _, kind in groupby(probable, lambda each: each.kind)]
    yield probable
    yield from kinds if len(kinds) > 1 else ()
    yield from ([each] for each in sorted(mistakes, key=lambda each: not each.is_probable))


def _sentences(mistakes: list[Mistake], program: Program) -> Iterator[str]:
    for _, (first, *others) in groupby(mistakes, lambda each: each.kind):
        more = f" The same is true of {len(others)} more instruction" + "s" * (len(others) > 1)
        explanation = first.explanation.format(*map(program.cite, first.cited))
        yield f"A likely cause: {explanation}" + f"{more}." * bool(others)
