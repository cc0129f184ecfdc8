"""The contract as a statement about polynomials, and the check that ends a proof."""

from collections.abc import Callable
from typing import Any

from avrkit.spec.contracts import Contract, Operation
from avrkit.verify.proof.core.checker import Argument, bounds, not_multiples
from avrkit.verify.proof.core.execution import Execution
from avrkit.verify.proof.core.facts import Facts, Stuck
from avrkit.verify.proof.core.polynomial import Monomial, Poly, number

FORMULAS: dict[Operation, Callable[[Poly, Poly], Poly]] = {
    Operation.MULTIPLY: lambda a, b: a * b,
    Operation.SQUARE: lambda a, _: a * a,
    Operation.ADD: lambda a, b: a + b,
    Operation.SUBTRACT: lambda a, b: a - b,
    Operation.REDUCE: lambda a, _: a,
}


class Theorem:
    """What must hold of an execution that has returned: that `modulus` divides `error`."""

    def __init__(self, contract: Contract, execution: Execution[Any], facts: Facts) -> None:
        self._contract, self._facts = contract, facts
        # z is made of limbs, so it is below 256^n whatever they are.
        self.result = number(execution.read_buffer(contract.result.name), execution.base)
        operands = [number(operand, execution.base) for operand in execution.operands]
        wanted = FORMULAS[contract.operation](operands[0] * contract.factor, operands[-1])
        self.error = self.result * (1 << contract.shift) - wanted
        self.modulus = contract.modulus or 256**contract.result.n_bytes
        # Numbers in [0, 256^n) that are congruent modulo 256^n are equal.
        low, high = wanted.span(facts.spans)
        if not contract.modulus and (contract.shift or low < 0 or high >= self.modulus):
            raise Stuck("The contract's result does not always fit z.")
        if contract.shift and self.modulus % 2 == 0:
            raise Stuck("The contract divides by 2, but its modulus is even.")

    def unexplained(self, argument: Argument) -> list[Monomial]:
        """The terms of the error that an argument leaves. If none, the congruence holds."""
        return not_multiples(self._facts, self.error, self.modulus, argument)

    def check_range(self, argument: Argument) -> None:
        highest = bounds(self._facts, self.result, argument)[1]
        if self._contract.reduced_result and highest >= self.modulus:
            raise Stuck("It remains to show that z is below the modulus.")
