"""`Msp430Execution`: one run of machine code that stands for all, with polynomials for words."""

from typing import NamedTuple

from avrkit.machine.layout import Layout
from avrkit.targets.msp430.chips import CG, PC, SP, SR, SUMEXT
from avrkit.targets.msp430.convention import entry_registers
from avrkit.targets.msp430.instructions import Form, Instruction, Mode, Operand
from avrkit.targets.msp430.program import Msp430Program
from avrkit.targets.msp430.proof.alu import Alu
from avrkit.targets.msp430.proof.multiplier import CONTROL, Multiplier, Progress
from avrkit.verify.proof.core.execution import ARMS_DIFFER, Execution
from avrkit.verify.proof.core.facts import Facts, Stuck
from avrkit.verify.proof.core.memory import Region
from avrkit.verify.proof.core.polynomial import Poly
from avrkit.verify.proof.core.values import ONE, ZERO, Value, now

_TAKEN_IF_CLEAR = ("jne", "jnc", "jge")
_STACK = Operand(Mode.INDIRECT, SP)
_POP = Operand(Mode.INCREMENT, SP)


class _Own(NamedTuple):
    depth: int
    progress: Progress


class _Cell(NamedTuple):
    """A word of memory, or one byte of it."""

    region: Region
    offset: int


# A register's number, the name of an address of the multiplier, a cell, or else a constant.
_Place = int | str | _Cell | Poly


class Msp430Execution(Execution[_Own]):
    def __init__(
        self,
        program: Msp430Program,
        entry: int,
        layout: Layout,
        facts: Facts,
        interrupts: bool | None = None,
    ) -> None:
        chip, passed = program.chip, entry_registers(layout.contract, layout.placement)
        flags = [*chip.flags, *CONTROL]
        super().__init__(entry, layout, facts, interrupts, passed, SUMEXT + 1, flags)
        self._program, self._status = program, dict(zip(chip.flags, chip.flag_bits, strict=False))
        self._instructions: dict[int, Instruction] = {}

    def _start(self) -> None:
        self._alu, self._own = Alu(self._math, self.flags), _Own(0, Progress())
        state = self._alu.words, self.registers, self.flags, self._guide.carrying_into
        self._multiplier = Multiplier(self._program.chip, self._math, *state)
        self.registers[SP], self.registers[CG] = self.memory.stack.base + 2, ZERO

    def _place(self) -> str:
        is_code = self.pc in self._program.code and self._program.instruction(self.pc)
        return self._program.cite(self.pc) if is_code else self._program.line(self.pc)

    def _calls(self, pc: int) -> int:
        instruction = self._fetch(pc)
        return (instruction.op.mnemonic == "call") - instruction.is_return

    def _depth(self) -> int:
        return self._own.depth

    def _join_own(self, first: _Own, second: _Own) -> _Own:
        if first.depth != second.depth:
            raise Stuck(ARMS_DIFFER)
        return _Own(first.depth, first.progress.along_with(second.progress))

    def _fetch(self, pc: int) -> Instruction:
        if pc not in self._instructions:
            code = self._program.code
            instruction = self._program.instruction(pc) if pc in code else None
            if not instruction or instruction.is_undefined or pc + instruction.words > code.stop:
                raise Stuck("there is no valid instruction to run")
            self._instructions[pc] = instruction
        return self._instructions[pc]

    def _execute(self) -> None:
        self._instruction = instruction = self._fetch(self.pc)
        self._cycles = instruction.cycles_on(self._program.chip)
        self._multiplier.progress, depth = self._own.progress, self._own.depth
        were_enabled, is_jump = now(self.flags["I"]), instruction.op.form is Form.JUMP
        self._following = self.pc + instruction.words
        if not is_jump:
            self._perform(instruction)
            self.registers[PC] = ZERO  # So that the arms of a branch do not differ in it.
        self._check_interrupt_flag(were_enabled)
        self._own = _Own(self._own.depth, self._multiplier.progress.after(self._cycles))
        if self._own.depth < depth:  # Whether or not interrupts are enabled, one might come.
            self.memory.forget_stack_from(-self._own.depth)
        if is_jump:
            self._jump(instruction)
        else:
            self.pc = self._following

    def _jump(self, instruction: Instruction) -> None:
        assert instruction.source
        ways = [self._following, instruction.source.value // 2]
        if not (bits := [now(self.flags[flag]) for flag in instruction.op.flags_read]):
            self.pc = ways[1]
            return
        bit = self._alu.words.differ(*bits) if len(bits) == 2 else bits[0]
        self._branch(bit, ways[::-1] if instruction.op.mnemonic in _TAKEN_IF_CLEAR else ways)

    def _perform(self, instruction: Instruction) -> None:
        op, source, target = instruction.op, instruction.source, instruction.target
        from_cycle, to_cycle = instruction.read_cycles
        self.registers[PC] = Poly.of(2 * self.pc + 2)
        value = self._read(self._find(source), from_cycle) if source else ZERO
        self.registers[PC] = Poly.of(2 * self._following)
        if op.mnemonic == "pushm":
            for register in reversed(instruction.registers):
                self._push(self.registers[register])
        elif op.mnemonic == "popm":
            for register in instruction.registers:
                self.registers[register] = self._read(self._find(_POP), 0)
        elif op.mnemonic == "call":
            self._push(self.registers[PC])
            self._write(PC, value)
        elif not target:
            self._push(value)
        elif not self._sets_some_flags(instruction):
            place = self._find(target)
            if op.reads_target:
                value = self._alu.compute(instruction, now(value), now(self._read(place, to_cycle)))
            if op.writes_target:
                self._write(place, value)

    def _sets_some_flags(self, instruction: Instruction) -> bool:
        """Runs `setc`, `dint` and their like, without working out the other flags."""
        name, source = instruction.op.mnemonic, instruction.source
        is_such = name in ("bis", "bic") and instruction.writes(SR) and not instruction.is_byte
        if not (is_such and source and source.mode is Mode.CONSTANT):
            return False
        chosen = [flag for flag, place in self._status.items() if source.value == 1 << place]
        self.flags.update(dict.fromkeys(chosen, ONE if name == "bis" else ZERO))
        return bool(chosen)

    def _push(self, value: Value) -> None:
        self._set_sp(now(self.registers[SP]) - 2)
        self._write(self._find(_STACK), value)

    def _set_sp(self, address: Poly) -> None:
        region, offset = self.memory.locate(address)
        if region is not self.memory.stack or offset > 2 or offset % 2:
            raise Stuck("SP has left the kernel's own stack, or is odd")
        self.registers[SP] = self._limbs(region.base + offset)[0]
        self._own = self._own._replace(depth=2 - offset)

    def _find(self, operand: Operand) -> _Place:
        """Where an operand lies. Moves its pointer, if it does."""
        mode, register, value = operand
        if not operand.is_memory:
            return register if mode is Mode.REGISTER else Poly.of(value)
        address = now(self.registers[register]) + value  # With no pointer, that is CG, and so zero.
        region, offset = self.memory.locate(address)
        if region is self.memory.stack and offset < 2 - self._own.depth:
            raise Stuck("the address lies below SP, where an interrupt would overwrite it")
        if mode is Mode.INCREMENT and register == SP:
            self._set_sp(address + 2)
        elif mode is Mode.INCREMENT:
            self.registers[register] = self._limbs(address + 2 - self._instruction.is_byte)[0]
        if region is self.memory.static and offset in self._multiplier.names:
            if self._instruction.is_byte:
                raise Stuck("the multiplier takes only words")
            return self._multiplier.names[offset]
        return _Cell(region, offset)

    def _read(self, place: _Place, cycle: int) -> Value:
        is_byte, half = self._instruction.is_byte, 0
        if isinstance(place, _Cell):
            half = place.offset % 2 * is_byte
            word = self._load(place.region, place.offset - half)
        elif isinstance(place, str):
            word = self._multiplier.read(place, cycle)
        elif isinstance(place, Poly):
            word = place
        elif place == SR:
            word = self._alu.words.save_flags(self.flags, self._status)
        else:
            word = self.registers[place]
        return self._alu.byte(now(word), half) if is_byte else word

    def _load(self, region: Region, offset: int) -> Value:
        program, address = self._program, offset % 0x10000
        in_flash = range(program.chip.flash.start, len(program.flash), 2)
        if region is self.memory.static and address in in_flash:
            return Poly.of(int(program.words[address // 2]))
        return self.memory.read(region, offset)

    def _write(self, place: _Place, value: Value) -> None:
        """A byte clears the rest of a register, and leaves the rest of a word of memory."""
        assert not isinstance(place, Poly)
        if isinstance(place, _Cell):
            region, offset = place
            if self._instruction.is_byte:
                offset, half = offset - offset % 2, offset % 2
                value = self._alu.with_byte(now(self.memory.read(region, offset)), half, now(value))
            self.memory.write(region, offset, value)
        elif isinstance(place, str):
            self._multiplier.write(place, value, self._cycles)
        elif place == PC:
            self._following, is_odd = divmod(self._public(now(value), "the target"), 2)
            if is_odd:
                raise Stuck("the target is an odd address")
        elif place == SP:
            self._set_sp(now(value))
        elif place == SR:
            self.flags.update(self._alu.words.only_flags_in(value, self._status))
        elif place != CG:
            self.registers[place] = value
