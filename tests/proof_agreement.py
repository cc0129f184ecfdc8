"""The prover without its own testing: what it leaves, and whether it agrees with the simulator."""

import time
from itertools import islice
from random import Random

import numpy as np

from avrkit.spec.inputs.general import uniform
from avrkit.verify.proof.attempt import Attempt
from avrkit.verify.proof.branches import Branches
from avrkit.verify.proof.budget import Budget, OutOfBudget
from avrkit.verify.proof.core.paths import prove_every_path
from avrkit.verify.proof.core.polynomial import Poly
from avrkit.verify.proof.hints import Hints
from avrkit.verify.proof.meetings import Meetings

EDGES = (0, 1, 0x7F, 0x80, 0xFE, 0xFF)


def obligation(routine, seconds=20, like=None):
    """Guided by uniform operands alone, which suggest every false lemma about a rare carry."""
    samples = list(islice(uniform(routine.contract), 200))
    hints = Hints((like or routine).call(samples[0]).events)
    return Attempt(
        routine, samples, hints, Budget(deadline=time.monotonic() + seconds)
    ).obligation()


def some_operands(routine):
    random, size = Random(0), routine.contract.operands[0].n_bytes
    kinds = [range(256), EDGES, (0, 0xFF), EDGES] * 16
    return [tuple(int.from_bytes(random.choices(each, k=size)) for _ in "ab") for each in kinds]


def agrees(routine, splits=False):
    """Whether each run keeps the facts of just one path, which gives its result.

    None if the search takes too long.
    """
    operands = some_operands(routine)
    calls = [routine.call(each) for each in operands]
    results = [[] for _ in calls]
    branches = Branches(Meetings(routine.program), routine.program.code if splits else ())
    hints = Hints(calls[0].events)

    def follow(path):
        # So few samples suggest false lemmas, and leave some paths without any.
        attempt = Attempt(routine, operands[:6], hints, Budget(20_000), True, path, branches)
        attempt.execution.run(attempt.lemmas, path)
        z, samples = attempt.execution.read_buffer("z"), attempt.samples(operands)
        holds = [samples.values(zero) == 0 for zero in path.facts.equations]
        for variable, (low, high) in enumerate(path.facts.spans):
            values = samples.values(Poly.variable(variable))
            holds += [low <= values, values <= high]
        limbs, base = np.transpose(list(map(samples.values, z))).tolist(), attempt.execution.base
        for run in np.flatnonzero(np.all(holds, axis=0)):
            results[run].append(sum(limb * base**k for k, limb in enumerate(limbs[run])))

    try:
        prove_every_path(follow)
    except OutOfBudget:
        return None
    return results == [[call.result] for call in calls]
