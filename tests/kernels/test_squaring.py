"""The ways of squaring: their speed, their order of work, their traffic and their options."""

import inspect
from itertools import combinations, groupby, product
from random import Random

import pytest
from avrkit.kernels.avr.squaring import model
from support import breaches, case, load

import avrkit
from avrkit.errors import InputError
from avrkit.targets.avr.builder.products.squares import ROOMY_BYTES

from .phase_states import follow, kinds

OPTIONS = {
    "sqr_carry_catcher": ("d", 5),
    "sqr_lazy_doubling": ("d", 4),
    "sqr_sliding_block": ("e", 11),
}
SCHOOLBOOK = ("sqr_operand_scanning", *OPTIONS)


def numbered_run(name, n, **options):
    """A run in which a[i] = i, so that each factor says where it came from."""
    return load(name, 8 * n, **options).run(int.from_bytes(bytes(range(n)), "little"))


def steps_of(run, mnemonic):
    trace = run.trace
    return [s for s in range(len(trace)) if trace.instruction(s).mnemonic == mnemonic]


def order(run):
    return [(int(run.trace.d[s]), int(run.trace.r[s])) for s in steps_of(run, "mul")]


def triangle(n):
    return list(combinations(range(n), 2))


def diagonal(n):
    return [(i, i) for i in range(n)]


@pytest.mark.parametrize(
    ("name", "bits", "limit"),
    [
        ("sqr_operand_scanning", 160, 3089),
        ("sqr_carry_catcher", 160, 2145),
        ("sqr_lazy_doubling", 160, 1589),
        ("sqr_sliding_block", 160, 1536),
        ("sqr_karatsuba", 192, 1924),
        ("sqr_karatsuba", 256, 3166),
    ],
)
def test_no_slower_than_the_published_code(name, bits, limit):
    assert load(name, bits).run(3).cycles <= limit


@pytest.mark.parametrize("name", SCHOOLBOOK)
@pytest.mark.parametrize("n", [2, 7, 20, 32])
def test_each_product_is_made_once(name, n):
    assert sorted(order(numbered_run(name, n))) == sorted(triangle(n) + diagonal(n))


@pytest.mark.parametrize("n", [2, 7, 20])
def test_operand_scanning_goes_by_rows_and_doubles_afterwards(n):
    run, cross = numbered_run("sqr_operand_scanning", n), len(triangle(n))
    assert order(run) == triangle(n) + diagonal(n)
    assert steps_of(run, "lsl")[0] > steps_of(run, "mul")[cross]
    assert run.loads("a") == cross + (n - 1) + n
    assert run.loads("z") == cross - (n - 1) + (2 * n - 2)
    assert run.stores() == cross + (n - 1) + 2 * n


@pytest.mark.parametrize(("n", "d"), [(20, 4), (20, 5), (7, 2)])
def test_carry_catcher_goes_in_hybrid_order_and_adds_cross_products_twice(n, d):
    run = numbered_run("sqr_carry_catcher", n, d=d)
    pairs = order(run)
    assert pairs == sorted(pairs, key=lambda p: (p[0] // d + p[1] // d, p))
    words = -(-n // d)
    assert run.loads() == run.loads("a") <= d * words**2  # 2d for two words, and d for a square.
    assert run.stores() == 2 * n

    muls, code = steps_of(run, "mul"), run.trace.instruction
    for (i, j), start, stop in zip(pairs, muls, [*muls[1:], len(run.trace)], strict=True):
        uses_of_r0 = sum(code(s).fields.get("r") == 0 for s in range(start + 1, stop))
        assert uses_of_r0 == (1 if i == j else 2)


@pytest.mark.parametrize(("n", "d"), [(20, 1), (20, 4), (7, 2)])
def test_lazy_doubling_doubles_once_in_each_column_before_its_squares(n, d):
    run = numbered_run("sqr_lazy_doubling", n, d=d)
    events = dict(zip(steps_of(run, "mul"), order(run), strict=True))
    events |= dict.fromkeys(steps_of(run, "lsl"), "double")
    expected = []
    for k in range(2 * n):
        cross = [(i, j) for i, j in triangle(n) if i // d + j // d == k]
        expected += [*cross, "double"] if cross else []
        expected += [(i, i) for i in range(n) if 2 * (i // d) == k]
    assert [events[step] for step in sorted(events)] == expected
    assert (run.loads("z"), run.stores()) == (0, 2 * n)


def test_lazy_doubling_loads_160_bits_once():
    assert numbered_run("sqr_lazy_doubling", 20).loads() == 20


@pytest.mark.parametrize(("n", "e"), [(20, 10), (20, 3), (7, 2), (32, 11)])
def test_sliding_block_stores_the_whole_triangle_before_doubling(n, e):
    run = numbered_run("sqr_sliding_block", n, e=e)
    by_rows = sorted(triangle(n), key=lambda p: (-(min(p[0], n - 1 - p[1]) // e), sum(p), p))
    assert order(run) == by_rows + diagonal(n)
    assert steps_of(run, "lsl")[0] > steps_of(run, "mul")[len(by_rows)]
    stored = sum(2 * size - 2 for size in range(n, 1, -2 * e))
    assert (run.loads("z"), run.stores()) == (stored, stored + 2 * n)


def test_sliding_block_has_the_published_loads():
    assert numbered_run("sqr_sliding_block", 20).loads() == 58  # Seo and Kim (2014), Table 1.


@pytest.mark.parametrize("n", [4, 24, 32])
def test_karatsuba_squares_both_halves_and_their_difference(n):
    half = n // 2
    low = bytes(range(100, 100 + half))
    high = bytes(range(1, 2 * half, 2))
    difference = bytes(x - y for x, y in zip(low, high, strict=True))
    run = load("sqr_karatsuba", 8 * n).run(int.from_bytes(low + high, "little"))
    products = zip(steps_of(run, "mul"), order(run), strict=True)
    squares = [
        (phase, sorted(pair for _, pair in group))
        for phase, group in groupby(products, key=lambda product: run.trace.phase(product[0])[0])
    ]
    assert squares == [
        (phase, sorted((x[i], x[j]) for i, j in triangle(half) + diagonal(half)))
        for phase, x in (("L", low), ("H", high), ("M", difference))
    ]
    assert (run.loads("a"), run.stores()) == (3 * half, 6 * half)


def hard_operands(n):
    """Halves that are extreme, equal or one apart, and random ones."""
    random, v = Random(n), 16**n
    halves = (0, 1, v // 2, v - 2, v - 1)
    extreme = [low + high * v for low, high in product(halves, repeat=2)]
    return [(a,) for a in extreme + [random.getrandbits(8 * n) for _ in range(20)]]


def follow_karatsuba(n, sqr_karatsuba=model.sqr_karatsuba):
    """The model finds the second quarter at once, and the kernel in one "combine" for each part."""
    parts = len(range(0, n // 2, 4 if n // 2 <= ROOMY_BYTES else 2))

    def aligned(a, note):
        for _ in range(parts - 1):
            note("M: combine")
        return sqr_karatsuba(a, n, note)

    return follow(load("sqr_karatsuba", 8 * n), aligned, hard_operands(n))


@pytest.mark.parametrize("n", [case(n, is_quick=n in (4, 24, 32)) for n in range(4, 33, 4)])
def test_karatsuba_takes_the_models_steps_and_keeps_them_where_its_header_says(n):
    places, half = follow_karatsuba(n), n // 2
    quarters = {"L_A": 0, "second": 1, "G_A": 2, "third": 2, "G_B": 3, "fourth": 3}
    for (_, symbol), found in places.items():
        if symbol in quarters:
            start = quarters[symbol] * half
            assert all(f"z[{start + i}]" in found[i] for i in range(half))
        else:
            assert "r" in kinds(found)

    run = load("sqr_karatsuba", 8 * n).run(3)
    assert not run.instructions.keys() & {"bst", "bld", "set", "clt"}
    assert {run.trace.phase(step) for step in steps_of(run, "push")} <= {("entry",)}


@pytest.mark.parametrize("n", [24, 32])
def test_the_hard_operands_reach_every_carry_into_the_top_quarter(n):
    seen = set()
    for (a,) in hard_operands(n):
        result = model.sqr_karatsuba(a, n, lambda _, **values: seen.add(values.get("net_carry")))
        assert result == a * a
    assert seen == {None, -1, 0, 1}


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        ("L_A + second * V", "L_B + second * V", "results differ"),
        # These leave the result right.
        (
            "L_A - M_A, V)\n    carry, second = divmod(second + G_A",
            "L_A + G_A, V)\n    carry, second = divmod(second - M_A",
            "is nowhere",
        ),
        ('note("L",', 'note("difference",', "is nowhere"),
    ],
)
def test_a_model_with_other_steps_is_rejected(right, wrong, complaint):
    source = inspect.getsource(model.sqr_karatsuba)
    assert right in source
    names = dict(vars(model))
    exec(source.replace(right, wrong), names)
    with pytest.raises(AssertionError, match=complaint):
        follow_karatsuba(8, names["sqr_karatsuba"])


@pytest.mark.parametrize("name", [*SCHOOLBOOK, "sqr_karatsuba"])
def test_all_code_lies_in_a_phase(name):
    trace = numbered_run(name, 24).trace
    assert all(trace.phase(step) for step in range(len(trace)))


@pytest.mark.parametrize(
    ("name", "n"),
    [
        ("sqr_carry_catcher", 7),
        ("sqr_carry_catcher", 21),
        ("sqr_lazy_doubling", 5),
        ("sqr_lazy_doubling", 21),
        ("sqr_sliding_block", 23),
    ],
)
def test_every_width_is_right_and_the_default_is_fastest(name, n):
    option, widest = OPTIONS[name]
    choices = [{option: value} for value in range(1, widest + 1)]
    for choice in choices:
        assert breaches(name, 8 * n, effort=0.01, **choice) == []
    fastest = min(numbered_run(name, n, **choice).cycles for choice in choices)
    assert numbered_run(name, n).cycles == fastest


@pytest.mark.parametrize("name", OPTIONS)
def test_an_impossible_width_is_refused(name):
    option, widest = OPTIONS[name]
    for value, reason in ((0, "at least one byte"), (widest + 1, "registers")):
        with pytest.raises(InputError, match=f"{reason}.*from 1 to {widest}"):
            avrkit.load(name, 160, **{option: value})
