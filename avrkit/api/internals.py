"""What the package itself needs of a kernel or a run, kept apart from what users see."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from statistics import fmean
from typing import TYPE_CHECKING

from avrkit.analysis.costs.cycles import Breakdown, breakdown
from avrkit.analysis.secrets.leakage import leaks
from avrkit.machine.chip import Chip
from avrkit.machine.routine import Call
from avrkit.machine.taint import follow_secrets
from avrkit.sources.source import Source
from avrkit.spec.contracts import Contract
from avrkit.spec.inputs.general import uniform
from avrkit.targets.chips import DEFAULT_CHIP, target_of
from avrkit.targets.kernel import Kernel
from avrkit.targets.target import Target
from avrkit.verify.target import Verifiable

if TYPE_CHECKING:
    from avrkit.api.kernel import CompiledKernel
    from avrkit.targets.avr.curve_kernel import Part

_VARIABLE_TIME_CALLS = 100
_VARIABLE_TIME_CALLS_ON_A_CURVE = 8  # Fewer, as each call averages over many digits of a scalar.


class HidesInternals:
    """Keeps `internals` out of `dir` and tab completion, since it is not promised to users."""

    def __dir__(self) -> Iterable[str]:
        return (name for name in super().__dir__() if name != "internals")


@dataclass(frozen=True, eq=False)
class KernelInternals:
    """`kernel.internals`: how a kernel was built, and the calls that measure it."""

    name: str  # As users see it. The function's symbol is `entry.name`.
    entry: Kernel  # From the catalogue, or made up to describe a user's kernel.
    source: Source
    routine: Verifiable
    options: Mapping[str, int | str] = field(default_factory=dict)  # Only those that were given.
    parts: Mapping[str, "Part"] = field(default_factory=dict)  # A curve's field kernels, by role.
    warnings: tuple[str, ...] = ()  # About its source.
    built_with: str = ""  # Its --at, --by-value and -D, as a command line has them.
    is_own: bool = False  # Whether a user wrote it, so that it may leak, or not even return.

    def __post_init__(self) -> None:
        self.target.require_fit(self.routine, self.sized_name, self.is_own)

    @property
    def sized_name(self) -> str:
        return f"{self.name} at {self.contract.bits} bits"

    @property
    def target(self) -> Target:
        return target_of(self.chip)

    @property
    def chip(self) -> Chip:
        return self.routine.program.chip

    @property
    def chip_words(self) -> tuple[str, ...]:
        """What a title says of the chip: nothing, if it is the default."""
        return () if self.chip is DEFAULT_CHIP else (self.chip.label,)

    @property
    def contract(self) -> Contract:
        return self.routine.contract

    @property
    def title(self) -> str:
        options = (f"{name}={value}" for name, value in self.options.items())
        return ", ".join((self.name, f"{self.contract.bits} bits", *options, *self.chip_words))

    @cached_property
    def is_constant_time(self) -> bool:
        return not leaks(follow_secrets(self.sample)) if self.is_own else self.entry.constant_time

    @cached_property
    def sample(self) -> Call:
        """A call on fixed random operands, which stands for any call of a constant-time kernel."""
        return self.routine.call(next(uniform(self.contract)))

    @cached_property
    def typical(self) -> list[Call]:
        """The calls whose mean is the kernel's cost. The sample is the first."""
        several = _VARIABLE_TIME_CALLS_ON_A_CURVE if self.entry.is_curve else _VARIABLE_TIME_CALLS
        others = islice(uniform(self.contract), 1, 1 if self.is_constant_time else several)
        return [self.sample, *map(self.routine.call, others)]

    @cached_property
    def cycles(self) -> int:
        """The mean over the typical calls."""
        return round(fmean(call.cycles for call in self.typical))

    @cached_property
    def body(self) -> int:
        """`cycles` less the entry and exit code, which is the same in every call."""
        return self.cycles - self.routine.convention_cycles(self.sample.profile)


@dataclass(frozen=True, eq=False)
class RunInternals:
    """`run.internals`: the kernel that ran, and its call."""

    kernel: "CompiledKernel"
    call: Call

    @property
    def title(self) -> str:
        return self.kernel.internals.title

    @cached_property
    def breakdown(self) -> Breakdown:
        return breakdown(self.call.profile)
