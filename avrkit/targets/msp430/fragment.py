"""Running a snippet on the core, and saying what each of its steps wrote."""

from collections.abc import Iterator
from functools import partial

from avrkit.machine.outcome import Mode
from avrkit.targets.fragments import MOST_CYCLES, Fragment, Start, has_ended, prepare, shown_limb
from avrkit.targets.msp430.chips import RESULT, SOURCE, multiplier_addresses
from avrkit.targets.msp430.instructions import Form
from avrkit.targets.msp430.program import Msp430Program
from avrkit.targets.msp430.simulator.core import execute
from avrkit.targets.msp430.simulator.faults import explain
from avrkit.targets.msp430.trace import Msp430Trace


def run_fragment(program: Msp430Program, given: Start) -> Fragment:
    layout, start = prepare(program, given)
    outcome = execute(program, layout, start, Mode.TRACE, MOST_CYCLES, MOST_CYCLES + 1)
    if not has_ended(outcome, program):
        raise explain(outcome, program, layout)
    trace = Msp430Trace(program, layout, start, **outcome.columns)
    effects = partial(_effects, trace)
    return Fragment(program, trace.pc, trace.cycles, trace.sreg, effects, outcome.state)


def _effects(trace: Msp430Trace, step: int) -> Iterator[str]:
    """Its target; then each pointer that moved, and each word of a product that changed."""
    chip, instruction = trace.program.chip, trace.instruction(step)
    op, after, address = instruction.op, trace.registers[step].tolist(), int(trace.target[step])
    before = trace.registers[step - 1] if step else chip.limbs(trace.start.data)
    targets = [n for n in chip.register_names if instruction.writes(n)]
    if op.form is Form.MULTIPLE:
        targets = list(instruction.registers) * (op.mnemonic == "popm")
    written = {chip.register_names[n]: after[n] for n in targets}
    ports = {at: name for name, at in multiplier_addresses(chip).items()}
    if op.mnemonic in ("push", "pushm"):
        pushed = instruction.registers if op.form is Form.MULTIPLE else [SOURCE]
        written = {f"[{int(trace.sp[step]) + 2 * k:#x}]": after[n] for k, n in enumerate(pushed)}
    elif address and op.writes_target and op.form in (Form.DOUBLE, Form.SINGLE):
        written[ports.get(address, f"[{address:#x}]")] = after[RESULT]
    for number, name in chip.register_names.items():
        if after[number] != before[number] and not name.startswith("OP"):
            written[name] = after[number]
    yield from (f"{name} = {shown_limb(chip, value)}" for name, value in written.items())
    if op.form is Form.JUMP and op.flags_read:
        following = trace.pc[step + 1] if step + 1 < len(trace) else trace.program.code.stop
        yield "not taken" if following == trace.pc[step] + 1 else "taken"
