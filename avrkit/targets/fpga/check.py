"""The check of a circuit: its results against gmpy2, and its work against `look_ahead_model`."""

from collections.abc import Iterator, Sequence

from avrkit.errors import KernelFault
from avrkit.spec.look_ahead import look_ahead_model
from avrkit.targets.fpga.design import Design, Outcome
from avrkit.targets.fpga.simulation import simulate
from avrkit.targets.fpga.trials import Trial, trials
from avrkit.verify.check.circuit_report import CircuitReport

_CLOCKS_FOR_RANDOM_TRIALS = 20_000  # A few seconds of simulation.
_MOST_OF_A_KIND = 40

_Runs = Sequence[tuple[Trial, Outcome]]


def examine(design: Design, seed: int, max_clocks: int | None) -> CircuitReport:
    rough_clocks = 2 * design.n_digits**2 * design.clocks_per_product
    n_random = min(max(_CLOCKS_FOR_RANDOM_TRIALS // (2 * rough_clocks), 1), _MOST_OF_A_KIND)
    chosen = trials(design, n_random, seed)
    about = design.title, design.circuit.constant_time
    try:
        runs = list(zip(chosen, simulate(design, [each.case for each in chosen]), strict=True))
    except KernelFault as fault:
        unjudged = dict.fromkeys(("result", "model", "constant_time"))
        return CircuitReport(*about, {**unjudged, "cycles": [str(fault)]}, {}, None)

    fewest, most = (pick(outcome.clocks for _, outcome in runs) for pick in (min, max))
    spread = f"{fewest:,} to " * (fewest != most) + f"{most:,}"
    is_slow = max_clocks is not None and most > max_clocks
    problems = {
        "result": list(_wrong_results(runs))[:1],
        "model": list(_departures(runs))[:1],
        "constant_time": [f"It takes {spread} clocks, by the operands."] * (fewest != most),
        "cycles": [f"It takes {most:,} clocks, and may take {max_clocks:,}."] if is_slow else [],
    }
    kinds = sum(each.about.startswith("a correction") for each in chosen)
    forced = f", of which {kinds} each force another kind of correction" * bool(kinds)
    counts = "products" if design.circuit.is_montgomery else "products and corrections"
    findings = {
        "result": f"agrees with gmpy2 on {len(runs)} hard and uniform inputs{forced}",
        "model": f"as many {counts} as `look_ahead_model` counts",
        "constant_time": "the same clocks for each of those inputs",
        "cycles": f"{spread} clocks, while `busy` is high",
    }
    return CircuitReport(*about, problems, findings, most)


def _wrong_results(runs: _Runs) -> Iterator[str]:
    for trial, outcome in runs:
        if outcome.z != trial.case.z:
            yield f"{_inputs(trial)} z is {outcome.z:#x}, and should be {trial.case.z:#x}."


def _departures(runs: _Runs) -> Iterator[str]:
    for trial, outcome in runs:
        design, case = trial.design, trial.case
        if design.circuit.is_montgomery:  # The model counts by the length alone.
            model = look_ahead_model(0, 0, 2**design.stored_bits - 1, design.digit_bits)
            pairs = {"the count of products": (outcome.products, model.montgomery_multiplications)}
        else:
            model = look_ahead_model(case.a, case.b, case.p, design.digit_bits)
            pairs = {
                "the count of products": (outcome.products, model.multiplications),
                "the count of corrections": (outcome.corrections, model.corrections),
                "z": (outcome.z, model.result),
            }
        for what, (ours, modelled) in pairs.items():
            if ours != modelled:
                yield f"{_inputs(trial)} {what} is {ours}, and in the model {modelled}."


def _inputs(trial: Trial) -> str:
    a, b, p, *_ = trial.case
    return f"With {trial.about} (a = {a:#x}, b = {b:#x}, p = {p:#x}),"
