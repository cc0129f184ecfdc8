"""`Proof`: what the prover found out about a kernel."""

from numbers import Real

from avrkit.arith.contracts import Contract
from avrkit.errors import InputError
from avrkit.machine.routine import Routine
from avrkit.proof.lemmas import Lemma
from avrkit.proof.prover import Status, Verdict, prove
from avrkit.runs.display import Displayed

_LEMMAS = {
    Lemma.NO_CARRY: ("dropped carries", "shown to be zero, or to cancel"),
    Lemma.CARRY_IS_BIT: ("matching carries", "shown to equal an earlier sign or carry"),
    Lemma.ZERO_BYTE: ("dropped bytes", "shown to be zero"),
    Lemma.RANGE: ("sums of carries", "shown to take only two values"),
}


class Proof(Displayed):
    """What `kernel.prove()` returns. It is true only if the kernel was proved."""

    def __init__(self, title: str, contract: Contract, verdict: Verdict) -> None:
        self._title, self._contract, self._verdict = title, contract, verdict

    @property
    def status(self) -> str:
        """One of "proved", "refuted" and "unknown"."""
        return self._verdict.status.value

    @property
    def operands(self) -> tuple[int, ...] | None:
        """If refuted, operands on which the kernel failed on simavr."""
        return self._verdict.operands

    @property
    def obligation(self) -> str | None:
        """If unknown, what remains to be shown."""
        return self._verdict.obligation

    def __bool__(self) -> bool:
        return self._verdict.status is Status.PROVED

    def __repr__(self) -> str:
        return f"<Proof of {self._title}: {self.status}>"

    def _data(self) -> dict[str, object]:
        """For JSON. Operands are text, which no reader rounds."""
        verdict = self._verdict
        return {
            "kernel": self._title,
            "status": self.status,
            "statement": self._statement,
            "operands": verdict.operands and [hex(operand) for operand in verdict.operands],
            "failure": verdict.failure,
            "obligation": verdict.obligation,
            "instructions": verdict.instructions,
            "equations": verdict.equations,
            "lemmas": {lemma.name.lower(): count for lemma, count in verdict.lemmas.items()},
        }

    @property
    def _statement(self) -> str:
        contract = self._contract
        limit = "p" if contract.reduced_result else f"2^{8 * contract.result.n_bytes}"
        return contract.equation + (f", and z < {limit}" if contract.modulus else "")

    def _facts(self) -> tuple[str, dict[str, str]]:
        verdict, facts = self._verdict, {"statement": self._statement}
        if verdict.operands is not None:
            for operand, value in zip(self._contract.operands, verdict.operands, strict=True):
                facts[operand.name] = hex(value)
            facts["on simavr"] = str(verdict.failure)
        elif verdict.obligation is not None:
            facts["obligation"] = verdict.obligation
        else:
            facts |= self._how_proved()
        return f"{self._title}: {self.status}", facts

    def _how_proved(self) -> dict[str, str]:
        contract, verdict = self._contract, self._verdict
        bits = sum(8 * operand.n_bytes for operand in contract.operands)
        lemmas = {
            name: f"{verdict.lemmas[lemma]:,} {words}"
            for lemma, (name, words) in _LEMMAS.items()
            if verdict.lemmas[lemma]
        }
        ending = "p" if contract.modulus else f"2^{8 * contract.result.n_bytes}, and both fit z"
        return {
            "for": f"all 2^{bits} inputs, at any addresses, whatever else the chip holds",
            "code": f"{verdict.instructions:,} instructions, as {verdict.equations:,} equations",
            **lemmas,
            "conclusion": f"the two sides are the same polynomial modulo {ending}",
            "also": "one path for all inputs, no stray access, the caller's registers restored",
        }


def prove_routine(title: str, routine: Routine, seconds: float) -> Proof:
    if isinstance(seconds, bool) or not isinstance(seconds, Real) or not seconds > 0:
        raise InputError(f"seconds must be a number above 0, such as 120, not {seconds!r}.")
    return Proof(title, routine.contract, prove(routine, seconds=seconds))
