"""A kernel that is right, but for another size, contract, shift, range or order of bytes."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

from avrkit.errors import InputError, KernelFault
from avrkit.machine.routine import Call
from avrkit.spec.contracts import Contract, Operation
from avrkit.spec.fields import MOST_SHIFT
from avrkit.spec.inputs.general import uniform
from avrkit.spec.named_contracts import (
    contract_sizes,
    make_contract,
    number_contracts,
    takes_any_field,
)
from avrkit.verify.check.survey import WORK, survey
from avrkit.verify.check.trials import CALL_CYCLES, hard_operands
from avrkit.verify.target import Verifiable

_EFFORT_OF_A_TEST = 0.02
_MOST_CYCLES = 2_000_000  # Of a call.
_ALWAYS_TRIED = {"mul": range(8, 513, 8), "sqr": range(8, 513, 8)}
_LARGEST_XOR = 1024  # What Python makes of 2^224 - 2^96 + 1, and the like, is below this.
_USUAL_SIZES = (64, 96, 128, 160, 192, 224, 256)


def other_contract(routine: Verifiable) -> Iterator[str]:
    """As when `--as` or `--bits` is left out, and has its default."""
    asked, work = routine.contract, WORK
    if hints := [*_in_the_same_field(routine)]:
        yield from hints
        return
    is_a_model = asked.operation is Operation.MODEL  # Its author chose it, and it has one size.
    for contract in () if is_a_model else _candidates(asked):
        try:
            other = routine.under(contract)
            call = other.call(next(uniform(contract)), max_cycles=_MOST_CYCLES)
        except (InputError, KernelFault) as error:
            work -= _MOST_CYCLES if getattr(error, "reason", "") == "budget" else CALL_CYCLES
        else:
            work -= call.cycles + CALL_CYCLES
            if call.is_right and _passes(other):
                yield (
                    f"It is right as `{contract.name}` at {contract.bits} bits, but was checked as "
                    f"`{asked.name}` at {asked.bits}. If you meant the first, give "
                    f"`--as {contract.name} --bits {contract.bits}`."
                )
                return
        if work < 0:
            return


def _passes(routine: Verifiable) -> bool:
    test = survey(routine, 0, _EFFORT_OF_A_TEST, _MOST_CYCLES, True)
    return not (test.wrong or test.fault)


def _in_the_same_field(routine: Verifiable) -> Iterator[str]:
    """A `field_*` kernel that is right for another shift, or only for operands below p."""
    asked = routine.contract
    if not (takes_any_field(asked.name) and asked.field):
        return
    p, shift = asked.field.modulus, _shift_of(routine)
    if shift is not None:
        meant = make_contract(asked.name, asked.bits, modulus=p, shift=shift)
        is_whole = shift != asked.shift and _passes(routine.under(meant))
        # A dropped carry may be rare below p, so this claim needs as long a test as a check's.
        is_partial = not is_whole and _is_right_below(routine.under(meant), p)
        if shift != asked.shift and (is_whole or is_partial):
            yield (
                f"It is right for a shift of {shift}, which gives the product over 2^{shift}, "
                f"but was checked with a shift of {asked.shift}. If you meant the first, give "
                f"`--set shift={shift}`."
            )
        if is_partial:
            yield (
                "It was right whenever the operands were below p. But the contract allows any "
                f"below 2^{asked.bits}, since a result may be p or more, and is the next "
                "operation's operand. A second correction may be needed."
            )
    elif p < _LARGEST_XOR and asked.bits >= min(_USUAL_SIZES):
        yield (
            f"The modulus is only {p}. In Python, ^ is exclusive or: write a power with **, or "
            'give the modulus as text, such as "2^224 - 2^96 + 1".'
        )


def _shift_of(routine: Verifiable) -> int | None:
    """The shift that explains a few results on operands below p, the one asked for first."""
    asked = routine.contract
    p = asked.modulus
    assert p
    try:
        operands = (tuple(x % p for x in each) for each in islice(uniform(asked), 4))
        calls = [routine.call(each, max_cycles=_MOST_CYCLES) for each in operands]
    except (InputError, KernelFault):
        return None
    is_product = asked.operation in (Operation.MULTIPLY, Operation.SQUARE)
    for shift in (asked.shift, *range(MOST_SHIFT + 1 if is_product else 0)):
        if all(((c.result << shift) - asked.unreduced(c.operands)) % p == 0 for c in calls):
            return shift
    return None


def _is_right_below(routine: Verifiable, p: int) -> bool:
    work = WORK
    for operands in chain.from_iterable(hard_operands(routine.contract, 0)):
        try:
            call = routine.call(tuple(x % p for x in operands), max_cycles=_MOST_CYCLES)
        except KernelFault:
            return False
        work -= call.cycles + CALL_CYCLES
        if work < 0 or not call.is_right:
            break
    return call.is_right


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
            field = asked.field if takes_any_field(name) and takes_any_field(asked.name) else None
            yield make_contract(name, bits, **(field.parameters if field else {}))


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
