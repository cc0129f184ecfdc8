"""`AvrExecution`: one run of machine code that stands for all, with polynomials for bytes."""

from avrkit.machine.layout import Layout
from avrkit.spec.contracts import Argument, Role
from avrkit.targets.avr.chips import FLAGS, SPH, SPL, SREG
from avrkit.targets.avr.convention import entry_registers
from avrkit.targets.avr.decode import Instruction
from avrkit.targets.avr.instructions import Effect
from avrkit.targets.avr.program import AvrProgram
from avrkit.targets.avr.proof.alu import ZERO, Alu, Value, now
from avrkit.targets.avr.proof.memory import Memory, Region
from avrkit.verify.proof.core.arithmetic import Arithmetic, Guide
from avrkit.verify.proof.core.facts import Facts, Stuck
from avrkit.verify.proof.core.polynomial import BIT, BYTE, Poly, number


class AvrExecution:
    """Starts as a C caller leaves the chip. All that the contract does not fix is a variable.

    So is whether `interrupts` are enabled, unless that is given.
    """

    def __init__(
        self,
        program: AvrProgram,
        entry: int,
        layout: Layout,
        facts: Facts,
        interrupts: bool | None = None,
    ) -> None:
        self._program, self._layout, self._facts = program, layout, facts
        self.pc, self.steps = entry, 0
        self.memory = Memory(facts, layout)
        regions = (*self.memory.buffers.values(), self.memory.stack)
        self.addresses = {variable for region in regions for variable in region.base.variables}
        self._given = {each.name: self._first_bytes(each) for each in layout.contract.buffers[1:]}
        self.operands = [self._given[operand.name] for operand in layout.contract.operands]
        self.first_registers = [Poly.variable(facts.unknown(BYTE)) for _ in range(32)]
        self.first_flags = {flag: Poly.variable(facts.unknown(BIT)) for flag in FLAGS}
        if interrupts is not None:
            self.first_flags["I"] = Poly.of(int(interrupts))
        self._is_sp_new = False  # Whether it has been set or raised since an interrupt could come.

    def read_buffer(self, name: str) -> list[Poly]:
        if name not in self._layout.buffers:
            return [now(self.alu.registers[number]) for number in self._layout.cells(name)]
        region, offsets = self.memory.place_of(name)
        return [now(self.memory.read(region, offset)) for offset in offsets]

    def _first_bytes(self, buffer: Argument) -> list[Poly]:
        if buffer.name in self._layout.buffers:
            return self.read_buffer(buffer.name)
        if buffer.role is Role.CONSTANT:
            return list(map(Poly.of, buffer.value.to_bytes(buffer.n_bytes, "little")))
        return [Poly.variable(self._facts.unknown(BYTE)) for _ in range(buffer.n_bytes)]

    def run(self, guide: Guide) -> None:
        """Go from the entry to the last `ret`, or raise `Stuck`."""
        self._math = Arithmetic(self._facts, guide)
        self.alu = Alu(self._math, [*self.first_registers], {**self.first_flags})
        self._pass_arguments()
        self.first_registers = [now(register) for register in self.alu.registers]
        while True:
            guide.at_step(self.steps, self.pc)
            instruction = self._fetch(self.pc)
            self.steps += 1
            try:
                if instruction.op.effect is Effect.RETURN and self._depth() == 0:
                    return
                were_enabled = now(self.alu.flags["I"])
                following = self._execute(instruction)
                self._allow_for_interrupts(were_enabled)
                self.pc = following
            except Stuck as stuck:
                raise Stuck(f"At {self._program.cite(self.pc)}, {stuck}.") from None

    def check_convention(self) -> None:
        spans, convention = self._facts.spans, self._layout.convention
        wanted = {n: self.first_registers[n] for n in convention.saved}
        wanted |= dict.fromkeys(convention.zeros, Poly())
        for register, value in wanted.items():
            if now(self.alu.registers[register]).simplified(spans) != value:
                raise Stuck(f"It remains to show that r{register} is restored on return.")
        if now(self.alu.flags["I"]) != self.first_flags["I"]:
            raise Stuck("It remains to show that the interrupt flag is restored on return.")

    def _pass_arguments(self) -> None:
        pointers = {name: self._bytes(region.base) for name, region in self.memory.buffers.items()}
        passed = entry_registers(self._layout.contract, self._layout.placement)
        for register, (name, place, value, is_address) in passed.items():
            if value is None:
                self.alu.registers[register] = (pointers if is_address else self._given)[name][
                    place
                ]
            else:
                self.alu.registers[register] = Poly.of(value)
        self._sp = self._bytes(self.memory.stack.base)

    def _allow_for_interrupts(self, were_enabled: Poly) -> None:
        """One can come after any instruction that leaves I set, but for the one that sets it."""
        are_enabled = now(self.alu.flags["I"])
        if are_enabled not in (were_enabled, ZERO, self.first_flags["I"]):
            raise Stuck("it may enable interrupts that the caller had disabled")
        if self._is_sp_new and ZERO not in (were_enabled, are_enabled):
            try:
                self.memory.forget_stack_from(-self._depth())
            except Stuck:
                raise Stuck("an interrupt could come while SP is not whole") from None
            self._is_sp_new = False

    def _bytes(self, x: Poly) -> list[Value]:
        """The low and the high byte of an address."""
        digits: list[Value] = []
        for _ in range(2):
            x, digit = self._math.divide(x, 256)
            digits.append(digit)
        return digits

    def _fetch(self, pc: int) -> Instruction:
        code = self._program.code
        instruction = self._program.instruction(pc) if pc in code else None
        if not instruction or instruction.is_undefined or pc + instruction.op.words > code.stop:
            raise Stuck(f"There is no valid instruction at {self._program.line(max(pc, 0))}.")
        return instruction

    def _execute(self, instruction: Instruction) -> int:
        """Returns the next pc."""
        op, fields, registers = instruction.op, instruction.fields, self.alu.registers
        following = self.pc + op.words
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
            case Effect.JUMP | Effect.CALL:
                if op.effect is Effect.CALL:
                    self._push(Poly.of(following % 256))
                    self._push(Poly.of(following // 256))
                if "k" not in fields:
                    return self._public(self.alu.pair(30), "the target")
                return fields["k"] + (following if op.words == 1 else 0)
            case Effect.RETURN:
                return self._public(256 * now(self._pop()) + now(self._pop()), "the target")
            case Effect.BRANCH:
                flag = self._public(now(self.alu.flags[FLAGS[fields["s"]]]), "the branch")
                return following + fields["k"] * (flag == (op.mnemonic == "brbs"))
            case Effect.SKIP:
                return following + (self._fetch(following).op.words * self._skips(instruction))
            case _:
                raise Stuck("it acts on something other than registers and RAM")
        return following

    def _public(self, x: Poly, what: str) -> int:
        if (value := x.simplified(self._facts.spans).constant) is None:
            raise Stuck(f"{what} may differ from run to run, and the prover follows only one path")
        return value

    def _skips(self, instruction: Instruction) -> bool:
        fields, x = instruction.fields, now(self.alu.registers[instruction.fields["r"]])
        if instruction.op.mnemonic == "cpse":
            difference = self._math.divide(now(self.alu.registers[fields["d"]]) - x, 256)[1]
            return bool(self._public(self.alu.is_zero(difference), "the skip"))
        bit = self._public(self.alu.wires.bit(x, fields["b"]), "the skip")
        return bit == (instruction.op.mnemonic == "sbrs")

    def _address(self, instruction: Instruction) -> Poly:
        """The address that an instruction uses, modulo 2^16. Moves its pointer, if it does."""
        op, fields = instruction.op, instruction.fields
        if op.pointer is None:
            return Poly.of(fields["k"])
        pointer = self.alu.pair(op.pointer)
        if op.step:
            self.alu.registers[op.pointer : op.pointer + 2] = self._bytes(pointer + op.step)
        return pointer + fields.get("q", 0) + min(op.step, 0)

    def _cell(self, instruction: Instruction) -> tuple[Region, int]:
        region, offset = self.memory.locate(self._address(instruction))
        if region is self.memory.stack and offset <= -self._depth():
            raise Stuck("the address lies below SP, where an interrupt would overwrite it")
        return region, offset

    def _depth(self) -> int:
        """How far SP is below where it began."""
        region, offset = self.memory.locate(number(map(now, self._sp)))
        if region is not self.memory.stack or offset > 0:
            raise Stuck("SP has left the kernel's own stack")
        return -offset

    def _push(self, value: Value) -> None:
        offset = -self._depth()
        self.memory.write(self.memory.stack, offset, value)
        self._sp = self._bytes(self.memory.stack.base + offset - 1)

    def _pop(self) -> Value:
        offset, self._is_sp_new = 1 - self._depth(), True
        self._sp = self._bytes(self.memory.stack.base + offset)
        return self.memory.read(self.memory.stack, offset)

    def _input_or_output(self, instruction: Instruction) -> None:
        alu, fields = self.alu, instruction.fields
        if instruction.op.effect is Effect.IN:
            is_flags = fields["A"] == SREG
            value = alu.save_flags() if is_flags else self._sp[fields["A"] - SPL]
            alu.registers[fields["d"]] = value
        elif fields["A"] == SREG:
            alu.restore_flags(alu.registers[fields["r"]])
        else:
            self._sp[fields["A"] - SPL] = alu.registers[fields["r"]]
            self._is_sp_new = True
