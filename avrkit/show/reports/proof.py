"""`Proof`: what the prover found out about a kernel."""

from numbers import Real

from avrkit.errors import InputError
from avrkit.machine.routine import Routine
from avrkit.show.reports.display import Displayed
from avrkit.spec.contracts import Contract
from avrkit.spec.inputs.general import Operands
from avrkit.verify.check.proving import Tried, is_provable
from avrkit.verify.check.verdicts import Findings, examine
from avrkit.verify.proof.lemmas import Lemma

_REFUTING = ("result", "memory", "convention", "unset", "cycles")
_ONE_PATH = "The prover follows only one path, with addresses that are the same for all operands."
_PATHS_DIFFER = (
    f"Its path depends on where the buffers or the stack lie, or on earlier calls. {_ONE_PATH}"
)
_LEMMAS = {
    Lemma.NO_CARRY: ("dropped carries", "shown to be zero, or to cancel"),
    Lemma.CARRY_IS_BIT: ("matching carries", "shown to equal an earlier sign or carry"),
    Lemma.ZERO_BYTE: ("dropped bytes", "shown to be zero"),
    Lemma.RANGE: ("sums of carries", "shown to take only two values"),
}


class Proof(Displayed):
    """What `kernel.prove()` returns. It is true only if the kernel was proved."""

    def __init__(self, title: str, contract: Contract, findings: Findings) -> None:
        self._title, self._contract = title, contract
        self._tried = findings.proof if findings.proof and findings.is_proved else Tried("")
        self._operands: Operands | None = None
        self._failure = self._obligation = None
        problems = findings.problems
        if topic := next((topic for topic in _REFUTING if problems[topic]), None):
            self._operands, self._failure = (
                findings.operands[topic],
                " ".join(problems[topic] or ()),
            )
        elif not is_provable(contract):
            self._obligation = (
                "The prover knows sums, differences and products, exact or modular, "
                f"but not {contract.equation}. Test this kernel with `check`."
            )
        elif leaks := problems["constant_time"]:
            self._obligation = f"{' '.join(leaks)} {_ONE_PATH}"
        elif not findings.is_proved:
            self._obligation = findings.proof.obligation if findings.proof else _PATHS_DIFFER

    @property
    def status(self) -> str:
        """One of "proved", "refuted" and "unknown"."""
        return "refuted" if self._failure else "unknown" if self._obligation else "proved"

    @property
    def operands(self) -> tuple[int, ...] | None:
        """If refuted, operands on which the kernel failed on simavr."""
        return self._operands

    @property
    def obligation(self) -> str | None:
        """If unknown, what remains to be shown."""
        return self._obligation

    def __bool__(self) -> bool:
        return self.status == "proved"

    def __repr__(self) -> str:
        return f"<Proof of {self._title}: {self.status}>"

    def _data(self) -> dict[str, object]:
        """For JSON. Operands are text, which no reader rounds."""
        tried = self._tried
        return {
            "kernel": self._title,
            "status": self.status,
            "statement": self._statement,
            "operands": self.operands and [hex(operand) for operand in self.operands],
            "failure": self._failure,
            "obligation": self.obligation,
            "instructions": tried.instructions,
            "equations": tried.equations,
            "lemmas": {lemma.name.lower(): tried.lemmas[lemma] for lemma in Lemma if self},
        }

    @property
    def _statement(self) -> str:
        contract = self._contract
        limit = "p" if contract.reduced_result else f"2^{8 * contract.result.n_bytes}"
        return contract.equation + (f", and z < {limit}" if contract.modulus else "")

    def _facts(self) -> tuple[str, dict[str, str]]:
        facts = {"statement": self._statement}
        if self.operands is not None:
            for operand, value in zip(self._contract.operands, self.operands, strict=True):
                facts[operand.name] = hex(value)
            facts["on simavr"] = str(self._failure)
        elif self.obligation is not None:
            facts["obligation"] = self.obligation
        else:
            facts |= self._how_proved()
        return f"{self._title}: {self.status}", facts

    def _how_proved(self) -> dict[str, str]:
        contract, tried = self._contract, self._tried
        bits = sum(8 * operand.n_bytes for operand in contract.operands)
        lemmas = {
            name: f"{tried.lemmas[lemma]:,} {words}"
            for lemma, (name, words) in _LEMMAS.items()
            if tried.lemmas[lemma]
        }
        ending = "p" if contract.modulus else f"2^{8 * contract.result.n_bytes}, and both fit z"
        return {
            "for": f"all 2^{bits} inputs, at any addresses, whatever else the chip holds",
            "code": f"{tried.instructions:,} instructions, as {tried.equations:,} equations",
            **lemmas,
            "conclusion": f"the two sides are the same polynomial modulo {ending}",
            "also": "one path for all operands, no stray access, safe under interrupts, and "
            "the caller's registers restored",
        }


def prove_routine(title: str, routine: Routine, seconds: float) -> Proof:
    if isinstance(seconds, bool) or not isinstance(seconds, Real) or not seconds > 0:
        raise InputError(f"seconds must be a number above 0, such as 120, not {seconds!r}.")
    return Proof(title, routine.contract, examine(routine, seconds=seconds))
