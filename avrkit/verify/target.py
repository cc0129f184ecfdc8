"""`Verifiable`: what the check and the prover ask of a target, beyond running a routine."""

from abc import abstractmethod
from typing import Any

from avrkit.machine.routine import Call, Routine
from avrkit.verify.check.trials import Trial
from avrkit.verify.proof.core.execution import Execution
from avrkit.verify.proof.core.facts import Facts


class Verifiable(Routine):
    @abstractmethod
    def convention_breaches(self, call: Call) -> list[str]:
        """How one of its calls breaks the calling convention or is unsafe under interrupts."""

    @abstractmethod
    def likely_causes(self, failing: Trial, is_endless: bool = False) -> list[str]:
        """The classic mistakes that explain a failure, a sentence each."""

    def other_convention(self) -> list[str]:
        """If it plainly expects its arguments elsewhere, sentences that say where."""
        return []

    @abstractmethod
    def execution(self, facts: Facts, interrupts: bool | None) -> Execution[Any]:
        """Its code, about to run on variables. Whether `interrupts` are enabled may be one too.

        A target with no semantics for the prover raises `Stuck`, and its kernels are only tested.
        """
