from itertools import count, product, repeat
from random import Random

import numpy as np
import pytest
from support import contract_breaches, generate, load

import avrkit
from avrkit.api.schedule import schedule
from avrkit.errors import InputError
from avrkit.targets.avr.builder import scheduler, spilling_sum


def rows(n):
    return list(product(range(n), repeat=2))


def columns(n):
    return sorted(rows(n), key=sum)


def hybrid(n):
    return sorted(rows(n), key=lambda p: p[0] // 4 + p[1] // 4)


def caching(n):
    return sorted(rows(n), key=lambda p: (-(min(p[0], n - 1 - p[1]) // 10), sum(p), -p[0]))


def ragged(n, random):
    """A known order, forwards or backwards, and anything from untouched to wholly shuffled."""
    order = random.choice((rows, columns, hybrid))(n)[:: random.choice((1, 1, -1))]
    spread = random.choice((0, 2, n, n**3))
    places = {pair: place + random.uniform(0, spread) for place, pair in enumerate(order)}
    return sorted(order, key=places.get)


def written(order, n, registers, strategy):
    return generate(
        lambda asm, n: list(scheduler.scheduled(asm, order, n, registers, strategy)), 8 * n
    )


@pytest.mark.parametrize(
    ("behind_x", "catching"), [*product("ab", (False, True)), ("stack", False)]
)
def test_every_strategy_is_right_for_any_order_and_keeps_to_its_budget(behind_x, catching):
    random = Random(f"{behind_x} {catching}")
    for registers in (6, 7, 8, 11, 14, 24):
        n = random.randint(2, 8)
        routine = written(ragged(n, random), n, registers, scheduler.Strategy(behind_x, catching))
        assert contract_breaches(routine, 25) == []
        code = routine.call((1, 1)).trace.code.values()
        assert {r for each in code for r in each.writes if 2 <= r < 26} <= set(
            [*range(18, 26), *range(2, 18)][:registers]
        )


def test_a_bound_that_is_too_low_is_caught(monkeypatch):
    monkeypatch.setattr(spilling_sum, "LARGEST_PRODUCT", 0x7FFF)
    assert contract_breaches(schedule(columns, 32).internals.routine, 25)


def test_a_shuffled_order_tallies_its_carries_and_so_fits_the_chip_at_the_largest_size():
    order = Random(0).sample(rows(8), 8 * 8)
    kernel = schedule(order, 64, registers=6)
    assert "tally[10]" in " ".join(kernel.plan["stores"])
    strategy = scheduler.fastest(kernel.internals.contract, order, 6)
    routine = written(Random(0).sample(rows(32), 32 * 32), 32, 6, strategy)
    assert contract_breaches(routine, 10, constant_time=False) == []


@pytest.mark.parametrize("bits", [32, 96, 256])
@pytest.mark.parametrize(
    ("order", "name"), [(rows, "operand_scanning"), (columns, "product_scanning")]
)
def test_six_registers_match_the_plain_methods(order, name, bits):
    run = schedule(order, bits, registers=6).run(2**bits - 1, 2**bits - 1)
    assert run.correct
    assert 0.93 <= run.cycles / load(name, bits).internals.sample.cycles <= 1


@pytest.mark.parametrize(
    ("order", "name", "bits", "cycles"),
    [(hybrid, "hybrid", 192, 3760), (caching, "operand_caching", 256, 6093)],
)
def test_good_orders_are_rewarded(order, name, bits, cycles):
    kernel = schedule(order, bits)
    assert contract_breaches(kernel.internals.routine, 25) == []
    assert (
        kernel.internals.sample.cycles == cycles <= 1.05 * load(name, bits).internals.sample.cycles
    )


def test_the_plan_accounts_for_the_run_and_the_order_is_kept():
    order = Random(1).sample(rows(4), 16)
    kernel = schedule(np.array(order), 32, registers=7, name="mine")
    plan, run = kernel.plan, kernel.run(5, 6)
    assert list(plan.index) == ["entry", "set up", *(f"a[{i}] * b[{j}]" for i, j in order), "exit"]
    assert plan["cycles"].sum() == run.cycles
    assert len(" ".join(plan["loads"]).split()) == run.loads()
    assert len(" ".join(plan["stores"]).split()) == run.stores()
    products = [line.split("; ")[1] for line in kernel.assembly.splitlines() if " mul " in line]
    assert products == [f"a[{i}], b[{j}]" for i, j in order]
    assert str(kernel).startswith("mine, 32 bits, registers=7")
    assert "<svg" in avrkit.rhombus(kernel).to_svg()


@pytest.mark.parametrize(
    ("order", "options", "words"),
    [
        ([(0, 0), (0, 1), (1, 1)], {}, r"lacks \(1, 0\)\."),
        ([], {"bits": 32}, r"lacks \(0, 0\), .* and 11 more"),
        (repeat((1, 0)), {}, r"repeats \(1, 0\), at places 0 and 1"),
        (((0, j) for j in count()), {}, r"\(0, 2\), at place 2 .* out of range"),
        ([(-1, 0)], {}, "out of range"),
        ([(10**5000, 0)], {}, "out of range"),
        ([(0, 0), (0.0, 1)], {}, r"Place 1 .* \(0.0, 1\), not two whole numbers"),
        ([count()], {}, "not two whole numbers"),
        ((0, 0), {}, "holds 0, not two"),
        ("rows", {}, "not a series"),
        (set(rows(2)), {}, "has no order"),
        (lambda n: None, {}, "function returned None"),
        (lambda i, j: i, {}, "one argument"),
        (rows, {"registers": 5}, "too few.* from 6 to 24"),
        (rows, {"registers": 25}, "too many"),
        (rows, {"registers": 7.5}, "registers is a float"),
        (rows, {"bits": 20}, "16 to 256 in steps of 8"),
        (rows, {"name": "my kernel"}, "symbol"),
    ],
)
def test_bad_input_is_named(order, options, words):
    with pytest.raises(InputError, match=words):
        schedule(order, **{"bits": 16, **options})
