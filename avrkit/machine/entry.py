"""What a kernel may rely on when it is called, and what its caller may vary.

The simulator, the analyses and the prover all start from this. A kernel may rely on the registers
that it is `Passed`, on what its operands and constants hold, and on room below SP. Every other
register, every flag, z and the free stack may hold anything.
"""

from collections.abc import Mapping
from typing import NamedTuple


class Caller(NamedTuple):
    """All that may differ between two calls with the same operands. The defaults are `run`'s."""

    addresses: Mapping[str, int] | None = None  # Of the buffers, by name.
    sp_low: int | None = None  # The low byte of SP, which decides where the stack crosses a page.
    interrupts: bool = True  # Whether they are enabled.
    static_data: bytes | None = None  # As an earlier call left it.
    noise: int = 0  # Seeds all that the kernel may not rely on.


class Passed(NamedTuple):
    """Limb `place` of an argument. That of a buffer's address has no fixed `value`."""

    argument: str
    place: int
    value: int | None
