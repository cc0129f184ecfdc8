"""The classic mistakes, each named only if repairing it makes the kernel right.

A repair is made in the machine code, and the result is tested.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from avrkit.analysis.values.dataflow import CALLER, UNSET, Dataflow, dataflow
from avrkit.errors import BuildError
from avrkit.machine.program import Program
from avrkit.targets.avr.check.editing import with_words
from avrkit.targets.avr.check.mistakes import Mistake, suspected_mistakes
from avrkit.targets.avr.chips import POINTERS
from avrkit.verify.check.survey import WORK, Survey
from avrkit.verify.check.trials import CALL_CYCLES, Trial

if TYPE_CHECKING:
    from avrkit.targets.avr.routine import AvrRoutine

_MOST_STEPS = 60_000  # Of the trace that is searched.
_EFFORT_OF_A_TEST = 0.05
_WORK_OF_AN_EDIT = 8 * CALL_CYCLES
_MOST_PRUNED = 12
_MOST_NAMED = 3


def repaired_causes(routine: "AvrRoutine", failing: Trial, is_endless: bool = False) -> list[str]:
    most_steps = _MOST_STEPS // 10 if is_endless else _MOST_STEPS
    events, outcome = routine.first_steps(failing.operands, failing.caller, most_steps)
    flow = dataflow(events)
    if not len(events):
        return list(_unset_pointer(flow, outcome.state.pc))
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
            edited = with_words(routine, {each.pc: each.repair for each in reversed(mistakes)}, ran)
        except BuildError:  # The flash is full.
            return False
        test = Survey(edited, 0, max_cycles)
        test.run(failing)
        test.go_on(_EFFORT_OF_A_TEST, is_brief=True)
        work -= test.work + _WORK_OF_AN_EDIT + (max_cycles if test.fault else 0)
        return not (test.wrong or test.fault)

    chosen = next(filter(mends, _choices(suspected_mistakes(flow, routine.program))), [])
    # Leave out whole kinds of repair that are not needed, and then single ones.
    for kind in dict.fromkeys(each.kind for each in chosen):
        fewer = [each for each in chosen if each.kind != kind]
        chosen = fewer if mends(fewer) else chosen
    for mistake in chosen if len(chosen) <= _MOST_PRUNED else ():
        fewer = [each for each in chosen if each != mistake]
        chosen = fewer if mends(fewer) else chosen
    return [*_sentences(chosen, routine.program)][:_MOST_NAMED] or [
        *_unset_pointer(flow, outcome.state.pc)
    ]


def _unset_pointer(flow: Dataflow, pc: int) -> Iterator[str]:
    """For a call that was stopped at `pc`."""
    program = flow.events.program
    pointer = program.action(pc).pointer if pc in program.code else ()
    for letter, low in POINTERS.items():
        halves = flow.final[low : low + 2]
        never_set = [f"r{each.register}" for each in halves if each.value.sources & {UNSET, CALLER}]
        if low in pointer and never_set:
            yield (
                f"The pointer {letter} is r{low + 1}:r{low}, and the kernel has not set "
                f"{' or '.join(never_set)}. Copy an argument into it with `movw`."
            )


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
