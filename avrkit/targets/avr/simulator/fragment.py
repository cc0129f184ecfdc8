"""Running a snippet on simavr, and saying what each of its steps wrote."""

from collections.abc import Iterator
from functools import partial

from avrkit.machine.outcome import Mode
from avrkit.targets.avr.chips import POINTERS
from avrkit.targets.avr.instructions import Effect
from avrkit.targets.avr.program import AvrProgram
from avrkit.targets.avr.simulator.core import execute
from avrkit.targets.avr.simulator.faults import explain
from avrkit.targets.avr.simulator.guard import make_rules
from avrkit.targets.avr.trace import AvrTrace
from avrkit.targets.fragments import MOST_CYCLES, Fragment, Start, has_ended, prepare, shown_limb


def run_fragment(program: AvrProgram, given: Start) -> Fragment:
    layout, start = prepare(program, given)
    rules = make_rules(program.words, program.code, program.chip)
    outcome = execute(program.flash, rules, layout, start, Mode.TRACE, MOST_CYCLES, MOST_CYCLES + 1)
    if not has_ended(outcome, program):
        raise explain(outcome, program, layout)
    trace = AvrTrace(program, layout, start, **outcome.columns)
    effects = partial(_effects, trace)
    return Fragment(program, trace.pc, trace.cycles, trace.sreg, effects, outcome.state)


def _effects(trace: AvrTrace, step: int) -> Iterator[str]:
    instruction, address = trace.instruction(step), int(trace.address[step])
    op, shown = instruction.op, partial(shown_limb, trace.program.chip)
    for place, register in enumerate(instruction.writes):
        yield f"r{register} = {shown(int(trace.written[step]) >> 8 * place & 0xFF)}"
    if op.effect in (Effect.STORE, Effect.PUSH):
        yield f"[{address:#x}] = {shown(int(trace.r[step]))}"
    if op.step and op.effect is not Effect.LOAD_FLASH:
        letter = next(letter for letter, low in POINTERS.items() if low == op.pointer)
        yield f"{letter} = {address + max(op.step, 0):#x}"
    if op.effect in (Effect.BRANCH, Effect.SKIP):
        yield "taken" if trace.cycles[step] > op.cycles else "not taken"
