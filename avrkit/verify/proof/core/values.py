"""`Value`: what a register, a flag or a cell of memory holds."""

from collections.abc import Callable
from functools import cached_property

from avrkit.verify.proof.core.polynomial import Poly

ZERO, ONE = Poly(), Poly.of(1)


class Later:
    """A value that is worked out only if something reads it, as few flags are."""

    def __init__(self, work: Callable[[], Poly]) -> None:
        self._work = work

    @cached_property
    def value(self) -> Poly:
        return self._work()


Value = Poly | Later
Flags = dict[str, Value]


class SavedFlags(Later):
    """The status register as a limb. Writing it back restores each flag as it was."""

    def __init__(self, flags: Flags, work: Callable[[], Poly]) -> None:
        super().__init__(work)
        self.flags = flags


def now(value: Value) -> Poly:
    return value.value if isinstance(value, Later) else value
