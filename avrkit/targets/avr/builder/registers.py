"""The pool from which a generator takes its registers. It never spills one to make room."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from avrkit.errors import BuildError
from avrkit.targets.avr.builder.misuse import misuse, shown


@dataclass(eq=False)
class Reg:
    """The right to use one register, until it is released. The name is for readers."""

    number: int
    name: str
    is_pointer: bool = False  # If so, it is half of X, Y or Z, and cannot be moved.

    def __str__(self) -> str:
        return f"r{self.number}"


R0, R1 = Reg(0, "r0"), Reg(1, "r1")  # Every `mul` overwrites them, so the pool never lends them.

# The order in which they are taken: first those that a function need not save with push and pop.
_ORDER = (*range(18, 28), 30, 31, *range(2, 18), 28, 29)


class Pool:
    def __init__(self) -> None:
        self._holders: dict[int, Reg] = {0: R0, 1: R1}
        self.ever_taken: set[int] = set()

    def is_free(self, number: int) -> bool:
        return number not in self._holders

    @property
    def free_registers(self) -> int:
        return 32 - len(self._holders)

    @property
    def free_pairs(self) -> int:
        return sum(self.is_free(n) and self.is_free(n ^ 1) for n in _ORDER) // 2

    def take(self, name: str, count: int, upper: bool = False) -> list[Reg]:
        """`count` registers, named name[0] and so on; with `upper`, from r16-r31.

        `movw` copies an *aligned pair*: an even register and the next. So they come in such pairs
        where possible, and an odd one out is a register whose partner is taken already.
        """
        if not isinstance(count, int) or count < 0:
            raise misuse(f"{name} cannot have {shown(count)} registers; give a name, then a count.")
        free = [n for n in _ORDER if self.is_free(n) and (n >= 16 or not upper)]
        if len(free) < count:
            raise self._shortage(f"{name} needs {count} of r{16 if upper else 2}-r31", len(free))
        paired = [n for n in free if self.is_free(n ^ 1)]
        in_pairs = paired[: count - count % 2]
        others = [n for n in free if n not in paired] + paired[len(in_pairs) :]
        numbers = (in_pairs + others)[:count]
        return [
            self.claim(number, f"{name}[{i}]" if count > 1 else name)
            for i, number in enumerate(numbers)
        ]

    def take_pair(self, name: str) -> list[Reg]:
        """An even register and the next, as `movw` needs."""
        if not self.free_pairs:
            raise self._shortage(f"{name} needs an aligned pair", 0)
        return self.take(name, 2)

    def claim(self, number: int, name: str) -> Reg:
        """One particular register."""
        if not self.is_free(number):
            holder = self._holders[number].name
            raise misuse(f"{name} needs r{number}, which holds {holder}; release that first.")
        self._holders[number] = Reg(number, name)
        self.ever_taken.add(number)
        return self._holders[number]

    def release(self, registers: Iterable[Reg]) -> None:
        for register in registers:
            self.check(register)
            if register.number < 2:
                raise misuse(f"{register} belongs to `mul`; do not release it.")
            del self._holders[register.number]

    def holder(self, number: int) -> Reg:
        return self._holders[number]

    def exchange(self, one: Reg, other: Reg) -> None:
        """Swap the numbers of two registers. Emits nothing: the caller moves the values."""
        one.number, other.number = other.number, one.number
        self._holders |= {one.number: one, other.number: other}

    def held(self) -> list[Reg]:
        """All that are taken, in order."""
        return [register for number, register in sorted(self._holders.items()) if number > 1]

    def check(self, register: Reg) -> None:
        if not isinstance(register, Reg):
            raise misuse(
                f"This needs a register, not {shown(register)}; get one from asm.take or load, "
                "and unpack a list of them with *."
            )
        if self._holders.get(register.number) is not register:
            raise misuse(
                f"{register.name} ({register}) is used after its release; release it later. "
                "store and push also release, unless given keep=True."
            )

    def _shortage(self, need: str, free: int) -> BuildError:
        return misuse(
            f"{need}, but {free} are free. Release, store or push some of: {listed(self.held())}."
        )


def listed(registers: Iterable[Reg]) -> str:
    return ", ".join(f"{register}={register.name}" for register in registers)


def named(name: str, number: Sequence[Reg], start: int = 0) -> list[Reg]:
    """The same registers, which the listing from now on calls `name[start]` and so on."""
    for i, register in enumerate(number, start):
        register.name = f"{name}[{i}]"
    return list(number)
