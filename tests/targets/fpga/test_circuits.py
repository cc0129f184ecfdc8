"""The circuits in Amaranth's simulator, against gmpy2 and the model."""

import random

import pytest
from amaranth import Fragment
from amaranth.sim import Simulator
from avrkit.kernels.fpga.common.digit_multiplier import DigitMultiplier, Job
from circuits import BREAKS, NAMES, changed, circuit
from support import case

import avrkit
from avrkit.spec.look_ahead import forcing_corrections
from avrkit.targets.fpga import check


@pytest.fixture(autouse=True)
def _few_random_trials(monkeypatch):
    monkeypatch.setattr(check, "_MOST_OF_A_KIND", 1)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    ("bits", "digit_bits", "clocks"),
    [
        case(48, 16, 2, is_quick=True),
        *(case(bits, 16, 1, is_quick=False) for bits in (112, 120, 160, 256)),
        *(case(48, 16, clocks, is_quick=False) for clocks in (3, 16, 17)),
        *(case(72, digit_bits, 2, is_quick=False) for digit_bits in (8, 13, 32)),
    ],
)
def test_a_circuit_passes_its_check(name, bits, digit_bits, clocks):
    report = circuit(name, bits, clocks, digit_bits=digit_bits).check()
    assert report.verdicts["constant_time"] == (name == "mont_fips")


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("modulus", [3, 251, 2**31 - 1, 2**47 + 1, 2**48 - 1])
def test_any_modulus_will_do(name, modulus):
    assert circuit(name, modulus=modulus).check().passed


def test_each_kind_of_correction_is_forced_and_counted():
    ahead = circuit("look_ahead")
    forcing = forcing_corrections(ahead.modulus, 3, 16)
    assert len(forcing) == 4
    for a, b in forcing.values():
        run, model = ahead.run(a, b), avrkit.look_ahead_model(a, b, ahead.modulus, 16)
        assert run.result == a * b % ahead.modulus
        assert run.corrections == model.corrections > 0


@pytest.mark.parametrize(
    "fault", [case(name, is_quick=name.startswith("never")) for name in BREAKS]
)
def test_a_broken_circuit_fails_its_check(fault):
    with pytest.raises(avrkit.CheckFailed, match=r"should be|still busy"):
        changed(*BREAKS[fault]).check()


@pytest.mark.exhaustive
def test_a_needless_product_is_found_by_the_model():
    step = "step((A, i), (B, i), holds=1)"
    report = changed("look_ahead", step, step[:-1] + ", **PRODUCT)").check(raises=False)
    assert "the count of products is 30, and in the model 27" in str(report)


def test_a_budget_of_clocks_is_kept():
    montgomery = circuit("mont_fips")
    clocks = montgomery.run(1, 1).cycles
    assert montgomery.run(1, 1, max_cycles=clocks).cycles == clocks
    with pytest.raises(avrkit.KernelFault, match="still busy"):
        montgomery.run(1, 1, max_cycles=clocks - 1)
    assert not montgomery.check(max_cycles=clocks - 1, raises=False).verdicts["cycles"]


@pytest.mark.parametrize(
    ("bits", "clocks", "montgomery", "ahead", "least_ratio"),
    [
        case(160, 1, 255, 308, 0, is_quick=False),
        case(160, 16, 3405, 2813, 1.15, is_quick=True),
        case(256, 16, 8517, 6059, 1.35, is_quick=False),
    ],
)
def test_the_clocks(bits, clocks, montgomery, ahead, least_ratio):
    runs = [circuit(name, bits, clocks).run(3**70, 5**60) for name in NAMES]
    assert [(run.correct, run.cycles) for run in runs] == [(True, montgomery), (True, ahead)]
    n = bits // 16
    assert [run.multiplications for run in runs] == [2 * n * n + n, n * n + 7 * n - 3]
    assert runs[0].cycles / runs[1].cycles >= least_ratio


def test_both_have_the_same_ports_and_memories():
    one, other = (circuit(name).internals.component() for name in NAMES)
    for each in (one, other):
        Fragment.get(each, None)  # Amaranth warns of a circuit that is never elaborated.
    assert one.signature.members == other.signature.members
    shapes = [{k: (x.shape, x.depth) for k, x in each.memories.items()} for each in (one, other)]
    assert shapes[0] == shapes[1]


@pytest.mark.parametrize(
    ("width", "clocks"),
    [case(w, c, is_quick=(w, c) == (17, 5)) for w in (16, 17) for c in range(1, 18)],
)
def test_the_digit_multiplier_takes_just_its_clocks(width, clocks):
    unit, top, rng = DigitMultiplier(width, clocks), 2**width - 1, random.Random(0)
    pairs = [(top, top), (top, 1), *((rng.randint(0, top), rng.randint(0, top)) for _ in range(8))]

    async def drive(context):
        for left, right in pairs:
            for port, value in ((unit.job, Job.MULTIPLY), (unit.left, left), (unit.right, right)):
                context.set(port, value)
            await context.tick()
            context.set(unit.job, Job.NOTHING)
            for k in range(1, clocks + 1):
                assert context.get(unit.is_free) == (k == clocks)
                await context.tick()
            assert context.get(unit.product) == left * right

    simulator = Simulator(unit)
    simulator.add_clock(1e-8)
    simulator.add_testbench(drive)
    simulator.run()
