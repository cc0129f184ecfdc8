"""A kernel that is right, but for another size, contract or order of bytes than was asked for."""

from collections.abc import Iterator
from contextlib import suppress

from avrkit.errors import InputError, KernelFault
from avrkit.machine.routine import Call
from avrkit.spec.contracts import Contract, Operation
from avrkit.spec.inputs.general import uniform
from avrkit.spec.named_contracts import contract_sizes, make_contract, number_contracts
from avrkit.verify.check.survey import WORK, survey
from avrkit.verify.check.trials import CALL_CYCLES
from avrkit.verify.target import Verifiable

_EFFORT_OF_A_TEST = 0.02
_MOST_CYCLES = 2_000_000  # Of a call.
_ALWAYS_TRIED = {"mul": range(8, 513, 8), "sqr": range(8, 513, 8)}
_USUAL_SIZES = (64, 96, 128, 160, 192, 224, 256)


def other_contract(routine: Verifiable) -> Iterator[str]:
    """As when `--as` or `--bits` is left out, and has its default."""
    asked, work = routine.contract, WORK
    is_a_model = asked.operation is Operation.MODEL  # Its author chose it, and it has one size.
    for contract in () if is_a_model else _candidates(asked):
        try:
            other = routine.under(contract)
            call = other.call(next(uniform(contract)), max_cycles=_MOST_CYCLES)
        except (InputError, KernelFault) as error:
            work -= _MOST_CYCLES if getattr(error, "reason", "") == "budget" else CALL_CYCLES
        else:
            work -= call.cycles + CALL_CYCLES
            test = call.is_right and survey(other, 0, _EFFORT_OF_A_TEST, _MOST_CYCLES, True)
            if test and not (test.wrong or test.fault):
                yield (
                    f"It is right as `{contract.name}` at {contract.bits} bits, but was checked as "
                    f"`{asked.name}` at {asked.bits}. If you meant the first, give "
                    f"`--as {contract.name} --bits {contract.bits}`."
                )
                return
        if work < 0:
            return


def _candidates(asked: Contract) -> Iterator[Contract]:
    """The nearest first: those that differ only in their name, or only in their size."""
    choices = [
        (name, bits)
        for name in number_contracts()
        for bits in sorted({asked.bits, *_ALWAYS_TRIED.get(name, _USUAL_SIZES)})
        if bits in contract_sizes(name) and (name, bits) != (asked.name, asked.bits)
        if name in _ALWAYS_TRIED or bits <= max(_USUAL_SIZES)  # A larger prime is slow to find.
    ]
    choices.sort(key=lambda each: (each[1] != asked.bits, each[0] != asked.name))
    for name, bits in choices:
        with suppress(InputError):  # At some sizes there is no default modulus.
            yield make_contract(name, bits)


def byte_order(call: Call, max_cycles: int) -> Iterator[str]:
    """Tried on two sets of operands, since one byte or an extreme value may match by chance."""
    contract = call.routine.contract
    sizes = [operand.n_bytes for operand in contract.operands]
    other = tuple((256**n - 1) * 5 // 7 + n + k for k, n in enumerate(sizes))
    try:
        calls = [call, call.routine.call(other, max_cycles=max_cycles)]
    except KernelFault:
        return
    for reads, writes, what in (
        (False, True, "The result is right, but its bytes are reversed"),
        (True, True, "The result would be right if all the numbers were reversed"),
        (True, False, "The result would be right if the operands' bytes were reversed"),
    ):
        for each in calls:
            operands = tuple(map(_reversed, each.operands, sizes)) if reads else each.operands
            z = _reversed(each.result, contract.result.n_bytes) if writes else each.result
            if contract.refusal(operands) or not contract.accepts(operands, z):
                break
        else:
            yield f"{what}. Numbers are little-endian: byte 0 is the least significant."
            return


def _reversed(value: int, n_bytes: int) -> int:
    return int.from_bytes(value.to_bytes(n_bytes, "little"), "big")
