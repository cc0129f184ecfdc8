"""From an instruction to its `Action`. Past this point, nothing knows the AVR."""

from functools import lru_cache

from avrkit.machine.actions import Action, Group, Kind
from avrkit.machine.chip import Chip
from avrkit.targets.avr.chips import FLAGS, SREG
from avrkit.targets.avr.decode import Instruction, decode
from avrkit.targets.avr.instructions import Effect

_BY_MNEMONIC = {
    mnemonic: kind
    for kind, mnemonics in {
        Kind.COPY: "mov movw nop",
        Kind.CONSTANT: "ldi",
        Kind.COPY_BIT: "bset bclr bst bld",
        Kind.ADD: "add adc inc",
        Kind.SUBTRACT: "sub subi sbc sbci cp cpi cpc dec",
        Kind.NEGATE: "neg",
        Kind.ADD_TO_PAIR: "adiw",
        Kind.SUBTRACT_FROM_PAIR: "sbiw",
        Kind.AND: "and andi",
        Kind.OR: "or ori",
        Kind.XOR: "eor",
        Kind.COMPLEMENT: "com",
        Kind.SHIFT_RIGHT: "lsr ror",
        Kind.SHIFT_SIGNED: "asr",
        Kind.SWAP_HALVES: "swap",
        Kind.BRANCH_ON_BIT: "brbs brbc sbrs sbrc",
        Kind.BRANCH_IF_EQUAL: "cpse",
    }.items()
    for mnemonic in mnemonics.split()
}
_BY_EFFECT = {
    Effect.LOAD: Kind.LOAD,
    Effect.LOAD_FLASH: Kind.LOAD_FLASH,
    Effect.STORE: Kind.STORE,
    Effect.PUSH: Kind.PUSH,
    Effect.POP: Kind.POP,
    Effect.IN: Kind.READ_SP,  # The guard allows no other port but SREG.
    Effect.OUT: Kind.WRITE_SP,
    Effect.JUMP: Kind.JUMP,
    Effect.CALL: Kind.CALL,
    Effect.RETURN: Kind.RETURN,
    Effect.SYSTEM: Kind.FORBIDDEN,
}
_IMPLIED_CONSTANTS = {"inc": 1, "dec": 1, "com": 0xFF, "bset": 1}
_INVALID = Action(Kind.FORBIDDEN)


@lru_cache(maxsize=1 << 16)
def lower(word: int, chip: Chip) -> Action:
    """An instruction's second word, if it has one, is an address, which the events give anyway."""
    if (instruction := decode(word)) is None or not instruction.op.exists_on(chip):
        return _INVALID
    op, fields = instruction.op, instruction.fields
    constant = fields.get("k", 0) if op.effect is Effect.NONE else 0
    bit = fields.get("s", fields.get("b", 0))
    t = FLAGS.index("T")
    bits = {"bset": (0, bit), "bclr": (0, bit), "bst": (bit, t), "bld": (t, bit)}
    from_bit, to_bit = bits.get(op.mnemonic, (bit, 0))
    return Action(
        _kind(instruction),
        instruction.group,
        instruction.mnemonic,
        instruction.reads,
        instruction.writes,
        _IMPLIED_CONSTANTS.get(op.mnemonic, constant),
        instruction.flags_read,
        instruction.flags_written,
        flags_chained="Z" if op.flags_read == "CZ" else "",  # `sbc`, `sbci` and `cpc`.
        pointer=(op.pointer, op.pointer + 1) if op.pointer else (),
        pointer_step=op.step,
        from_bit=from_bit,
        to_bit=to_bit,
        words=op.words,
        cycles=op.cycles_on(chip),
    )


def _kind(instruction: Instruction) -> Kind:
    op = instruction.op
    if op.group is Group.MULTIPLY:
        return Kind.PRODUCT
    if instruction.fields.get("A") == SREG:
        return Kind.READ_FLAGS if op.effect is Effect.IN else Kind.WRITE_FLAGS
    return _BY_EFFECT[op.effect] if op.effect in _BY_EFFECT else _BY_MNEMONIC[op.mnemonic]
