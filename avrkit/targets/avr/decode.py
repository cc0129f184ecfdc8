"""From machine words to instructions, with the registers and flags that each one touches."""

from dataclasses import dataclass
from functools import lru_cache

from avrkit.machine.actions import Group
from avrkit.targets.avr.chips import FLAGS, SREG
from avrkit.targets.avr.instructions import EXTENDED_OPS, OPS, Effect, Op

# Given one register twice, these give a result that does not depend on it.
_CANCELLING = frozenset({"eor", "sub", "sbc", "cp", "cpc", "cpse"})
_SELF_ALIASES = {"eor": "clr", "add": "lsl", "adc": "rol", "and": "tst"}
_BRANCH_ALIASES = {
    "brbs": ("brcs", "breq", "brmi", "brvs", "brlt", "brhs", "brts", "brie"),
    "brbc": ("brcc", "brne", "brpl", "brvc", "brge", "brhc", "brtc", "brid"),
}


@dataclass(frozen=True, eq=False)
class Instruction:
    """A decoded instruction. `reads` and `writes` leave out the pointer that gives an address."""

    op: Op
    fields: dict[str, int]  # d and r are register numbers; a relative k is signed.
    reads: tuple[int, ...]
    writes: tuple[int, ...]
    flags_read: str
    flags_written: str

    @property
    def mnemonic(self) -> str:
        """The name that a programmer would write, so `clr` for `eor r1, r1`."""
        name = self.op.mnemonic
        if name in _SELF_ALIASES and self.fields["d"] == self.fields["r"]:
            return _SELF_ALIASES[name]
        if name in _BRANCH_ALIASES:
            return _BRANCH_ALIASES[name][self.fields["s"]]
        if name in ("bset", "bclr"):
            return ("se" if name == "bset" else "cl") + self.flags_written.lower()
        return name

    @property
    def group(self) -> Group:
        return Group.MOVE if self.mnemonic == "clr" else self.op.group

    @property
    def is_undefined(self) -> bool:
        """Whether it loads or stores the very pointer that it moves, as `ld r26, X+` does."""
        data = self.reads + self.writes
        return bool(self.op.step) and any(register & ~1 == self.op.pointer for register in data)

    def __str__(self) -> str:
        operands = self.op.operands.split(",")
        if self.mnemonic != self.op.mnemonic:
            operands = operands[1:]
        return f"{self.mnemonic} {', '.join(map(self._format, operands))}".strip()

    def _format(self, operand: str) -> str:
        if operand in ("d", "r"):
            return f"r{self.fields[operand]}"
        if operand.endswith("q"):
            return f"{operand[:-1]}{self.fields['q']}"
        if operand == "k" and _is_relative(self.op):
            return f".{2 * self.fields['k']:+d}"
        if operand == "k" and self.op.effect in (Effect.JUMP, Effect.CALL):
            return hex(2 * self.fields["k"])
        if operand == "A" or (operand == "k" and self.op.words == 2):
            return hex(self.fields[operand])
        return str(self.fields.get(operand, operand))


def _is_relative(op: Op) -> bool:
    return op.words == 1 and op.effect in (Effect.JUMP, Effect.CALL, Effect.BRANCH)


def _index() -> dict[int, dict[int, Op]]:
    index: dict[int, dict[int, Op]] = {}
    for op in (*OPS, *EXTENDED_OPS):
        zeros, ones = (sum(1 << bit for bit in op.fields[digit]) for digit in "01")
        index.setdefault(zeros | ones, {})[ones] = op
    return index


_BY_MASK = _index()


@lru_cache(maxsize=1 << 16)
def find_op(word: int) -> Op | None:
    """The table's row for an instruction's first word, or None if none of our chips has it."""
    for mask, ops in _BY_MASK.items():
        if op := ops.get(word & mask):
            return op
    return None


def decode(word: int, next_word: int = 0) -> Instruction | None:
    op = find_op(word)
    return _decode(word, next_word if op.words == 2 else 0) if op else None


@lru_cache(maxsize=1 << 16)
def _decode(word: int, next_word: int) -> Instruction:
    op = find_op(word)
    assert op
    fields = {}
    for letter, bits in op.fields.items():
        if letter.isalpha():
            value = 0
            for bit in bits:
                value = value << 1 | word >> bit & 1
            if letter in "dr":
                value = op.registers[value]
            elif letter == "k" and _is_relative(op):
                value -= value >> (len(bits) - 1) << len(bits)
            fields[letter] = value
    if op.words == 2:
        fields["k"] = fields.get("k", 0) << 16 | next_word

    reads = _registers(op.reads, fields)
    if op.mnemonic in _CANCELLING and reads[0] == reads[1]:
        reads = ()
    named_flag = FLAGS[fields.get("s", 0)]
    flags_read = op.flags_read.replace("s", named_flag)
    flags_written = op.flags_written.replace("s", named_flag)
    if fields.get("A") == SREG:
        flags_read, flags_written = (FLAGS, "") if op.effect is Effect.IN else ("", FLAGS)
    return Instruction(op, fields, reads, _registers(op.writes, fields), flags_read, flags_written)


def encode(mnemonic: str, operands: str | None = None, **fields: int) -> int:
    """The first word of an instruction. `operands` chooses among forms, as "d,X+" does for `ld`."""
    op = next(op for op in OPS if op.mnemonic == mnemonic and operands in (None, op.operands))
    word = sum(1 << bit for bit in op.fields["1"])
    for letter, value in fields.items():
        number = op.registers.index(value) if letter in "dr" else value
        for place, bit in enumerate(reversed(op.fields[letter])):
            word |= (number >> place & 1) << bit
    return word


def _registers(letters: str, fields: dict[str, int]) -> tuple[int, ...]:
    starts = {"z": 30, "p": 0, "0": 0, **fields}
    return tuple(
        starts[letter.lower()] + half
        for letter in letters
        for half in range(2 if letter.isupper() else 1)
    )
