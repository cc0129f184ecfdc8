"""`Asm`: collects a generator's instructions and wraps them as a function that C can call."""

import inspect
from collections.abc import Callable, Sequence

from avrkit.errors import BuildError
from avrkit.spec.contracts import Contract
from avrkit.targets.listing import Listing
from avrkit.targets.msp430.builder.words import ONES, Cell, Place, Pointer, Port, Reg, Word
from avrkit.targets.msp430.chips import ARGUMENT_REGISTERS, CALLEE_SAVED, CG, SP, Msp430Chip
from avrkit.targets.msp430.instructions import BY_MNEMONIC, Instruction, Mode, Operand

# The order in which registers are taken: first those that a function need not save.
_ORDER = (*range(11, 16), *reversed(CALLEE_SAVED))
_GENERATED = (0, 1, 2, 4, 8, ONES)  # These constants cost no more than a register.


def _two(mnemonic: str) -> Callable[["Asm", Word, Place], None]:
    return lambda asm, source, target: asm.emit(mnemonic, source, target)


class Asm(Listing):
    """What a generator is given. It has a method for each instruction, and lends out registers.

    A method emits one instruction, in the fastest addressing mode that reaches its operands. Only
    one that comes too early for the multiplier gets more: as many `nop`s in front as it needs.
    """

    def __init__(self, contract: Contract, chip: Msp430Chip, multiplier: int = 16) -> None:
        super().__init__()
        self.contract, self.chip = contract, chip
        self.digit_words = multiplier // 16
        self.clock = 0  # The cycles so far, without the saving of registers.
        self.stack = Pointer(Reg(SP, "sp"), stop=-ONES)
        self._holders: dict[int, Reg] = {}
        self._ever_taken: set[int] = set()
        self._arguments = {
            buffer.name: Pointer(self._claim(number, f"&{buffer.name}")).cells(
                buffer.name, buffer.n_bytes // 2
            )
            for buffer, number in zip(contract.buffers, ARGUMENT_REGISTERS, strict=False)
        }

    def buffer(self, name: str) -> list[Cell]:
        """The words of an argument. Its pointer holds a register, until `drop` or `park`."""
        return self._arguments[name]

    @property
    def free_registers(self) -> int:
        return len(_ORDER) - len(self._holders)

    def take(self, name: str) -> Reg:
        for number in _ORDER:
            if number not in self._holders:
                return self._claim(number, name)
        held = ", ".join(f"r{n}={reg.name}" for n, reg in sorted(self._holders.items()))
        raise BuildError(f"{name} needs a register, but none is free. Release one of: {held}.")

    def release(self, *words: Word) -> None:
        """Give back those that are registers. Using one afterwards is an error."""
        for word in words:
            if isinstance(word, Reg):
                del self._holders[self._number(word)]

    def drop(self, pointer: Pointer) -> None:
        """Give back a pointer's register, if it has one of its own."""
        if pointer.register and pointer is not self.stack:
            self.release(pointer.register)
            pointer.register = None

    def park(self, pointer: Pointer) -> Cell:
        """Free a pointer's register by pushing it."""
        assert pointer.register
        cell = self.push(pointer.register)
        self.drop(pointer)
        return cell

    def unpark(self, pointer: Pointer, cell: Cell) -> None:
        pointer.register = self.take(cell.name)
        self.mov(cell, pointer.register)

    def seek(self, cell: Cell) -> None:
        """Move its pointer to a cell, unless it is there. Changes C."""
        pointer = cell.pointer
        assert pointer.register
        if distance := cell.offset - pointer.offset:
            (self.add if distance > 0 else self.sub)(abs(distance), pointer.register)
            pointer.offset = cell.offset

    def reserve(self, name: str, count: int) -> list[Cell]:
        """Room on the stack. `seek` gives it back, and so does the function's end. Changes C."""
        self.seek(Cell(self.stack, self.stack.offset - 2 * count, name))
        return self.stack.cells(name, count)

    mov, add, addc, sub, subc = map(_two, ("mov", "add", "addc", "sub", "subc"))
    bic, xor = map(_two, ("bic", "xor"))

    def push(self, word: Word) -> Cell:
        self.emit("push", word, None)
        self.stack.offset -= 2
        return Cell(self.stack, self.stack.offset, _name(word))

    def rra(self, register: Reg) -> None:
        self._record(f"rra  r{self._number(register)}", 1, [register.name])

    def nop(self) -> None:
        self._record("nop", 1)

    def emit(self, mnemonic: str, source: Word, target: Place | None) -> None:
        """Append an instruction, under its alias if it has one, such as `clr` or `adc`."""
        read = self._operand(source, is_source=True)
        written = None if target is None else self._operand(target, is_source=False)
        instruction = Instruction(BY_MNEMONIC[mnemonic], read, written)
        cycles = instruction.cycles_on(self.chip)
        earliest = max(
            source.readable - instruction.read_cycles[0] if isinstance(source, Port) else 0,
            target.writable - cycles if isinstance(target, Port) else 0,
        )
        while self.clock < earliest:
            self.nop()
        name, operands = instruction.spelling
        words = [source] if target is None else [source, target][-len(operands) :]
        texts = [
            f"&{_name(word)}" if operand.mode is Mode.ABSOLUTE else str(operand)
            for word, operand in zip(words, operands, strict=True)
        ]
        names = [_name(w) for w, text in zip(words, texts, strict=True) if text[0] not in "&#"]
        self._record(f"{name:<5}{', '.join(texts)}", cycles, names)

    def function(self, symbol: str, generator: Callable[..., None]) -> tuple[str, str]:
        """Add the calling convention. Returns the assembly for people, and for the assembler."""
        saved = [number for number in _ORDER if number in self._ever_taken & {*CALLEE_SAVED}]
        entry_code = [f"push r{number}" for number in saved]
        exit_code = [f"pop  r{number}" for number in reversed(saved)]
        if self.chip.is_extended and len(saved) > 1:
            entry_code, exit_code = ([f"{x}m.w #{len(saved)}, r10"] for x in ("push", "pop"))
        unwind = [f"add  #{-self.stack.offset}, sp"] * bool(self.stack.offset)
        return self._texts(symbol, generator, entry_code, [*unwind, *exit_code, "ret"], {})

    def _claim(self, number: int, name: str) -> Reg:
        self._holders[number] = Reg(number, name)
        self._ever_taken.add(number)
        return self._holders[number]

    def _number(self, register: Reg) -> int:
        if register.number != SP and self._holders.get(register.number) is not register:
            raise BuildError(f"{register.name} is used after its release; release it later.")
        return register.number

    def _operand(self, word: Word, is_source: bool) -> Operand:
        """How to reach a word. A read through `@r+` moves its pointer on."""
        if isinstance(word, int):
            return Operand(Mode.CONSTANT if word in _GENERATED else Mode.IMMEDIATE, CG, word)
        if isinstance(word, Reg):
            return Operand(Mode.REGISTER, self._number(word))
        pointer = word.pointer
        distance = word.offset - pointer.offset
        if pointer.register and is_source and not distance:
            walks = pointer.offset < pointer.stop
            pointer.offset += 2 * walks
            mode = Mode.INCREMENT if walks else Mode.INDIRECT
            return Operand(mode, self._number(pointer.register))
        if isinstance(word, Port):
            return Operand(Mode.ABSOLUTE, CG, word.offset)
        if pointer.register is None:
            raise BuildError(f"{word.name} is out of reach; unpark its pointer first.")
        if pointer is self.stack and distance < 0:
            raise BuildError(f"{word.name} has left the stack, so an interrupt may overwrite it.")
        return Operand(Mode.INDEXED, self._number(pointer.register), distance & ONES)

    def _record(self, text: str, cycles: int, names: Sequence[str] = ()) -> None:
        frame = inspect.currentframe()
        assert frame
        while frame.f_back and frame.f_globals.get("__package__") == __package__:
            frame = frame.f_back
        self._append(f"{text:<28}; {', '.join(names)}" if names else text, frame)
        self.clock += cycles


def _name(word: Word) -> str:
    return str(word) if isinstance(word, int) else word.name


def load(asm: Asm, words: Sequence[Word]) -> list[Reg]:
    """Copies in fresh registers. Keeps C."""
    registers = [asm.take(_name(word)) for word in words]
    for word, register in zip(words, registers, strict=True):
        asm.mov(word, register)
    return registers


def store(asm: Asm, words: Sequence[Word], cells: Sequence[Place]) -> None:
    """Copy words to their cells, and release those that are registers. Keeps C."""
    for word, cell in zip(words, cells, strict=True):
        if word != cell:
            asm.mov(word, cell)
        asm.release(word)


def add(asm: Asm, words: Sequence[Word], to: Sequence[Place], with_carry: bool = False) -> None:
    """to += words, which may be fewer. C is the carry out."""
    for k, place in enumerate(to):
        (asm.addc if k or with_carry else asm.add)(words[k] if k < len(words) else 0, place)


def subtract(asm: Asm, words: Sequence[Word], of: Sequence[Place]) -> None:
    """of -= words, which may be fewer. C is clear after a borrow."""
    for k, place in enumerate(of):
        (asm.subc if k else asm.sub)(words[k] if k < len(words) else 0, place)


def invert_if(asm: Asm, mask: Reg, places: Sequence[Place]) -> None:
    """Flip every bit if the mask is 0xFFFF. Changes C."""
    for place in places:
        asm.xor(mask, place)


def no_carry_mask(asm: Asm, name: str) -> Reg:
    """0xFFFF if C is clear, as after a borrow, and 0 if it is set. Keeps C."""
    mask = asm.take(name)
    asm.subc(mask, mask)
    return mask
