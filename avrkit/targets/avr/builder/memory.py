"""Bytes in memory and on the stack, and moving them to and from registers.

A `Byte` is wherever a generator keeps one: a `Reg`, a `Cell` in memory, or `Pushed` on the stack.
A number is a list of them, least significant first.

Loads, stores, pushes and pops leave the flags alone, so they may sit inside a carry chain.
`seek` and the frame functions do not.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.misuse import generator_line, misuse, shown
from avrkit.targets.avr.builder.registers import R0, R1, Reg
from avrkit.targets.avr.chips import MAX_DISPLACEMENT, POINTERS, SPH, SPL, SREG

_LARGEST_FRAME_BYTES = 0x2000  # No chip here has more RAM.


@dataclass(eq=False)
class Pointer:
    """X, Y or Z, and the offset in its buffer to which it points at this place in the code."""

    letter: str
    registers: list[Reg]
    name: str
    at: int = 0
    frame_bytes: int = 0  # The size of its buffer, if that is a frame.

    def cells(self, count: int) -> list["Cell"]:
        """The first `count` bytes of its buffer."""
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


def registers_of(asm: Asm, what: str, number: Sequence[Byte]) -> list[Reg]:
    """Refuse `number`, which a message calls `what`, unless it is a list of live registers."""
    for byte in bytes_of(what, number):
        if not isinstance(byte, Reg):
            raise misuse(f"{what} must be in registers, but has {shown(byte)}; load it first.")
        asm.pool.check(byte)
    return [byte for byte in number if isinstance(byte, Reg)]


def bytes_of(what: str, number: object) -> list[Byte]:
    """Refuse `number` unless it is a list of bytes."""
    if isinstance(number, Pointer):
        raise misuse(f"{what} must be a list of bytes, not a pointer; give its cells(n).")
    if isinstance(number, Byte) or not isinstance(number, Sequence):
        raise misuse(f"{what} must be a list of bytes, not {shown(number)}; put a byte in [ ].")
    for byte in number:
        if not isinstance(byte, Byte):
            raise misuse(
                f"{what} has {shown(byte)} among its bytes; give registers or cells, in one list."
            )
    return list(number)


def buffer_of(what: str, number: object, letters: str = "XYZ") -> list[Cell]:
    """Refuse `number` unless it is cells that follow each other, behind one of those pointers."""
    given = bytes_of(what, number)
    cells = [byte for byte in given if isinstance(byte, Cell)]
    if not cells or given != [
        Cell(cells[0].pointer, cells[0].offset + i) for i in range(len(given))
    ]:
        raise misuse(
            f"{what} must be cells that follow each other in memory; give a slice of "
            "point(...).cells(n) or of a frame."
        )
    if (letter := cells[0].pointer.letter) not in letters:
        wanted = " or ".join(letters)
        raise misuse(f"{what} must be behind {wanted}, not {letter}; choose that letter for it.")
    return cells


def point(asm: Asm, letter: str, name: str, address: Sequence[Byte] = ()) -> Pointer:
    """Point X, Y or Z at the argument `name`, and release the registers that held its address.

    If that address was pushed or stored, give its two bytes as `address`. A number that has
    meanwhile taken the pointer's registers is then moved to others. Keeps C.
    """
    if address:
        if len(bytes_of("address", address)) != 2:
            raise misuse(f"An address has 2 bytes, not {len(address)}; give both, low byte first.")
        _vacate(asm, [letter])
    pointer = _claim(asm, letter, name)
    low, high = address or argument(asm, name)
    if isinstance(low, Reg) and is_aligned_pair([low, high]):
        asm.movw(pointer.registers[0], low)
    else:
        load_byte(asm, pointer.registers[0], low)
        load_byte(asm, pointer.registers[1], high)
    release(asm, [low, high])
    return pointer


def is_aligned_pair(number: Sequence[Byte]) -> bool:
    """Whether it is an even register and the next, which `movw` copies at once."""
    numbers = [byte.number for byte in number if isinstance(byte, Reg)]
    return len(numbers) == 2 and numbers[0] % 2 == 0 and numbers[1] == numbers[0] + 1


def argument(asm: Asm, name: str) -> list[Reg]:
    """The registers in which a buffer's address arrived, if they still hold it."""
    if not isinstance(name, str) or name not in asm.arguments:
        raise misuse(f"There is no buffer {shown(name)}. Choose from: {', '.join(asm.arguments)}.")
    if asm.arguments[name][0] not in asm.pool.held():
        raise misuse(
            f"The address of {name} has left its registers. Use the pointer that has it; or save "
            f"it first, with push(asm, asm.arguments[{name!r}]), and give point that as `address`."
        )
    return asm.arguments[name]


def restore(asm: Asm, pointer: Pointer, address: Sequence[Byte]) -> None:
    """Load a released pointer again, so that its cells can be used again."""
    pointer.registers = point(asm, pointer.letter, pointer.name, address).registers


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
    _vacate(asm, [mark.letter for mark in marks])
    for mark in marks:
        mark.pointer.letter, mark.pointer.at = mark.letter, mark.at
        restore(asm, mark.pointer, mark.address)


def _vacate(asm: Asm, letters: Iterable[str]) -> None:
    """Move any number out of these pointers' registers. A pointer that is in use stays."""
    wanted = [number for letter in letters for number in _numbers(letter)]
    reserved = [asm.pool.claim(n, "pointer") for n in wanted if asm.pool.is_free(n)]
    for occupant in [held for held in map(asm.pool.holder, wanted) if held not in reserved]:
        if not occupant.is_pointer:
            reserved += load(asm, occupant.name, [occupant])
            asm.pool.exchange(occupant, reserved[-1])
    asm.release(*reserved)


def _numbers(letter: str) -> tuple[int, int]:
    if not isinstance(letter, str) or letter not in POINTERS:
        raise misuse(f"There is no pointer {shown(letter)}. Choose from: {', '.join(POINTERS)}.")
    return POINTERS[letter], POINTERS[letter] + 1


def _claim(asm: Asm, letter: str, name: str) -> Pointer:
    registers = [asm.pool.claim(number, letter) for number in _numbers(letter)]
    for register in registers:
        register.is_pointer = True
    return Pointer(letter, registers, name)


def seek(asm: Asm, cells: Cell | Sequence[Cell]) -> None:
    """Move a pointer to a cell, or to the first of several, unless it reaches them all already.

    X reaches them if it stands at the first. May change C.
    """
    if isinstance(cells, Cell):
        first = last = cells
    else:
        first, last = buffer_of("What seek is given", cells)[0], cells[-1]
    pointer = first.pointer
    if not (pointer.reaches(first.offset) and pointer.reaches(last.offset)):
        move_to(asm, first)


def move_to(asm: Asm, cell: Cell) -> None:
    """Move the cell's pointer to it, even if it is in reach already. May change C."""
    pointer = cell.pointer
    if cell.offset != pointer.at:
        _move(asm, pointer, cell.offset - pointer.at)
        pointer.at = cell.offset


def _move(asm: Asm, pointer: Pointer, distance: int) -> None:
    low, high = live_registers(asm, pointer)
    if abs(distance) <= MAX_DISPLACEMENT:  # adiw and sbiw have the same six bits as ldd.
        (asm.adiw if distance >= 0 else asm.sbiw)(low, abs(distance))
    else:
        asm.subi(low, -distance & 0xFF)
        asm.sbci(high, -distance >> 8 & 0xFF)


def is_live(asm: Asm, pointer: Pointer) -> bool:
    """Whether a pointer still has its registers."""
    low = pointer.registers[0]
    return not asm.pool.is_free(low.number) and asm.pool.holder(low.number) is low


def live_registers(asm: Asm, pointer: Pointer) -> list[Reg]:
    """A pointer's registers, unless they were released."""
    if not is_live(asm, pointer):
        raise misuse(
            f"{pointer.letter} was released, and no longer points at {pointer.name}. Use those "
            "cells earlier, or point at them again from a pushed address and use the new cells."
        )
    return pointer.registers


def _address(asm: Asm, cell: Cell, advance: bool) -> tuple[str, str]:
    """The suffix of the mnemonic and the operand that reach `cell`."""
    if not isinstance(cell, Cell):
        raise misuse(f"This needs a cell, not {shown(cell)}; take one from point(...).cells(n).")
    pointer = cell.pointer
    live_registers(asm, pointer)
    if not pointer.reaches(cell.offset) or (advance and cell.offset != pointer.at):
        raise misuse(
            f"{pointer.letter} stands at {pointer.name}[{pointer.at}], and cannot reach "
            f"{cell.name} (Y and Z reach {MAX_DISPLACEMENT} bytes ahead, X none); "
            "call seek(asm, cells) first, outside any carry chain."
        )
    if advance or pointer.letter == "X":
        pointer.at += 1
        return " ", f"{pointer.letter}+"
    return "d", f"{pointer.letter}+{cell.offset - pointer.at}"


def load_byte(asm: Asm, register: Reg, source: Byte) -> None:
    """register := source, by one `ld`, `ldd`, `pop` or `mov`. Keeps C."""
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
    """One `st` or `std`. With `advance`, Y or Z moves past the cell, as X always does. Keeps C."""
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
    """Copy a number into new registers, which the listing calls `name`. Keeps C."""
    registers = asm.take(name, len(bytes_of(name, sources)))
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


def store(asm: Asm, cells: Sequence[Cell], registers: Sequence[Byte], keep: bool = False) -> None:
    """Write a number out and, unless it is to be kept, release its registers. Keeps C.

    A byte that is in its cell already is left there. Any other that is in memory passes through r0.
    """
    if len(bytes_of("The place to store", cells)) != len(bytes_of("The number", registers)):
        raise misuse(
            f"Cannot store {len(registers)} bytes in {len(cells)} cells; slice them to one length."
        )
    for cell, byte in zip(cells, registers, strict=True):
        if byte != cell or not isinstance(cell, Cell):
            store_byte(asm, cell, in_register(asm, byte))
    if not keep:
        release(asm, registers)


def push(asm: Asm, registers: Sequence[Reg], keep: bool = False) -> list[Pushed]:
    """Put a number on the stack and, unless it is to be kept, release its registers. Keeps C.

    Each byte that is returned can be read once, which pops it. The low byte is on top.
    """
    pushed = [Pushed(each.name) for each in registers_of(asm, "What is pushed", registers)]
    for register, byte in zip(reversed(registers), reversed(pushed), strict=True):
        asm.push(register)
        asm.stack[byte] = (
            f"{generator_line()}: The kernel ends with data on the stack: {byte.name}, which is "
            "pushed here. Pop it, as load does, or do not push it."
        )
    if not keep:
        release(asm, registers)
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
    if item not in asm.stack:
        raise misuse(f"{name} has left the stack already; keep it in registers to use it twice.")
    if (top := next(reversed(asm.stack))) is not item:
        raise misuse(
            f"{name} is not on top of the stack, but under {shown(top)}; pop bytes and close "
            "frames in the reverse order of pushing and opening them."
        )
    del asm.stack[item]


def open_frame(asm: Asm, letter: str, n_bytes: int) -> list[Cell]:
    """Reserve a *frame* of cells on the stack, behind a pointer. Changes C and r0.

    The pointer starts one byte below it, so Y or Z reaches its first 63 bytes.
    """
    if not isinstance(n_bytes, int) or not 0 < n_bytes <= _LARGEST_FRAME_BYTES:
        raise misuse(f"A frame has 1 to {_LARGEST_FRAME_BYTES} bytes, not {shown(n_bytes)}.")
    frame = _claim(asm, letter, "frame")
    low, high = frame.registers
    asm.in_(low, SPL)
    asm.in_(high, SPH)
    _move(asm, frame, -n_bytes)
    _set_stack_pointer(asm, frame)
    frame.at = -1  # SP points just below the last byte in use.
    frame.frame_bytes = n_bytes
    asm.stack[frame] = (
        f"{generator_line()}: The kernel ends with data on the stack: the frame that is opened "
        "here. Give it back with close_frame."
    )
    return frame.cells(n_bytes)


def close_frame(asm: Asm, cells: Sequence[Cell]) -> None:
    """Give back a frame, and release its pointer. Changes C and r0."""
    frame = buffer_of("The frame", cells)[0].pointer
    if not frame.frame_bytes:
        raise misuse(f"{frame.name} is no frame; give close_frame what open_frame returned.")
    _unstack(asm, frame, "The frame")
    _move(asm, frame, frame.frame_bytes - 1 - frame.at)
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
