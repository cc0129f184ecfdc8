"""The calls on which a routine is tried: hard operands, and buffers in awkward places."""

from collections.abc import Iterator, Mapping
from itertools import islice
from random import Random
from typing import NamedTuple

from avrkit.arith import inputs
from avrkit.arith.contracts import Contract
from avrkit.arith.part_inputs import part_targeted
from avrkit.arith.vectors import hard_vectors
from avrkit.isa.chip import RAM_END
from avrkit.machine.routine import Call, Routine

NOISES = 32  # How many ways the registers and RAM that are not set get filled.
CALL_CYCLES = 6000  # Starting a call takes as long as running this many cycles.
_PLACEMENTS = 60
_SLACK = 256


class Trial(NamedTuple):
    operands: inputs.Operands
    noise: int = 0
    addresses: Mapping[str, int] | None = None

    def on(self, routine: Routine, max_cycles: int) -> Call:
        return routine.call(self.operands, self.addresses, self.noise, max_cycles)


def trials(routine: Routine, seed: int) -> Iterator[Trial]:
    """Endless. The first is on uniform operands, and the kinds take turns, so any start is fair."""
    contract = routine.contract
    uniform = inputs.uniform(contract, seed)
    kinds = [
        map(Trial, uniform),
        map(Trial, inputs.result_targeted(contract, seed)),
        map(Trial, inputs.carry_heavy(contract, seed)),
        map(Trial, part_targeted(contract, seed)),
        (Trial(vector.operands) for vector in hard_vectors() if vector.suits(contract)),
        (_placed(next(uniform), row) for row in islice(placements(routine, seed), _PLACEMENTS)),
    ]
    random = Random(seed)
    while True:
        for trial in filter(None, (next(kind, None) for kind in kinds)):
            yield trial._replace(noise=random.randrange(NOISES))


def _placed(operands: inputs.Operands, addresses: dict[str, int]) -> Trial:
    is_shared = len(set(addresses.values())) < len(addresses)
    return Trial(operands[:1] * len(operands) if is_shared else operands, addresses=addresses)


def placements(routine: Routine, seed: int = 0) -> Iterator[dict[str, int]]:
    """Addresses for the buffers: touching, at both ends of RAM, astride 256-byte pages, shared."""
    contract, random = routine.contract, Random(seed)
    first = routine.usual_layout.static.stop
    total = sum(buffer.n_bytes for buffer in contract.buffers)
    yield _in_a_row(contract, first, random)
    yield _in_a_row(contract, RAM_END + 1 - total, random)
    while True:
        # Leave most of the RAM in one piece, above or below, for kernels with deep stacks.
        slack = random.randrange(_SLACK)
        start = random.choice((first + slack, RAM_END + 1 - total - 256 - slack))
        row = _in_a_row(contract, start, random)
        # Move one buffer's middle onto a page boundary, where a pointer's low byte carries.
        chosen = random.choice(contract.buffers)
        nudge = -(row[chosen.name] + random.randrange(chosen.n_bytes)) % 256
        row = {name: address + nudge for name, address in row.items()}
        if random.random() < 0.25 and len({operand.n_bytes for operand in contract.operands}) == 1:
            row |= {operand.name: row[contract.operands[0].name] for operand in contract.operands}
        yield row


def _in_a_row(contract: Contract, start: int, random: Random) -> dict[str, int]:
    row = {}
    for buffer in random.sample(contract.buffers, len(contract.buffers)):
        row[buffer.name] = start
        start += buffer.n_bytes
    return row
