"""`AvrExecution`: one run of machine code that stands for all, with polynomials for bytes."""

from typing import NamedTuple

from avrkit.machine.layout import Layout
from avrkit.spec.contracts import Argument, Role
from avrkit.targets.avr.chips import FLAGS, SPH, SPL, SREG
from avrkit.targets.avr.convention import entry_registers
from avrkit.targets.avr.decode import Instruction
from avrkit.targets.avr.instructions import Effect
from avrkit.targets.avr.program import AvrProgram
from avrkit.targets.avr.proof.alu import ZERO, Alu, Later, Value, now
from avrkit.targets.avr.proof.memory import Memory, Region
from avrkit.verify.proof.core.arithmetic import Arithmetic
from avrkit.verify.proof.core.facts import Facts, Stuck
from avrkit.verify.proof.core.joins import Join, in_conditions
from avrkit.verify.proof.core.paths import Meeting, Path, PathGuide
from avrkit.verify.proof.core.polynomial import BIT, BYTE, Poly, Span, number


class _State(NamedTuple):
    """All that an instruction can change."""

    pc: int
    registers: list[Value]
    flags: dict[str, Value]
    cells: list[dict[int, Value]]  # Of each region.
    sp: list[Value]
    is_sp_new: bool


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

    def run(self, guide: PathGuide, path: Path) -> None:
        """Go from the entry to the last `ret`, or raise `Stuck`."""
        self._math, self._guide, self._path = Arithmetic(self._facts, guide), guide, path
        self.alu = Alu(self._math, [*self.first_registers], {**self.first_flags})
        self._pass_arguments()
        self.first_registers = [now(register) for register in self.alu.registers]
        try:
            while not (self._is_at_return() and self._depth() == 0):
                self._step()
        except Stuck as stuck:
            is_code = self.pc in self._program.code and self._program.instruction(self.pc)
            place = self._program.cite(self.pc) if is_code else self._program.line(max(self.pc, 0))
            raise Stuck(f"At {place}, {stuck}.") from None
        self.steps += 1

    def check_convention(self) -> None:
        spans, convention = self._facts.spans, self._layout.convention
        wanted = {n: self.first_registers[n] for n in convention.saved}
        wanted |= dict.fromkeys(convention.zeros, Poly())
        for register, value in wanted.items():
            if (now(self.alu.registers[register]) - value).simplified(spans) != ZERO:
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

    def _step(self) -> None:
        self._guide.at_step(self.pc)
        instruction, were_enabled = self._fetch(self.pc), now(self.alu.flags["I"])
        self.steps += 1
        if instruction.op.effect in (Effect.BRANCH, Effect.SKIP):
            self._allow_for_interrupts(were_enabled)  # It changes nothing but the pc.
            self._branch(instruction)
        else:
            following = self._execute(instruction)
            self._allow_for_interrupts(were_enabled)
            self.pc = following

    def _is_at_return(self) -> bool:
        return self._fetch(self.pc).op.effect is Effect.RETURN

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
            raise Stuck("there is no valid instruction to run")
        return instruction

    def _execute(self, instruction: Instruction) -> int:
        """Returns the next pc."""
        op, fields, registers = instruction.op, instruction.fields, self.alu.registers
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
                return self._public(number(reversed(popped)), "the target")
            case _:
                raise Stuck("it acts on something other than registers and RAM")
        return following

    def _public(self, x: Poly, what: str) -> int:
        if (value := x.simplified(self._facts.spans).constant) is None:
            raise Stuck(f"{what} may differ from run to run, and the prover needs a fixed one")
        return value

    def _branch(self, instruction: Instruction) -> None:
        """Go one way; or go both, as far as they meet. A skip is a branch too."""
        op, following = instruction.op, self.pc + instruction.op.words
        is_skip = op.effect is Effect.SKIP
        distance = self._fetch(following).op.words if is_skip else instruction.fields["k"]
        ways = [following, following + distance]  # By the value of the bit that it tests.
        if op.mnemonic in ("brbc", "sbrc"):
            ways.reverse()
        bit = in_conditions(self._tested_bit(instruction), self._facts)
        turn = self._path.turn(bit, self._math, self._guide)
        if not isinstance(turn, Meeting):
            self.pc = ways[turn]
            return
        start, join = self._state(), Join(bit, self._math, self._guide)
        with self._path.within_arms():
            if_clear, if_set = (self._run_arm(start._replace(pc=pc), turn) for pc in ways)
        self.pc = start.pc  # For the message, should the join fail.
        self._restore(self._joined(join, if_clear, if_set))

    def _tested_bit(self, instruction: Instruction) -> Poly:
        alu, fields = self.alu, instruction.fields
        if instruction.op.effect is Effect.BRANCH:
            return now(alu.flags[FLAGS[fields["s"]]])
        x = now(alu.registers[fields["r"]])
        if instruction.op.mnemonic == "cpse":
            return alu.is_zero(self._math.divide(now(alu.registers[fields["d"]]) - x, 256)[1])
        return alu.wires.bit(x, fields["b"])

    def _run_arm(self, start: _State, meeting: Meeting) -> _State:
        """It ends at the meeting's pc, or at a `ret` that matches no call of its own."""
        self._restore(start)
        calls = 0
        while calls > 0 or not (self.pc == meeting.pc or self._is_at_return()):
            instruction = self._fetch(self.pc)
            effect = instruction.op.effect
            only_pushes = instruction.op.mnemonic == "rcall" and instruction.fields["k"] == 0
            calls += (effect is Effect.CALL and not only_pushes) - (effect is Effect.RETURN)
            self._step()
        return self._state()

    def _joined(self, join: Join, first: _State, second: _State) -> _State:
        # What a `ret` does is the same wherever it lies.
        effects = {self._fetch(arm.pc).op.effect for arm in (first, second)}
        if first.pc != second.pc and effects != {Effect.RETURN}:
            raise Stuck("the arms of the branch do not meet")
        if first.sp != second.sp or now(first.flags["I"]) != now(second.flags["I"]):
            raise Stuck("the arms of the branch leave SP or the interrupt flag different")
        for cells, others in zip(first.cells, second.cells, strict=True):
            for offset in sorted(cells.keys() ^ others.keys()):  # Where one may hold anything.
                anything = Poly.variable(self._facts.unknown(BYTE))
                (others if offset in cells else cells)[offset] = anything

        pairs = list(zip(first.registers, second.registers, strict=True))
        for cells, others in zip(first.cells, second.cells, strict=True):
            pairs += ((cells[offset], others[offset]) for offset in cells)
        polys = [(x, y) for x, y in pairs if isinstance(x, Poly) and isinstance(y, Poly) and x != y]
        joined: dict[tuple[Value, Value], Value] = dict(zip(polys, join.bytes(polys), strict=True))

        def value(x: Value, y: Value, span: Span = BYTE) -> Value:
            later = Later(lambda: self._math.name(join.either(now(x), now(y)), span))
            return x if x == y else joined.get((x, y), later)

        return _State(
            first.pc,
            list(map(value, first.registers, second.registers)),
            {name: value(first.flags[name], second.flags[name], BIT) for name in FLAGS},
            [
                {offset: value(cells[offset], others[offset]) for offset in cells}
                for cells, others in zip(first.cells, second.cells, strict=True)
            ],
            first.sp,
            first.is_sp_new or second.is_sp_new,
        )

    def _state(self) -> _State:
        alu, cells = self.alu, [{**region.cells} for region in self.memory.regions]
        return _State(self.pc, [*alu.registers], {**alu.flags}, cells, [*self._sp], self._is_sp_new)

    def _restore(self, state: _State) -> None:
        self.pc, self._sp, self._is_sp_new = state.pc, [*state.sp], state.is_sp_new
        self.alu.registers[:] = state.registers
        self.alu.flags.update(state.flags)
        for region, cells in zip(self.memory.regions, state.cells, strict=True):
            region.cells = {**cells}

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
