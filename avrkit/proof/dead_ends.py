"""Which results of a run reach neither memory nor a branch: where the prover looks for lemmas."""

from avrkit.isa.table import Effect, Group
from avrkit.machine.trace import Trace


def dead_ends(trace: Trace) -> set[tuple[int, str]]:
    """(step, "carry") for each carry or upper byte of a product; (step, "byte") for the rest."""
    dead = set()
    live: set[int | str] = set()
    masks: set[int] = set()
    for step in reversed(range(len(trace))):
        instruction = trace.instruction(step)
        op = instruction.op
        is_product = op.group is Group.MULTIPLY
        has_carry = is_product or "C" in instruction.flags_written
        if not has_carry or (1 if is_product else "C") not in live:
            dead.add((step, "carry"))
        if instruction.writes and instruction.writes[0] not in live:
            dead.add((step, "byte"))
        if masks & {*instruction.writes}:
            dead.add((step, "mask"))
        is_copied = op.group is Group.MOVE and masks & {*instruction.writes}
        masks -= {*instruction.writes}
        if is_copied or op.mnemonic in ("and", "or", "eor", "andi"):
            masks.update(instruction.reads)
        written: set[int | str] = {*instruction.writes, *instruction.flags_written}
        is_needed = op.effect is not Effect.NONE or bool(written & live)
        reads = instruction.reads
        if op.mnemonic == "movw":
            reads = tuple(r for r, d in zip(reads, instruction.writes, strict=True) if d in live)
        live -= written
        if is_needed:
            live.update(reads, "" if op.effect is Effect.IN else instruction.flags_read)
            live.update(() if op.pointer is None else (op.pointer, op.pointer + 1))
    return dead
