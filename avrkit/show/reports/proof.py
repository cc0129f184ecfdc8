"""How a `Proof` looks."""

from avrkit.show.reports.display import Facts, show_as_facts
from avrkit.verify.proof.lemmas import Lemma
from avrkit.verify.proof.proof import Proof

_LEMMAS = {
    Lemma.NO_CARRY: ("dropped carries", "shown to be zero, or to cancel"),
    Lemma.CARRY_IS_BIT: ("matching carries", "shown to equal an earlier sign or carry"),
    Lemma.ZERO_BYTE: ("dropped bytes", "shown to be zero"),
    Lemma.RANGE: ("sums of carries", "shown to take only two values"),
    Lemma.ONE_WAY: ("one-way branches", "shown never to take their other arm"),
}


def data(proof: Proof) -> dict[str, object]:
    """Operands are text, which no reader of JSON rounds."""
    return {
        "kernel": proof.title,
        "status": proof.status,
        "statement": _statement(proof),
        "constant_time": proof.is_constant_time,
        "branches": proof.branches,
        "paths": proof.paths,
        "operands": proof.operands and [hex(operand) for operand in proof.operands],
        "failure": proof.failure,
        "obligation": proof.obligation,
        "instructions": proof.instructions,
        "equations": proof.equations,
        "lemmas": {lemma.name.lower(): proof.lemmas[lemma] for lemma in Lemma if proof},
    }


def _statement(proof: Proof) -> str:
    contract = proof.contract
    limit = "p" if contract.reduced_result else f"2^{8 * contract.result.n_bytes}"
    result = contract.equation + (f", and z < {limit}" if contract.modulus else "")
    return result + (", in variable time" if proof.branches else "")


def _facts(proof: Proof) -> Facts:
    facts = {"statement": _statement(proof)}
    if proof.operands is not None:
        for operand, value in zip(proof.contract.operands, proof.operands, strict=True):
            facts[operand.name] = hex(value)
        facts[f"on {proof.simulator}"] = str(proof.failure)
    elif proof.obligation is not None:
        facts["obligation"] = proof.obligation
    else:
        facts |= _how_proved(proof)
    return f"{proof.title}: {proof.status}", facts


def _how_proved(proof: Proof) -> dict[str, str]:
    contract = proof.contract
    bits = sum(8 * operand.n_bytes for operand in contract.operands)
    lemmas = {
        name: f"{proof.lemmas[lemma]:,} {words}"
        for lemma, (name, words) in _LEMMAS.items()
        if proof.lemmas[lemma]
    }
    ending = "p" if contract.modulus else f"2^{8 * contract.result.n_bytes}, and both fit z"
    also = [] if proof.branches else ["one path for all operands"]
    also += ["no stray access", "safe under interrupts"]
    also += ["the caller's registers restored"] if proof.follows_c else []
    facts = {
        "for": f"all 2^{bits} inputs, at any addresses, whatever else the chip holds",
        "code": f"{proof.instructions:,} instructions, as {proof.equations:,} equations",
        **lemmas,
        "conclusion": f"the two sides are the same polynomial modulo {ending}",
        "also": f"{', '.join(also[:-1])}, and {also[-1]}",
    }
    if proof.branches:
        how = f"on {proof.paths} separate paths" if proof.paths > 1 else "joined where they meet"
        facts["branches"] = (
            f"{proof.branches:,} that may go either way, with both arms proved, {how}"
        )
        facts["not claimed"] = "constant time: the path may reveal something of the operands"
    return facts


show_as_facts(Proof, _facts)
