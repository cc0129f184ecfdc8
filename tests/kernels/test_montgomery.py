"""The scanning orders of Montgomery multiplication: each is its method, at its method's cost."""

from collections import Counter
from itertools import product
from random import Random

import pytest
from support import load

from avrkit.spec.primes import default_modulus

ON_BYTES = ("mont_sos", "mont_sps", "mont_cios", "mont_fios", "mont_fips", "mont_cihs")
ON_WORDS = ("mont_hsps", "mont_hfips")
NAMES = ON_BYTES + ON_WORDS


def row(phase, i, s):
    return [(phase, i, j) for j in range(s)]


def column(phase, k, s):
    return [(phase, i, k - i) for i in range(s) if 0 <= k - i < s]


def schedule(name, s):
    """Word products in order: a[i] * b[j] is ("multiply", i, j), q[i] * m[j] ("reduce", i, j)."""
    both, rows, columns = ("multiply", "reduce"), range(s), range(2 * s - 1)
    match name:
        case "mont_sos":
            parts = [row(phase, i, s) for phase in both for i in rows]
        case "mont_sps" | "mont_hsps":
            parts = [column(phase, k, s) for phase in both for k in columns]
        case "mont_cios":
            parts = [row(phase, i, s) for i in rows for phase in both]
        case "mont_fios":
            parts = [[(phase, i, j) for phase in both] for i in rows for j in rows]
        case "mont_fips" | "mont_hfips":
            parts = [column(phase, k, s) for k in columns for phase in both]
        case "mont_cihs":
            parts = [column("multiply", k, s) for k in rows]
            parts += [row("reduce", i, s) + column("multiply", s + i, s) for i in rows]
    return [step for part in parts for step in part]


def multiplications(trace):
    """The phase and the two factors of each `mul`."""
    return [
        (trace.phase(step)[0], *sorted((int(trace.d[step]), int(trace.r[step]))))
        for step in range(len(trace))
        if trace.instruction(step).op.mnemonic == "mul"
    ]


def quotient(a, b, m, bits):
    return -a * b * pow(m, -1, 2**bits) % 2**bits


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("bits", [64, 160])
def test_products_come_in_the_methods_order(name, bits):
    width, quotient_cost = (4, 10) if name in ON_WORDS else (1, 1)
    random, m = Random(bits), default_modulus(bits)
    a, b = random.getrandbits(bits), random.getrandbits(bits)
    factors = {"multiply": (a, b), "reduce": (quotient(a, b, m, bits), m)}
    ran = iter(multiplications(load(name, bits).run(a, b).trace))

    def word(number, i):
        return number.to_bytes(bits // 8, "little")[width * i : width * (i + 1)]

    for phase, i, j in schedule(name, bits // 8 // width):
        if (phase, j) == ("reduce", 0):
            assert {next(ran)[0] for _ in range(quotient_cost)} == {"quotient"}
        x, y = factors[phase]
        expected = [(phase, *sorted(pair)) for pair in product(word(x, i), word(y, j))]
        assert Counter(next(ran) for _ in expected) == Counter(expected), (phase, i, j)
    assert next(ran, None) is None


@pytest.mark.parametrize("n", [4, 20, 64])
def test_the_costs_on_bytes(n):
    # Beyond these, each loads m' once, and its final subtraction has 2n loads and n stores.
    loads_and_stores = {
        "mont_sos": (4 * n * n + 3 * n, 2 * n * n + 3 * n),
        "mont_sps": (4 * n * n + n, 4 * n),
        "mont_cios": (4 * n * n + 2 * n, 2 * n * n + n),
        "mont_fios": (3 * n * n + n, n * n + n),
        "mont_fips": (4 * n * n - n, 2 * n),
        "mont_cihs": (4 * n * n + n, n * n + n),
    }
    for name, (loads, stores) in loads_and_stores.items():
        run = load(name, 8 * n).run(3, 5)
        assert run.instructions["mul"] == 2 * n * n + n, name
        assert (run.loads(), run.stores()) == (loads + 1 + 2 * n, stores + n), name


@pytest.mark.parametrize("s", [2, 5, 16])
def test_the_costs_on_words(s):
    separated, integrated = (load(name, 32 * s).run(3, 5) for name in ON_WORDS)
    for run in (separated, integrated):
        assert run.instructions["mul"] == 16 * 2 * s * s + 10 * s
        assert run.loads("a") == run.loads("b") == 4 * s * s
        assert run.stores("z") == 3 * 4 * s  # q, the result, and the result less m.
    assert (separated.stores("stack"), integrated.stores("stack")) == (8 * s, 0)


@pytest.mark.parametrize(
    ("name", "limits"),
    [("mont_hsps", (6648, 9171, 12110, 15465)), ("mont_hfips", (6080, 8539, 11420, 14723))],
)
def test_cycle_limits(name, limits):
    for bits, limit in zip((160, 192, 224, 256), limits, strict=True):
        assert load(name, bits).run(3, 5).cycles <= limit


@pytest.mark.parametrize("name", NAMES)
def test_every_order_gives_the_very_same_number_at_the_extremes(name):
    # Bytes of all ones make the largest columns, and so test the bound on their sum.
    sizes = load(name).internals.entry.sizes
    for bits in (sizes[0], sizes[-1]):
        r = 2**bits
        for m in (3, r // 2 + 1, r - 1):
            for a, b in product((0, 1, r - 2, r - 1), repeat=2):
                whole = (a * b + quotient(a, b, m, bits) * m) // r
                assert load(name, bits, modulus=m).run(a, b).result == whole - m * (whole >= r)


@pytest.mark.parametrize("name", NAMES)
def test_the_phases_compare(name):
    trace = load(name, 64).run(3, 5).trace
    phases = {trace.phase(step) for step in range(len(trace))}
    work = ("multiply", "quotient", "reduce", "final subtraction")
    assert phases == {(phase,) for phase in ("entry", "set up", *work, "exit")}
