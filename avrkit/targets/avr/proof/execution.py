"""`AvrExecution`: one run of machine code that stands for all, with polynomials for bytes."""

from typing import NamedTuple

from avrkit.machine.layout import Layout
from avrkit.targets.avr.chips import FLAGS, SPH, SPL, SREG
from avrkit.targets.avr.convention import entry_registers
from avrkit.targets.avr.decode import Instruction
from avrkit.targets.avr.instructions import Effect
from avrkit.targets.avr.program import AvrProgram
from avrkit.targets.avr.proof.alu import Alu
from avrkit.verify.proof.core.execution import ARMS_DIFFER, Execution
from avrkit.verify.proof.core.facts import Facts, Stuck
from avrkit.verify.proof.core.memory import Region
from avrkit.verify.proof.core.polynomial import Poly, number
from avrkit.verify.proof.core.values import ZERO, Value, now


class _StackPointer(NamedTuple):
    bytes: list[Value]
    is_new: bool  # Whether it has been set or raised since an interrupt could come.


class AvrExecution(Execution[_StackPointer]):
    def __init__(
        self,
        program: AvrProgram,
        entry: int,
        layout: Layout,
        facts: Facts,
        interrupts: bool | None = None,
    ) -> None:
        passed = entry_registers(layout.contract, layout.placement)
        super().__init__(entry, layout, facts, interrupts, passed, 32, FLAGS)
        self._program = program

    def _start(self) -> None:
        self.alu = Alu(self._math, self.registers, self.flags)
        self._own = _StackPointer(self._limbs(self.memory.stack.base), is_new=False)

    def _place(self) -> str:
        is_code = self.pc in self._program.code and self._program.instruction(self.pc)
        return self._program.cite(self.pc) if is_code else self._program.line(max(self.pc, 0))

    def _calls(self, pc: int) -> int:
        instruction = self._fetch(pc)
        effect = instruction.op.effect
        only_pushes = instruction.op.mnemonic == "rcall" and instruction.fields["k"] == 0
        return (effect is Effect.CALL and not only_pushes) - (effect is Effect.RETURN)

    def _join_own(self, first: _StackPointer, second: _StackPointer) -> _StackPointer:
        if first.bytes != second.bytes:
            raise Stuck(ARMS_DIFFER)
        return _StackPointer(first.bytes, first.is_new or second.is_new)

    def _execute(self) -> None:
        instruction, were_enabled = self._fetch(self.pc), now(self.flags["I"])
        if instruction.op.effect in (Effect.BRANCH, Effect.SKIP):
            self._allow_for_interrupts(were_enabled)  # It changes nothing but the pc.
            ways = self._ways(instruction)
            self._branch(self._tested_bit(instruction), ways)
        else:
            following = self._perform(instruction)
            self._allow_for_interrupts(were_enabled)
            self.pc = following

    def _allow_for_interrupts(self, were_enabled: Poly) -> None:
        """One can come after any instruction that leaves I set, but for the one that sets it."""
        self._check_interrupt_flag(were_enabled)
        if self._own.is_new and ZERO not in (were_enabled, now(self.flags["I"])):
            try:
                self.memory.forget_stack_from(-self._depth())
            except Stuck:
                raise Stuck("an interrupt could come while SP is not whole") from None
            self._own = self._own._replace(is_new=False)

    def _fetch(self, pc: int) -> Instruction:
        code = self._program.code
        instruction = self._program.instruction(pc) if pc in code else None
        if not instruction or instruction.is_undefined or pc + instruction.op.words > code.stop:
            raise Stuck("there is no valid instruction to run")
        return instruction

    def _perform(self, instruction: Instruction) -> int:
        """Returns the next pc."""
        op, fields, registers = instruction.op, instruction.fields, self.registers
        following, return_bytes = self.pc + op.words, self._layout.chip.return_bytes
        match op.effect:
            case Effect.NONE:
                self.alu.execute(instruction)
            case Effect.LOAD:
                registers[fields["d"]] = self.memory.read(*self._cell(instruction))
            case Effect.STORE:
                self.memory.write(*self._cell(instruction), registers[fields["r"]])
            case Effect.LOAD_FLASH:
                address = self._public(self._address(instruction), "the address")
                if not 0 <= address < len(self._program.flash):
                    raise Stuck("the address lies outside the program")
                registers[instruction.writes[0]] = Poly.of(self._program.flash[address])
            case Effect.PUSH:
                self._push(registers[fields["r"]])
            case Effect.POP:
                registers[fields["d"]] = self._pop()
            case Effect.IN | Effect.OUT if fields["A"] in (SPL, SPH, SREG):
                self._input_or_output(instruction)
            case Effect.JUMP | Effect.CALL if op.mnemonic not in ("eijmp", "eicall"):
                if op.effect is Effect.CALL:
                    for byte in following.to_bytes(return_bytes, "little"):
                        self._push(Poly.of(byte))
                if "k" not in fields:
                    return self._public(self.alu.pair(30), "the target")
                return fields["k"] + (following if op.words == 1 else 0)
            case Effect.RETURN:
                popped = [now(self._pop()) for _ in range(return_bytes)]
                return self._public(number(reversed(popped), 256), "the target")
            case _:
                raise Stuck("it acts on something other than registers and RAM")
        return following

    def _ways(self, instruction: Instruction) -> list[int]:
        """Where a branch or a skip leads, by the value of the bit that it tests."""
        op, following = instruction.op, self.pc + instruction.op.words
        is_skip = op.effect is Effect.SKIP
        distance = self._fetch(following).op.words if is_skip else instruction.fields["k"]
        ways = [following, following + distance]
        return ways[::-1] if op.mnemonic in ("brbc", "sbrc") else ways

    def _tested_bit(self, instruction: Instruction) -> Poly:
        alu, fields = self.alu, instruction.fields
        if instruction.op.effect is Effect.BRANCH:
            return now(alu.flags[FLAGS[fields["s"]]])
        x = now(alu.registers[fields["r"]])
        if instruction.op.mnemonic == "cpse":
            return alu.bytes.is_zero(self._math.divide(now(alu.registers[fields["d"]]) - x, 256)[1])
        return alu.bytes.wires.bit(x, fields["b"])

    def _address(self, instruction: Instruction) -> Poly:
        """The address that an instruction uses, modulo 2^16. Moves its pointer, if it does."""
        op, fields = instruction.op, instruction.fields
        if op.pointer is None:
            return Poly.of(fields["k"])
        pointer = self.alu.pair(op.pointer)
        if op.step:
            self.registers[op.pointer : op.pointer + 2] = self._limbs(pointer + op.step)
        return pointer + fields.get("q", 0) + min(op.step, 0)

    def _cell(self, instruction: Instruction) -> tuple[Region, int]:
        region, offset = self.memory.locate(self._address(instruction))
        if region is self.memory.stack and offset <= -self._depth():
            raise Stuck("the address lies below SP, where an interrupt would overwrite it")
        return region, offset

    def _depth(self) -> int:
        region, offset = self.memory.locate(number(map(now, self._own.bytes), 256))
        if region is not self.memory.stack or offset > 0:
            raise Stuck("SP has left the kernel's own stack")
        return -offset

    def _push(self, value: Value) -> None:
        offset = -self._depth()
        self.memory.write(self.memory.stack, offset, value)
        self._own = self._own._replace(bytes=self._limbs(self.memory.stack.base + offset - 1))

    def _pop(self) -> Value:
        offset = 1 - self._depth()
        self._own = _StackPointer(self._limbs(self.memory.stack.base + offset), is_new=True)
        return self.memory.read(self.memory.stack, offset)

    def _input_or_output(self, instruction: Instruction) -> None:
        alu, fields = self.alu, instruction.fields
        if instruction.op.effect is Effect.IN:
            is_flags = fields["A"] == SREG
            value = alu.save_flags() if is_flags else self._own.bytes[fields["A"] - SPL]
            alu.registers[fields["d"]] = value
        elif fields["A"] == SREG:
            alu.restore_flags(alu.registers[fields["r"]])
        else:
            sp = [*self._own.bytes]
            sp[fields["A"] - SPL] = alu.registers[fields["r"]]
            self._own = _StackPointer(sp, is_new=True)
