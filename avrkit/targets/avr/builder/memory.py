"""Bytes in memory and on the stack, and moving them to and from registers.

A `Byte` is wherever a generator keeps one: a `Reg`, a `Cell` in memory, or `Pushed` on the stack.
A number is a list of them, least significant first.

Loads, stores, pushes and pops leave the flags alone, so they may sit inside a carry chain.
`seek` and the frame functions do not.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from avrkit.errors import BuildError
from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.registers import R0, R1, Reg
from avrkit.targets.avr.chips import MAX_DISPLACEMENT, POINTERS, SPH, SPL, SREG


@dataclass(eq=False)
class Pointer:
    """X, Y or Z, and the offset in its buffer to which it points at this place in the code."""

    letter: str
    registers: list[Reg]
    name: str
    at: int = 0

    def cells(self, count: int) -> list["Cell"]:
        return [Cell(self, offset) for offset in range(count)]

    def reaches(self, offset: int) -> bool:
        """Y and Z reach 63 bytes ahead. X has no displacement, so it reads and writes in order."""
        return 0 <= offset - self.at <= (0 if self.letter == "X" else MAX_DISPLACEMENT)


class Cell(NamedTuple):  # A tuple hashes quickly, which the schedule compiler's speed depends on.
    """One byte of memory: an offset in the buffer behind a pointer."""

    pointer: Pointer
    offset: int

    @property
    def name(self) -> str:
        return f"{self.pointer.name}[{self.offset}]"


@dataclass(frozen=True, eq=False)
class Pushed:
    """One byte on the stack. It can be loaded once, when it is on top."""

    name: str


Byte = Reg | Cell | Pushed


def split(number: list[Cell], size: int) -> list[list[Cell]]:
    """A number's parts of `size` bytes, lowest first. The last may be short."""
    return [number[start : start + size] for start in range(0, len(number), size)]


def point(asm: Asm, letter: str, name: str, address: Sequence[Byte] = ()) -> Pointer:
    """Point X, Y or Z at the argument `name`, or at a saved `address`. Frees what held it."""
    pointer = _claim(asm, letter, name)
    low, high = address or asm.arguments[name]
    if isinstance(low, Reg) and isinstance(high, Reg):
        asm.movw(pointer.registers[0], low)
        asm.release(low, high)
    else:
        load_byte(asm, pointer.registers[0], low)
        load_byte(asm, pointer.registers[1], high)
    return pointer


def restore(asm: Asm, pointer: Pointer, address: Sequence[Pushed], live: list[Reg]) -> list[Reg]:
    """Pop a pointer that was pushed. Returns the number `live`, moved out of its way if need be."""
    wanted = [register.number for register in pointer.registers]
    reserved = [asm.pool.claim(n, pointer.letter) for n in wanted if asm.pool.is_free(n)]
    moved = {old: load(asm, old.name, [old])[0] for old in live if old.number in wanted}
    asm.release(*reserved, *moved)
    pointer.registers = point(asm, pointer.letter, pointer.name, address).registers
    return [moved.get(register, register) for register in live]


class Bookmark(NamedTuple):
    """A pointer that was saved in memory."""

    pointer: Pointer
    at: int  # The offset to which it pointed.
    address: Sequence[Cell]  # The two cells in which it is saved.
    letter: str  # Which of X, Y and Z `reopen` loads it into.


def bookmark(asm: Asm, pointer: Pointer, cells: Sequence[Cell]) -> Bookmark:
    """Store a pointer, so that its registers can be released and `reopen` can bring it back."""
    store(asm, cells, pointer.registers, keep=True)
    return Bookmark(pointer, pointer.at, cells, pointer.letter)


def reopen(asm: Asm, *marks: Bookmark) -> None:
    """Load released pointers again. Whatever now occupies their registers is moved away."""
    wanted = [POINTERS[mark.letter] + half for mark in marks for half in (0, 1)]
    reserved = [asm.pool.claim(n, "pointer") for n in wanted if asm.pool.is_free(n)]
    for occupant in [held for held in map(asm.pool.holder, wanted) if held not in reserved]:
        reserved += load(asm, occupant.name, [occupant])
        asm.pool.exchange(occupant, reserved[-1])
    asm.release(*reserved)
    for mark in marks:
        pointer = mark.pointer
        pointer.registers = point(asm, mark.letter, pointer.name, mark.address).registers
        pointer.letter, pointer.at = mark.letter, mark.at


def _claim(asm: Asm, letter: str, name: str) -> Pointer:
    registers = [asm.pool.claim(POINTERS[letter] + half, letter) for half in (0, 1)]
    return Pointer(letter, registers, name)


def seek(asm: Asm, cell: Cell) -> None:
    """Move the cell's pointer to it, unless it is in reach already. May change C."""
    if not cell.pointer.reaches(cell.offset):
        move_to(asm, cell)


def move_to(asm: Asm, cell: Cell) -> None:
    """Move the cell's pointer to it, even if it is in reach already. May change C."""
    pointer = cell.pointer
    if cell.offset != pointer.at:
        _move(asm, pointer, cell.offset - pointer.at)
        pointer.at = cell.offset


def _move(asm: Asm, pointer: Pointer, distance: int) -> None:
    low, high = pointer.registers
    if abs(distance) <= MAX_DISPLACEMENT:  # adiw and sbiw have the same six bits as ldd.
        (asm.adiw if distance >= 0 else asm.sbiw)(low, abs(distance))
    else:
        asm.subi(low, -distance & 0xFF)
        asm.sbci(high, -distance >> 8 & 0xFF)


def _address(asm: Asm, cell: Cell, advance: bool) -> tuple[str, str]:
    """The suffix of the mnemonic and the operand that reach `cell`."""
    pointer = cell.pointer
    asm.pool.check(pointer.registers[0])
    if not pointer.reaches(cell.offset) or (advance and cell.offset != pointer.at):
        raise BuildError(
            f"{pointer.letter} stands at {pointer.name}[{pointer.at}], and cannot reach "
            f"{cell.name} (Y and Z reach {MAX_DISPLACEMENT} bytes ahead, X none); seek() first."
        )
    if advance or pointer.letter == "X":
        pointer.at += 1
        return " ", f"{pointer.letter}+"
    return "d", f"{pointer.letter}+{cell.offset - pointer.at}"


def load_byte(asm: Asm, register: Reg, source: Byte) -> None:
    """One `ld`, `ldd`, `pop` or `mov`."""
    asm.pool.check(register)
    if isinstance(source, Reg):
        asm.mov(register, source)
    elif isinstance(source, Pushed):
        _unstack(asm, source, source.name)
        asm.emit(f"pop  {register}", source.name)
    else:
        suffix, operand = _address(asm, source, advance=False)
        asm.emit(f"ld{suffix}  {register}, {operand}", source.name)


def store_byte(asm: Asm, cell: Cell, register: Reg, advance: bool = False) -> None:
    """One `st` or `std`. With `advance`, Y or Z moves past the cell, as X always does."""
    asm.pool.check(register)
    suffix, operand = _address(asm, cell, advance)
    asm.emit(f"st{suffix}  {operand}, {register}", cell.name)


def in_register(asm: Asm, source: Byte, spare: Reg = R0) -> Reg:
    """The register that holds `source`: its own, or `spare` after a load."""
    if isinstance(source, Reg):
        return source
    load_byte(asm, spare, source)
    return spare


def load(asm: Asm, name: str, sources: Sequence[Byte]) -> list[Reg]:
    """Bring a number into new registers."""
    registers = asm.take(name, len(sources))
    for register, source in zip(registers, sources, strict=True):
        load_byte(asm, register, source)
    return registers


def load_last(asm: Asm, name: str, cells: Sequence[Cell]) -> list[Reg]:
    """As `load`, for a pointer's last use: its registers take the last two bytes. Changes r0."""
    *early, second_last, last = cells
    number = load(asm, name, early)
    low, high = last.pointer.registers
    load_byte(asm, R0, second_last)
    if last.pointer.letter == "X":  # X+ may not load a byte of X, but plain X may.
        _address(asm, last, advance=False)
        asm.emit(f"ld   {high}, X", last.name)
    else:
        load_byte(asm, high, last)
    asm.mov(low, R0)
    asm.release(low, high)
    halves = enumerate((low, high), len(early))
    return number + [asm.pool.claim(half.number, f"{name}[{i}]") for i, half in halves]


def store(asm: Asm, cells: Sequence[Cell], registers: Sequence[Reg], keep: bool = False) -> None:
    """Write a number out and, unless it is to be kept, free its registers."""
    for cell, register in zip(cells, registers, strict=True):
        store_byte(asm, cell, register)
    if not keep:
        asm.release(*registers)


def push(asm: Asm, registers: Sequence[Reg], keep: bool = False) -> list[Pushed]:
    """Put a number on the stack, low byte on top, and free its registers unless it is kept."""
    pushed = [Pushed(register.name) for register in registers]
    for register in reversed(registers):
        asm.push(register)
    asm.stack += reversed(pushed)
    if not keep:
        asm.release(*registers)
    return pushed


def spill(asm: Asm, number: Sequence[Reg], room: int) -> list[Byte]:
    """Push as few of a number's bytes as will leave `room` registers free, the lowest on top.

    It prefers bytes whose going frees an aligned pair, which `movw` can use.
    """
    numbers = {register.number for register in number}

    def rank(register: Reg) -> tuple[bool, bool, bool, int]:
        mate = register.number ^ 1
        is_in_pointer = register.number >= POINTERS["X"]
        return not asm.pool.is_free(mate), mate not in numbers, is_in_pointer, register.number

    chosen = sorted(number, key=rank)[: max(0, room - asm.pool.free_registers)]
    pushed = iter(push(asm, [register for register in number if register in chosen]))
    return [next(pushed) if register in chosen else register for register in number]


def gather(asm: Asm, number: Sequence[Byte]) -> list[Reg]:
    """A number in registers: the bytes that are elsewhere are loaded, and the rest stay put."""
    away = [byte for byte in number if not isinstance(byte, Reg)]
    loaded = iter(asm.take("byte", len(away)))
    registers = [byte if isinstance(byte, Reg) else next(loaded) for byte in number]
    for register, byte in zip(registers, number, strict=True):
        if register is not byte:
            register.name = byte.name
            load_byte(asm, register, byte)
    return registers


def release(asm: Asm, number: Sequence[Byte]) -> None:
    """Free those bytes of a number that are in registers."""
    asm.release(*(byte for byte in number if isinstance(byte, Reg) and byte not in (R0, R1)))


def _unstack(asm: Asm, item: object, name: str) -> None:
    if not asm.stack or asm.stack[-1] is not item:
        raise BuildError(f"{name} is not on top of the stack; pop in the reverse order of pushing.")
    asm.stack.pop()


def open_frame(asm: Asm, letter: str, n_bytes: int) -> list[Cell]:
    """Reserve a *frame* on the stack. Y or Z reaches its first 63 bytes. Changes C and r0."""
    frame = _claim(asm, letter, "frame")
    low, high = frame.registers
    asm.in_(low, SPL)
    asm.in_(high, SPH)
    _move(asm, frame, -n_bytes)
    _set_stack_pointer(asm, frame)
    frame.at = -1  # SP points just below the last byte in use.
    asm.stack.append(frame)
    return frame.cells(n_bytes)


def close_frame(asm: Asm, cells: Sequence[Cell]) -> None:
    """Give back a frame and its pointer. Changes C and r0."""
    frame = cells[0].pointer
    _unstack(asm, frame, "The frame")
    _move(asm, frame, len(cells) - 1 - frame.at)
    _set_stack_pointer(asm, frame)
    asm.release(*frame.registers)


def _set_stack_pointer(asm: Asm, pointer: Pointer) -> None:
    # No interrupt may see half of the new SP, so they are off. Restoring SREG turns them on again,
    # but the chip always runs one more instruction first, and that one writes SPL.
    asm.in_(R0, SREG)
    asm.cli()
    asm.out(SPH, pointer.registers[1])
    asm.out(SREG, R0)
    asm.out(SPL, pointer.registers[0])
