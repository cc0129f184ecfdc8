"""From an instruction to its actions. Past this point, nothing knows the MSP430.

An operand in memory is first loaded into SOURCE or TARGET, and a result bound for memory goes
through RESULT. To touch the multiplier is to copy from or to one of its registers.
"""

from dataclasses import replace
from enum import IntEnum
from functools import lru_cache
from typing import Any, NamedTuple

from avrkit.machine.actions import Action, Group, Kind, as_one
from avrkit.targets.msp430.chips import (
    CG,
    OP1H,
    OP1L,
    OP2H,
    OP2L,
    PC,
    RES0,
    RESULT,
    SOURCE,
    SP,
    SR,
    SUMEXT,
    TARGET,
    WORKING,
    Msp430Chip,
)
from avrkit.targets.msp430.instructions import Form, Instruction, Mode, Operand, decode


class Place(IntEnum):
    """Where an operand in memory turned out to lie."""

    RAM = 0
    ODD_RAM = 1
    FLASH = 2
    MULTIPLIER = 3  # Its first register. The others follow.


class Visit(NamedTuple):
    """All that decides an instruction's actions, on one occasion that it runs."""

    word: int  # Its first.
    number: int = 0  # Its source, if that is an immediate or the pc.
    source: int = Place.RAM
    target: int = Place.RAM
    setting: int = 0  # Bits 4 to 7 of MPY32CTL0 after it, if it writes to the multiplier.


class Part(NamedTuple):
    """An action, and the address that it touches: `offset` words above that of an operand."""

    action: Action
    side: int = 0  # SOURCE or TARGET, or 0 if it touches no memory.
    offset: int = 0


_SIGNED, _ACCUMULATE, _WIDE_OP1, _WIDE_OP2 = 1, 2, 4, 8
# The register behind each of the multiplier's addresses. MPY32CTL0, the last, has none.
_PORTS = (
    *(OP1L, OP1L, OP1L, OP1L, OP2L, RES0, RES0 + 1, SUMEXT),
    *(OP1L, OP1H) * 4,
    *(OP2L, OP2H, *range(RES0, SUMEXT), None),
)
_OP2 = _PORTS.index(OP2L)
_COMPLEMENT = WORKING + 3  # Where core.c leaves that of the source of `bic`.
_KINDS = {
    mnemonic: (kind, group)
    for kind, group, mnemonics in (
        (Kind.ADD, Group.ADD, "add addc"),
        (Kind.ADD, Group.LOGIC, "rlam"),
        (Kind.SUBTRACT, Group.ADD, "sub subc"),
        (Kind.SUBTRACT, Group.CONTROL, "cmp"),
        (Kind.AND, Group.LOGIC, "and bic"),
        (Kind.AND, Group.CONTROL, "bit"),
        (Kind.OR, Group.LOGIC, "bis"),
        (Kind.XOR, Group.LOGIC, "xor"),
        (Kind.SHIFT_RIGHT, Group.LOGIC, "rrc rrcm rrum"),
        (Kind.SHIFT_SIGNED, Group.LOGIC, "rra rram"),
        (Kind.SWAP_HALVES, Group.LOGIC, "swpb"),
        (Kind.EXTEND_SIGN, Group.LOGIC, "sxt"),
    )
    for mnemonic in mnemonics.split()
}


@lru_cache(maxsize=1 << 16)
def summary(word: int, chip: Msp430Chip) -> Action:
    """A whole instruction as one action, as far as its first word tells."""
    instruction = decode([word])
    if instruction is None or not instruction.exists_on(chip) or instruction.is_undefined:
        return Action(Kind.FORBIDDEN)
    return as_one([part.action for part in lower(Visit(word), chip)], chip.register_names)


@lru_cache(maxsize=1 << 16)
def lower(visit: Visit, chip: Msp430Chip) -> tuple[Part, ...]:
    """The cycles that no part claims go to the one that does the instruction's main work."""
    instruction = decode([visit.word, visit.number])
    assert instruction
    lowering = _Lowering(instruction, visit, chip)
    parts, main = lowering.parts, lowering.main
    spare = instruction.cycles_on(chip) - sum(part.action.cycles for part in parts)
    return tuple(
        part._replace(
            action=replace(
                part.action,
                mnemonic=instruction.mnemonic,
                words=instruction.words,
                cycles=part.action.cycles + spare * (k == main),
                continues=k > 0,
            )
        )
        for k, part in enumerate(parts)
    )


class _Lowering:
    def __init__(self, instruction: Instruction, visit: Visit, chip: Msp430Chip) -> None:
        self.instruction, self.visit, self.chip = instruction, visit, chip
        self.parts: list[Part] = []
        self.main = 0
        op, source, target = instruction.op, instruction.source, instruction.target
        self.constant = visit.number or (source.value if source and not source.is_memory else 0)
        if op.form is Form.JUMP:
            self._jump()
        elif op.form is Form.MULTIPLE:
            self._move_registers()
        elif instruction.is_return:
            self._add(Kind.RETURN, Group.CONTROL, SOURCE, is_main=True)
        elif source and not target:
            self._push(source)
        elif source and target and op.mnemonic == "mov":
            self._move(source, target)
        elif target:
            self._compute(source, target)

    def _add(
        self,
        kind: Kind,
        group: Group,
        side: int = 0,
        offset: int = 0,
        is_main: bool = False,
        **fields: Any,
    ) -> None:
        self.main = len(self.parts) if is_main else self.main
        fields = {"cycles": 0, "is_counted": is_main or bool(side)} | fields
        self.parts.append(Part(Action(kind, group, **fields), side, offset))

    def _bit(self, flag: str) -> int:
        return self.chip.flag_mask(flag).bit_length() - 1

    def _jump(self) -> None:
        flags = self.instruction.op.flags_read
        for flag in flags:
            bit = self._bit(flag)
            self._add(
                Kind.BRANCH_ON_BIT, Group.CONTROL, is_main=True, flags_read=flag, from_bit=bit
            )
        if not flags:
            self._add(Kind.JUMP, Group.CONTROL, is_main=True)

    def _move_registers(self) -> None:
        numbered = list(enumerate(self.instruction.registers))
        if self.instruction.op.mnemonic == "pushm":
            for k, register in reversed(numbered):
                self._add(Kind.PUSH, Group.STACK, TARGET, k, reads=(register,), cycles=1)
        else:
            for k, register in numbered:
                self._add(Kind.POP, Group.STACK, SOURCE, k, writes=(register,), cycles=1)

    def _push(self, source: Operand) -> None:
        reads = self._read(source, SOURCE, self.instruction.read_cycles[0] - 1)
        if self.instruction.op.mnemonic == "call":
            self._add(Kind.CALL, Group.CONTROL, TARGET, is_main=True, reads=reads)
        else:
            held, is_byte = self._held(reads), self.instruction.is_byte
            self._add(Kind.PUSH, Group.STACK, TARGET, is_main=True, reads=held, is_byte=is_byte)

    def _move(self, source: Operand, target: Operand) -> None:
        is_plain = target.mode is Mode.REGISTER and target.register > CG
        if is_plain and source.is_memory:
            self._load(source, SOURCE, target.register, 0)
            return
        reads = self._read(source, SOURCE, self.instruction.read_cycles[0])
        mask = 0xFF if self.instruction.is_byte else 0xFFFF
        if target.mode is Mode.REGISTER and target.register >= SR:
            writes = (target.register if is_plain else RESULT,)
            kind = Kind.CONSTANT if not reads else Kind.AND if mask == 0xFF else Kind.COPY
            number = mask if reads else self.constant & mask
            self._add(kind, Group.MOVE, is_main=True, reads=reads, writes=writes, constant=number)
            reads = writes
        self._write(target, reads, is_main=True)

    def _compute(self, source: Operand | None, target: Operand) -> None:
        instruction, op = self.instruction, self.instruction.op
        kind, group = _KINDS[op.mnemonic]
        from_cycle, to_cycle = instruction.read_cycles
        ys = self._read(source, SOURCE, from_cycle - 1) if source else ()
        if instruction.writes(SR) and not ys and not instruction.is_byte:
            self._set_flags(int(kind is Kind.OR))
            return
        xs = self._read(target, TARGET, to_cycle - from_cycle if source else to_cycle - 1)
        xs = self._held(xs, TARGET) if target.is_register(PC) or target.is_register(CG) else xs
        constant = self.constant ^ 0xFFFF * (op.mnemonic == "bic")
        if ys and op.mnemonic == "bic":
            self._add(Kind.COMPLEMENT, group, reads=ys, writes=(_COMPLEMENT,), constant=0xFFFF)
            ys = (_COMPLEMENT,)
        fields: dict[str, Any] = {"constant": constant * (not ys), "is_byte": instruction.is_byte}
        if kind is Kind.XOR:  # V says whether both are negative.
            self._add(Kind.AND, group, reads=xs + ys, flags_written="N", **fields)
            self._copy_bit(group, "V", flags_read="N", from_bit=self._bit("N"))
        is_shift = kind in (Kind.SHIFT_RIGHT, Kind.SHIFT_SIGNED)
        flags = op.flags_written.replace("V", "" if is_shift or kind is Kind.XOR else "V")
        fields |= {"flags_read": op.flags_read, "flags_written": flags}
        is_plain = target.mode is Mode.REGISTER and target.register > CG
        writes = (target.register if is_plain else RESULT,) * op.writes_target
        for through in (*((WORKING + k,) for k in range(instruction.count - 1)), writes):
            reads = xs * 2 if op.mnemonic == "rlam" else xs + ys
            if xs == ys and kind in (Kind.SUBTRACT, Kind.XOR):
                reads = ()
            group = Group.MOVE if not reads and kind is Kind.XOR else group
            self._add(kind, group, is_main=True, reads=reads, writes=through, cycles=1, **fields)
            xs = through
        if is_shift:
            self._copy_bit(group, "V")
        if writes:
            self._write(target, writes, is_main=target.is_memory or target.register == PC)

    def _copy_bit(self, group: Group, flag: str, **fields: Any) -> None:
        self._add(Kind.COPY_BIT, group, flags_written=flag, to_bit=self._bit(flag), **fields)

    def _set_flags(self, value: int) -> None:
        """As `setc` and `dint` do: the other flags are not read."""
        self._add(Kind.COPY, Group.MOVE, is_main=True)
        for flag in self.chip.flags:
            if self.constant & self.chip.flag_mask(flag):
                self._copy_bit(Group.MOVE, flag, constant=value)

    def _read(self, operand: Operand, side: int, cycles: int) -> tuple[int, ...]:
        """The register that has its value. A constant has none."""
        if operand.is_memory:
            self._load(operand, side, side, cycles)
        elif operand.is_register(SP):
            self._add(Kind.READ_SP, Group.MOVE, writes=(side,))
        elif operand.is_register(SR):
            self._add(
                Kind.READ_FLAGS, Group.MOVE, writes=(side,), flags_read="".join(self.chip.flags)
            )
        else:
            return (operand.register,) * (operand.mode is Mode.REGISTER and operand.register > CG)
        return (side,)

    def _held(self, reads: tuple[int, ...], register: int = SOURCE) -> tuple[int, ...]:
        """With a constant put in a register, for an action that takes none."""
        if not reads and register == TARGET:  # The pc, which is public, as SP is.
            self._add(Kind.READ_SP, Group.MOVE, writes=(register,))
        elif not reads:
            self._add(Kind.CONSTANT, Group.MOVE, writes=(register,), constant=self.constant)
        return reads or (register,)

    def _addressing(self, operand: Operand) -> dict[str, Any]:
        is_byte = self.instruction.is_byte
        step = (2 - is_byte) * (operand.mode is Mode.INCREMENT)
        pointer = {"pointer": (operand.register,), "pointer_step": step}
        return {"is_byte": is_byte} | (pointer if operand.register > CG else {})

    def _load(self, operand: Operand, side: int, into: int, cycles: int) -> None:
        place = self.visit.source if side == SOURCE else self.visit.target
        fields: dict[str, Any] = self._addressing(operand) | {"writes": (into,), "cycles": cycles}
        if place >= Place.MULTIPLIER:
            register = _PORTS[place - Place.MULTIPLIER]
            kind = Kind.COPY if register else Kind.GATHER  # MPY32CTL0 has the carry in a bit.
            self._add(kind, Group.MULTIPLY, reads=(register or SUMEXT,), **fields)
        elif operand == Operand(Mode.INCREMENT, SP):
            self._add(Kind.POP, Group.STACK, side, **fields)
        else:
            kind = Kind.LOAD_FLASH if place == Place.FLASH else Kind.LOAD
            self._add(kind, Group.LOAD, side, from_bit=8 * (place == Place.ODD_RAM), **fields)

    def _write(self, target: Operand, reads: tuple[int, ...], is_main: bool) -> None:
        """To anywhere but r3 to r15, which the action that made the value has written."""
        place = self.visit.target
        fields: dict[str, Any] = self._addressing(target) | {"is_main": is_main, "pointer_step": 0}
        if target.is_register(PC):
            self._add(Kind.JUMP, Group.CONTROL, is_main=is_main, reads=reads)
        elif target.is_register(SP):
            self._add(Kind.WRITE_SP, Group.MOVE, is_main=is_main, reads=reads)
        elif target.is_register(SR):
            flags = "".join(self.chip.flags)
            self._add(Kind.WRITE_FLAGS, Group.MOVE, reads=reads, flags_written=flags)
        elif target.is_memory:
            if target.mode is Mode.INCREMENT:  # Its load has moved the pointer already.
                fields["pointer"] = ()
            if place < Place.MULTIPLIER:
                bit = 8 * (place == Place.ODD_RAM)
                self._add(
                    Kind.STORE, Group.STORE, TARGET, reads=self._held(reads), to_bit=bit, **fields
                )
                return
            port = place - Place.MULTIPLIER
            writes, kind = (_PORTS[port] or RESULT,), Kind.COPY if reads else Kind.CONSTANT
            fields |= {"constant": self.constant * (not reads), "is_counted": False}
            self._add(kind, Group.MULTIPLY, reads=reads, writes=writes, **fields)
            if port == _OP2 or _PORTS[port] == OP2H:
                self._multiply(self.visit.setting)

    def _multiply(self, setting: int) -> None:
        """Each product of two words, and then each word of the sum, from the top down."""
        n_x, n_y = 1 + bool(setting & _WIDE_OP1), 1 + bool(setting & _WIDE_OP2)
        n_words, adds = 2 if n_x == n_y == 1 else 4, bool(setting & _ACCUMULATE)
        is_lone = n_words == 2 and not adds  # Then the product is the whole result.
        terms: list[tuple[int, int]] = []  # Each register, with its column.
        for j in range(n_y):
            for i in range(n_x):
                low = RES0 if is_lone else WORKING + 4 * j + 2 * i
                pair: dict[str, Any] = {"reads": (OP1L + i, OP2L + j), "writes": (low, low + 1)}
                self._add(Kind.PRODUCT, Group.MULTIPLY, is_counted=not terms, **pair)
                terms += [(low, i + j), (low + 1, i + j + 1)]
        terms += [(RES0 + k, k) for k in range(n_words * adds)]
        sums = [] if is_lone else [(RES0 + k, k) for k in range(n_words)]
        if setting & (_SIGNED | _ACCUMULATE):
            sums.append((SUMEXT, n_words))
        else:
            self._add(Kind.CONSTANT, Group.MULTIPLY, writes=(SUMEXT,))
        for register, k in reversed(sums):
            reads = tuple(term for term, column in terms if column <= k)
            self._add(Kind.GATHER, Group.MULTIPLY, reads=reads, writes=(register,), constant=k)
