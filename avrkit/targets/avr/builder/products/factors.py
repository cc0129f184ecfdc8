"""`Factor`: an operand of four words, whose pointer is given up when registers are short."""

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.memory import Cell, is_live, restore, seek, split, store
from avrkit.targets.avr.chips import POINTERS


class Factor:
    """Its address is stored once. Loading that again costs what it would to spill one byte."""

    def __init__(self, asm: Asm, cells: list[Cell], address: list[Cell]) -> None:
        self._asm, self.cells, self._address = asm, cells, address
        self._pointer = cells[0].pointer
        seek(asm, cells[0])
        store(asm, address, self._pointer.registers, keep=True)
        self._at = self._pointer.at

    def word(self, i: int) -> list[Cell]:
        """Word i, in reach: behind Z if that is to be had, for X takes no displacement."""
        asm, pointer = self._asm, self._pointer
        cells = split(self.cells, len(self.cells) // 4)[i]
        if not is_live(asm, pointer):
            z = POINTERS["Z"]
            is_taken = not asm.pool.is_free(z) and asm.pool.holder(z).is_pointer
            pointer.letter, pointer.at = "X" if is_taken else "Z", self._at
            restore(asm, pointer, self._address)
        seek(asm, cells[0])
        return cells

    def close(self) -> None:
        """Free the pointer's registers, if it has any."""
        if is_live(self._asm, self._pointer):
            self._asm.release(*self._pointer.registers)


def make_room(asm: Asm, room: int, *factors: Factor) -> None:
    """Close factors in turn, until `room` registers are free."""
    for factor in factors:
        if asm.pool.free_registers < room:
            factor.close()
