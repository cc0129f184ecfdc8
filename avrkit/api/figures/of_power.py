"""`power_trace`: what a probe on the supply might see."""

from collections.abc import Sequence
from functools import partial
from numbers import Real

import numpy as np

from avrkit.analysis.secrets.power import PowerModel, leaked_bits
from avrkit.api.figures.subjects import figure_of, followable, names_of
from avrkit.api.kernel import CompiledKernel
from avrkit.api.run import Run
from avrkit.errors import InputError, unknown
from avrkit.show.figures.figure import Figure
from avrkit.show.figures.of_runs.power_trace import Lane, draw_power
from avrkit.spec.numbers import read_number

_MOST_LANES, _MOST_NOISE = 6, 1000


def power_trace(
    *runs: Run | CompiledKernel,
    model: str = "weight",
    noise: float = 1,
    seed: int = 0,
    names: Sequence[str] | None = None,
) -> Figure:
    """A simulated trace, with a sample for each cycle in the figure's `data`.

    A sample is the Hamming "weight" of the value written or stored, or its Hamming "distance" from
    the value before. `noise` is a standard deviation, in bits. The same seed and operands give the
    same noise.
    """
    if not 1 <= len(runs) <= _MOST_LANES:
        raise InputError(f"power_trace draws from 1 to {_MOST_LANES} runs. Give it that many.")
    if model not in list(PowerModel):
        raise unknown("power model", model, list(PowerModel))
    if not isinstance(noise, Real) or not 0 <= noise <= _MOST_NOISE:
        raise InputError(f"noise is a standard deviation in bits. Give 0 to {_MOST_NOISE}.")
    seed, ran, lanes = read_number(seed, "seed"), list(map(followable, runs)), []
    title, names = names_of(ran, names)
    for k, (name, run) in enumerate(zip(names, ran, strict=True)):
        events = run.trace.events
        # Were the noise the same for all operands, it would cancel between two traces.
        chance = np.random.default_rng([seed, k, *events.operands])
        power = chance.normal(leaked_bits(events, PowerModel(model)), noise).round(3)
        pcs = np.repeat(events.pc, events.cycles).tolist()
        texts = {pc: events.program.quote(pc) for pc in set(pcs)}
        phases = {pc: "".join(events.program.phase(pc)[:1]) for pc in texts}
        lanes.append(Lane(name, power, [texts[pc] for pc in pcs], [phases[pc] for pc in pcs]))
    return figure_of(partial(draw_power, lanes, title, model, noise), *ran)
