"""Saying why the guard stopped a kernel, at which line, and what to do about it."""

from avrkit.errors import KernelFault
from avrkit.machine.actions import Kind
from avrkit.machine.faults import BALANCE, common_cause, leaving
from avrkit.machine.layout import Layout
from avrkit.machine.outcome import Outcome, Stop
from avrkit.targets.avr.chips import EIND, RAMPZ
from avrkit.targets.avr.decode import Instruction
from avrkit.targets.avr.instructions import Effect
from avrkit.targets.avr.program import AvrProgram


def explain(outcome: Outcome, program: AvrProgram, layout: Layout) -> KernelFault:
    pc = outcome.culprit(program.code).pc
    instruction = program.instruction(pc)
    shown = f"`{program.quote(pc)}`" if instruction else f"the word {program.words[pc]:#06x}"
    if outcome.stop is Stop.OUTSIDE_CODE:
        is_skip = instruction and instruction.op.effect is Effect.SKIP
        cause = leaving(Kind.COPY if is_skip else program.action(pc).kind)
    elif _has_huge_frame(outcome, layout):
        depth, chip = (layout.stack.stop - 1 - outcome.state.sp) % 0x10000, layout.chip
        cause = (
            f"finds the stack overflowed: it needs at least {depth:,} bytes, but has room for "
            f"{len(layout.stack):,} of the {chip.label}'s {len(chip.ram):,} bytes of RAM. Use a "
            "smaller frame, or check how SP is set."
        )
    elif outcome.stop is Stop.IO and instruction and _is_far(instruction, layout):
        cause = (
            "touches an I/O register for far flash. A kernel may use only SREG, SPL and SPH. Keep "
            "constants in the first 64 KiB for `lpm`, and compile C with -fno-jump-tables."
        )
    else:
        cause = _other(outcome, layout)
    line = program.line(pc)
    return KernelFault(f"{line}: {shown} {cause}", outcome.stop.name.lower(), line)


def _has_huge_frame(outcome: Outcome, layout: Layout) -> bool:
    """Whether it uses a frame that took SP below the stack's room, or even round past 0."""
    sp = outcome.state.sp
    if outcome.stop is Stop.STACK_OVERFLOW:
        return sp + 1 < layout.stack.start
    return outcome.stop in (Stop.BAD_LOAD, Stop.BAD_STORE) and 0x8000 <= sp < outcome.address


def _is_far(instruction: Instruction, layout: Layout) -> bool:
    flash_bytes = {RAMPZ: 0x10000, EIND: 0x20000}.get(instruction.fields.get("A", 0))
    return flash_bytes is not None and layout.chip.flash_bytes > flash_bytes


def _other(outcome: Outcome, layout: Layout) -> str:
    return {
        Stop.INVALID: f"is no whole instruction of the {layout.chip.label}. Keep data out of the "
        "code's path.",
        Stop.UNDEFINED: "moves the pointer that it also loads or stores, and the chip's result is "
        "undefined. Use another register.",
        Stop.IO: "touches an I/O register. A kernel may use only SREG, SPL and SPH.",
        Stop.SYSTEM: "acts on the chip's power, debugger, interrupts or far flash, which a kernel "
        "may not do. Remove it.",
        Stop.BAD_FLASH_LOAD: f"would load from flash address {outcome.address:#x}, outside the "
        "program. Check Z, which counts bytes.",
        Stop.STACK_UNDERFLOW: f"finds SP at {outcome.state.sp:#x}, though it started at "
        f"{layout.stack.stop - 1:#x}, and would disturb the caller's stack. {BALANCE}",
    }.get(outcome.stop) or common_cause(outcome, layout)
