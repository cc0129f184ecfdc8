"""Looking for operands on which a routine really fails, by running it on simavr."""

from collections.abc import Iterator
from itertools import zip_longest

from avrkit.arith import inputs
from avrkit.arith.contracts import Contract
from avrkit.arith.inputs import Operands
from avrkit.arith.part_inputs import part_targeted
from avrkit.arith.vectors import hard_vectors
from avrkit.errors import KernelFault
from avrkit.isa.abi import CALLEE_SAVED, ZERO_REGISTER
from avrkit.machine.routine import Routine


def candidates(contract: Contract) -> Iterator[Operands]:
    """The hard vectors, and then each kind of test input in turn, without end."""
    yield from (vector.operands for vector in hard_vectors() if vector.suits(contract))
    kinds = (inputs.uniform, inputs.carry_heavy, inputs.result_targeted, part_targeted)
    for together in zip_longest(*(kind(contract) for kind in kinds)):
        yield from filter(None, together)


def failure(routine: Routine, operands: Operands) -> str | None:
    """How the routine breaks its contract on these operands, if it does."""
    try:
        call = routine.call(operands)
    except KernelFault as fault:
        return str(fault)
    if not routine.contract.accepts(operands, call.result):
        wanted = routine.contract.expected(operands)
        relation = "congruent to " if routine.contract.modulus else ""
        return f"z is {call.result:#x}, but should be {relation}{wanted:#x}."
    for register in (ZERO_REGISTER, *CALLEE_SAVED):
        if call.outcome.state.data[register] != call.start.data[register]:
            return f"z is right, but r{register} is not restored for the caller."
    return None
