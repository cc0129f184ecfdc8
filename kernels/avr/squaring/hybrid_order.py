"""Squaring in the order of the hybrid method: columns of d-byte words, and rows within a word."""

from collections.abc import Sequence

from avrkit.builder import Asm, store
from avrkit.targets.avr.builder.memory import Cell
from avrkit.targets.avr.builder.operand_cache import Pair
from avrkit.targets.avr.builder.products.accumulator import Accumulator


def word_columns(n: int, d: int) -> list[list[Pair]]:
    """The products a[i] * a[j] with i <= j, for each column of words."""
    words = [range(start, min(start + d, n)) for start in range(0, n, d)]
    columns: list[list[Pair]] = [[] for _ in range(2 * len(words) - 1)]
    for low, rows in enumerate(words):
        for high in range(low, len(words)):
            columns[low + high] += [(i, j) for i in rows for j in words[high] if i <= j]
    return columns


def store_word(
    asm: Asm, z: Sequence[Cell], total: Accumulator, column: int, d: int, is_last: bool
) -> None:
    """Store the d bytes that a column of words has finished. The last finishes all that remain."""
    for cell in z[column * d :] if is_last else z[column * d : (column + 1) * d]:
        store(asm, [cell], [total.pop(cell.offset)])
