"""`Attempt`: one try at the proof of a path, in which the search guides the core."""

from collections.abc import Sequence

from avrkit.spec.inputs.general import Operands
from avrkit.verify.proof.branches import Branches
from avrkit.verify.proof.budget import Budget, OutOfBudget
from avrkit.verify.proof.core.checker import Argument
from avrkit.verify.proof.core.facts import Stuck
from avrkit.verify.proof.core.paths import Path
from avrkit.verify.proof.core.theorem import Theorem
from avrkit.verify.proof.hints import Hints
from avrkit.verify.proof.lemmas import Lemmas
from avrkit.verify.proof.samples import Samples
from avrkit.verify.proof.search import Search
from avrkit.verify.target import Verifiable

_PLACES_SHOWN = 6


class Attempt:
    """The operands and the hints only suggest lemmas."""

    def __init__(
        self,
        routine: Verifiable,
        operands: Sequence[Operands],
        hints: Hints,
        budget: Budget,
        interrupts: bool | None = None,
        path: Path | None = None,
        branches: Branches | None = None,
    ) -> None:
        """Without `branches`, every run must take the same path."""
        self._routine, self._path = routine, path or Path()
        self.doubts_result = False  # Whether it ran to the end, and could not show z to be right.
        self.facts = self._path.facts
        self.execution = routine.execution(self.facts, interrupts)
        samples = self.samples(operands)
        self._search = Search(self.facts, samples, budget)
        given = self._path, samples, self._search, hints, branches or Branches()
        self.lemmas = Lemmas(*given, self.execution.addresses, self.execution.base)

    def samples(self, operands: Sequence[Operands]) -> Samples:
        base = self.execution.base
        given = {
            variable: [sample[which] // base**place % base for sample in operands]
            for which, operand in enumerate(self.execution.operands)
            for place, limb in enumerate(operand)
            for variable in limb.variables
        }
        return Samples(self.facts, given)

    def obligation(self) -> str | None:
        """Runs the proof. Returns what remains to be shown, or None if nothing does."""
        try:
            self.execution.run(self.lemmas, self._path)
            self._conclude()
        except Stuck as stuck:
            return str(stuck)
        except OutOfBudget:
            line = self._routine.program.line(self.execution.pc)
            return f"Time ran out at {line}. Allow more seconds, or prove a smaller size."
        except RecursionError:
            line = self._routine.program.line(self.execution.pc)
            return f"A flag read at {line} depends on too long a chain of earlier flags."
        return None

    def _conclude(self) -> None:
        contract, search = self._routine.contract, self._search
        theorem = Theorem(contract, self.execution, self.facts)
        argument = search.congruence(theorem.error, theorem.modulus)
        self.doubts_result = True
        if terms := theorem.unexplained(argument):
            raise Stuck(self._describe({variable for term in terms for variable in term}))
        below: Argument | None = None
        if contract.reduced_result:
            below = search.bound(theorem.result, (0, theorem.modulus - 1))
        theorem.check_range(below or ())
        self.doubts_result = False
        self.execution.check_convention()

    def _describe(self, variables: set[int]) -> str:
        """The obligation, given the variables that the error still depends on."""
        program, origins = self._routine.program, self.lemmas.origins
        carries = variables & self.lemmas.open
        pcs = dict.fromkeys(origins[v] for v in sorted(carries or variables) if v in origins)
        places = list(map(program.cite, pcs))
        listed = "; ".join(places[:_PLACES_SHOWN])
        if len(places) > _PLACES_SHOWN:
            listed += f"; and {len(places) - _PLACES_SHOWN} more"
        if carries:
            return f"It remains to show that these dropped carries are zero, or cancel: {listed}."
        if places:
            return f"It remains to show that the error from these instructions is zero: {listed}."
        return "It remains to show that z depends on the operands alone, and as the contract says."
