"""Every instruction of the classic AVR: encoding, operands, effects and cycles.

The builder, the guard and the lowering all read this one table. Aliases have no rows: `clr` is
`eor`, `lsl` is `add`, `brne` is `brbc`, `cli` is `bclr`, and `ld r0, Y` is `ldd r0, Y+0`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

from avrkit.machine.actions import Group
from avrkit.machine.chip import Chip
from avrkit.targets.avr.chips import POINTERS


class Effect(Enum):
    """What an instruction does beyond changing registers and flags."""

    NONE = auto()
    LOAD = auto()
    STORE = auto()
    LOAD_FLASH = auto()
    PUSH = auto()
    POP = auto()
    CALL = auto()
    RETURN = auto()
    JUMP = auto()
    BRANCH = auto()  # One more cycle when taken.
    SKIP = auto()  # One more cycle for each word skipped.
    IN = auto()
    OUT = auto()
    SYSTEM = auto()  # Acts on peripherals, interrupts, power or far flash: never for a kernel.


ANY = range(32)
UPPER = range(16, 32)
MIDDLE = range(16, 24)
EVEN = range(0, 32, 2)
TOP_PAIRS = range(24, 32, 2)
# A chip has these only if its flash is larger than Z alone can address.
_ONLY_PAST_FLASH_BYTES = {"elpm": 0x10000, "eijmp": 0x20000, "eicall": 0x20000}


@dataclass(frozen=True)
class Op:
    """One row of the table.

    `pattern` is the first word, high bit first, with a letter for each bit of a field: d and r
    are registers, and the rest (k, q, A, b, s) numbers. In `reads` and `writes`, d and r stand
    for those registers, D and R for the pairs that start at them, Z for r30:r31, 0 for r0 and P
    for the product pair r0:r1. Among flags, s stands for the one that field s names.
    """

    mnemonic: str
    operands: str
    pattern: str
    group: Group
    cycles: int = 1
    reads: str = ""
    writes: str = ""
    flags_read: str = ""
    flags_written: str = ""
    registers: range = ANY
    effect: Effect = Effect.NONE
    pointer: int | None = None  # The low register of the pair that gives the address.
    step: int = 0  # +1 moves that pointer after the access, -1 before it.
    words: int = 1

    @cached_property
    def fields(self) -> dict[str, list[int]]:
        """The bit positions of each field, high first. The fixed bits are under "0" and "1"."""
        fields: dict[str, list[int]] = {"0": [], "1": []}
        for index, letter in enumerate(self.pattern.replace(" ", "")):
            fields.setdefault(letter, []).append(15 - index)
        return fields

    def exists_on(self, chip: Chip) -> bool:
        return chip.flash_bytes > _ONLY_PAST_FLASH_BYTES.get(self.mnemonic, 0)

    def cycles_on(self, chip: Chip) -> int:
        """A return address takes a cycle for each byte, and the table counts two of them."""
        moves_address = self.effect in (Effect.CALL, Effect.RETURN)
        return self.cycles + moves_address * (chip.return_bytes - 2)


_ALL, _NO_H, _LOGICAL = "HSVNZC", "SVNZC", "SVNZ"


def _arithmetic() -> Iterator[Op]:
    for mnemonic, bits, group, writes, flags_read, flags_written in (
        ("add", "0000 11", Group.ADD, "d", "", _ALL),
        ("adc", "0001 11", Group.ADD, "d", "C", _ALL),
        ("sub", "0001 10", Group.ADD, "d", "", _ALL),
        ("sbc", "0000 10", Group.ADD, "d", "CZ", _ALL),
        ("cp", "0001 01", Group.CONTROL, "", "", _ALL),
        ("cpc", "0000 01", Group.CONTROL, "", "CZ", _ALL),
        ("and", "0010 00", Group.LOGIC, "d", "", _LOGICAL),
        ("eor", "0010 01", Group.LOGIC, "d", "", _LOGICAL),
        ("or", "0010 10", Group.LOGIC, "d", "", _LOGICAL),
    ):
        pattern = f"{bits}rd dddd rrrr"
        yield Op(mnemonic, "d,r", pattern, group, 1, "dr", writes, flags_read, flags_written)
    for mnemonic, bits, group, writes, flags_read, flags_written in (
        ("subi", "0101", Group.ADD, "d", "", _ALL),
        ("sbci", "0100", Group.ADD, "d", "CZ", _ALL),
        ("cpi", "0011", Group.CONTROL, "", "", _ALL),
        ("andi", "0111", Group.LOGIC, "d", "", _LOGICAL),
        ("ori", "0110", Group.LOGIC, "d", "", _LOGICAL),
    ):
        pattern = f"{bits} kkkk dddd kkkk"
        yield Op(mnemonic, "d,k", pattern, group, 1, "d", writes, flags_read, flags_written, UPPER)
    for mnemonic, bits, group, flags_read, flags_written in (
        ("com", "0000", Group.LOGIC, "", _NO_H),
        ("neg", "0001", Group.ADD, "", _ALL),
        ("swap", "0010", Group.LOGIC, "", ""),
        ("inc", "0011", Group.ADD, "", _LOGICAL),
        ("asr", "0101", Group.LOGIC, "", _NO_H),
        ("lsr", "0110", Group.LOGIC, "", _NO_H),
        ("ror", "0111", Group.LOGIC, "C", _NO_H),
        ("dec", "1010", Group.ADD, "", _LOGICAL),
    ):
        pattern = f"1001 010d dddd {bits}"
        yield Op(mnemonic, "d", pattern, group, 1, "d", "d", flags_read, flags_written)
    for mnemonic, bits in (("adiw", "0110"), ("sbiw", "0111")):
        pattern = f"1001 {bits} kkdd kkkk"
        yield Op(mnemonic, "d,k", pattern, Group.ADD, 2, "D", "D", "", _NO_H, TOP_PAIRS)
    for mnemonic, pattern, registers in (
        ("mul", "1001 11rd dddd rrrr", ANY),
        ("muls", "0000 0010 dddd rrrr", UPPER),
        ("mulsu", "0000 0011 0ddd 0rrr", MIDDLE),
        ("fmul", "0000 0011 0ddd 1rrr", MIDDLE),
        ("fmuls", "0000 0011 1ddd 0rrr", MIDDLE),
        ("fmulsu", "0000 0011 1ddd 1rrr", MIDDLE),
    ):
        yield Op(mnemonic, "d,r", pattern, Group.MULTIPLY, 2, "dr", "P", "", "ZC", registers)


def _moves() -> Iterator[Op]:
    move, logic = Group.MOVE, Group.LOGIC
    yield Op("nop", "", "0000 0000 0000 0000", Group.CONTROL)
    yield Op("mov", "d,r", "0010 11rd dddd rrrr", move, reads="r", writes="d")
    yield Op("movw", "d,r", "0000 0001 dddd rrrr", move, reads="R", writes="D", registers=EVEN)
    yield Op("ldi", "d,k", "1110 kkkk dddd kkkk", move, writes="d", registers=UPPER)
    yield Op("in", "d,A", "1011 0AAd dddd AAAA", move, writes="d", effect=Effect.IN)
    yield Op("out", "A,r", "1011 1AAr rrrr AAAA", move, reads="r", effect=Effect.OUT)
    yield Op("bset", "s", "1001 0100 0sss 1000", logic, flags_written="s")
    yield Op("bclr", "s", "1001 0100 1sss 1000", logic, flags_written="s")
    yield Op("bst", "d,b", "1111 101d dddd 0bbb", logic, reads="d", flags_written="T")
    yield Op("bld", "d,b", "1111 100d dddd 0bbb", logic, reads="d", writes="d", flags_read="T")


def _memory() -> Iterator[Op]:
    load = Op("ld", "", "", Group.LOAD, 2, writes="d", effect=Effect.LOAD)
    store = Op("st", "", "", Group.STORE, 2, reads="r", effect=Effect.STORE)
    for form, bits in (
        ("X", "1100"),
        ("X+", "1101"),
        ("-X", "1110"),
        ("Y+", "1001"),
        ("-Y", "1010"),
        ("Z+", "0001"),
        ("-Z", "0010"),
    ):
        pointer, step = POINTERS[form.strip("+-")], form.count("+") - form.count("-")
        for op, operands, pattern in (
            (load, f"d,{form}", f"1001 000d dddd {bits}"),
            (store, f"{form},r", f"1001 001r rrrr {bits}"),
        ):
            yield replace(op, operands=operands, pattern=pattern, pointer=pointer, step=step)
    for name, bit in (("Y", 1), ("Z", 0)):
        for op, mnemonic, operands, pattern in (
            (load, "ldd", f"d,{name}+q", f"10q0 qq0d dddd {bit}qqq"),
            (store, "std", f"{name}+q,r", f"10q0 qq1r rrrr {bit}qqq"),
        ):
            named = replace(op, mnemonic=mnemonic, operands=operands, pattern=pattern)
            yield replace(named, pointer=POINTERS[name])
    yield replace(load, mnemonic="lds", operands="d,k", pattern="1001 000d dddd 0000", words=2)
    yield replace(store, mnemonic="sts", operands="k,r", pattern="1001 001r rrrr 0000", words=2)

    lpm = Op("lpm", "", "", Group.LOAD, 3, writes="d", effect=Effect.LOAD_FLASH, pointer=30)
    yield replace(lpm, pattern="1001 0101 1100 1000", writes="0")
    yield replace(lpm, operands="d,Z", pattern="1001 000d dddd 0100")
    yield replace(lpm, operands="d,Z+", pattern="1001 000d dddd 0101", step=1)
    yield Op("push", "r", "1001 001r rrrr 1111", Group.STACK, 2, reads="r", effect=Effect.PUSH)
    yield Op("pop", "d", "1001 000d dddd 1111", Group.STACK, 2, writes="d", effect=Effect.POP)


def _control() -> Iterator[Op]:
    for mnemonic, operands, pattern, cycles, reads, effect in (
        ("rjmp", "k", "1100 kkkk kkkk kkkk", 2, "", Effect.JUMP),
        ("ijmp", "", "1001 0100 0000 1001", 2, "Z", Effect.JUMP),
        ("rcall", "k", "1101 kkkk kkkk kkkk", 3, "", Effect.CALL),
        ("icall", "", "1001 0101 0000 1001", 3, "Z", Effect.CALL),
        ("ret", "", "1001 0101 0000 1000", 4, "", Effect.RETURN),
        ("cpse", "d,r", "0001 00rd dddd rrrr", 1, "dr", Effect.SKIP),
        ("sbrc", "r,b", "1111 110r rrrr 0bbb", 1, "r", Effect.SKIP),
        ("sbrs", "r,b", "1111 111r rrrr 0bbb", 1, "r", Effect.SKIP),
    ):
        yield Op(mnemonic, operands, pattern, Group.CONTROL, cycles, reads, effect=effect)
    yield Op("jmp", "k", "1001 010k kkkk 110k", Group.CONTROL, 3, effect=Effect.JUMP, words=2)
    yield Op("call", "k", "1001 010k kkkk 111k", Group.CONTROL, 4, effect=Effect.CALL, words=2)
    for mnemonic, pattern in (("brbs", "1111 00kk kkkk ksss"), ("brbc", "1111 01kk kkkk ksss")):
        yield Op(mnemonic, "s,k", pattern, Group.CONTROL, flags_read="s", effect=Effect.BRANCH)


def _system() -> Iterator[Op]:
    """The guard runs none of these, so their effects and cycles are left out."""
    for mnemonic, operands, pattern in (
        ("cbi", "A,b", "1001 1000 AAAA Abbb"),
        ("sbic", "A,b", "1001 1001 AAAA Abbb"),
        ("sbi", "A,b", "1001 1010 AAAA Abbb"),
        ("sbis", "A,b", "1001 1011 AAAA Abbb"),
        ("reti", "", "1001 0101 0001 1000"),
        ("sleep", "", "1001 0101 1000 1000"),
        ("break", "", "1001 0101 1001 1000"),
        ("wdr", "", "1001 0101 1010 1000"),
        ("spm", "", "1001 0101 1110 1000"),
        ("elpm", "", "1001 0101 1101 1000"),
        ("elpm", "d,Z", "1001 000d dddd 0110"),
        ("elpm", "d,Z+", "1001 000d dddd 0111"),
    ):
        yield Op(mnemonic, operands, pattern, Group.CONTROL, effect=Effect.SYSTEM)


OPS = (*_arithmetic(), *_moves(), *_memory(), *_control(), *_system())
# These take the top of their target from the I/O register EIND. It is zero, and the guard lets no
# kernel change it, so they do what `ijmp` and `icall` do.
EXTENDED_OPS = (
    Op("eijmp", "", "1001 0100 0001 1001", Group.CONTROL, 2, "Z", effect=Effect.JUMP),
    Op("eicall", "", "1001 0101 0001 1001", Group.CONTROL, 3, "Z", effect=Effect.CALL),
)
