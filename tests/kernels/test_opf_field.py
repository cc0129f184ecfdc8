"""Addition, subtraction, small multiples and inversion over optimal prime fields."""

from dataclasses import replace
from itertools import product
from random import Random

import pytest
from support import load

from avrkit.machine.outcome import Mode
from avrkit.machine.routine import MAX_CYCLES
from avrkit.spec.primes import OPF_U, opf_modulus
from avrkit.targets.avr.convention import entry_registers

LIMITS = {
    "opf_add": (530, 631, 732, 833),
    "opf_sub": (530, 631, 732, 833),
    "opf_mul16": (873, 1039, 1295, 1461),
    "opf_inv": (223374, 311828, 416758, 531901),
}
UNROLLED = [f"opf_{name}_unrolled" for name in ("mul", "sqr", "add", "sub", "mul16")]
EDGE_US = (0x8000, 0x8001, 0xFF4C, 0xFFFF)


def rerun(call, changes):
    """The call's result, had it started with some registers or memory set to other numbers."""
    data = bytearray(call.start.data)
    for span, value in changes:
        data[span.start : span.stop] = value.to_bytes(len(span), "little")
    start = replace(call.start, data=bytes(data))
    outcome = call.routine.execute(call.layout, start, Mode.COUNT, MAX_CYCLES)
    return call.layout.read(outcome.state, "z")


def registers(call, argument):
    passed = entry_registers(call.routine.contract)
    numbers = [number for number in passed if passed[number].argument == argument]
    return range(numbers[0], numbers[-1] + 1)


def status(call):
    return call.outcome.state.data[24]


@pytest.mark.parametrize("name", LIMITS)
def test_cycle_limits(name):
    for bits, limit in zip((160, 192, 224, 256), LIMITS[name], strict=True):
        assert load(name, bits).internals.cycles <= limit


@pytest.mark.parametrize("name", LIMITS)
def test_one_routine_serves_every_field(name):
    kernels = [load(name, bits, u=u) for bits, u in ((64, 0x8000), (2048, 0xFFFF))]
    assert len({kernel.internals.routine.program.flash for kernel in kernels}) == 1


@pytest.mark.parametrize(
    ("name", "shared"),
    [*product(LIMITS, ["a"]), *product(["opf_add", "opf_sub"], ["b", "ab"])],
)
def test_the_result_may_replace_an_operand(name, shared):
    kernel = load(name, 160)
    operands = kernel.internals.sample.operands
    call = kernel.internals.routine.call(operands[:1] * 2 if shared == "ab" else operands)
    z = call.layout.buffers["z"]
    changes = [(registers(call, operand), z.start) for operand in shared]
    assert rerun(call, [*changes, (z, call.operands["ab".index(shared[0])])]) == call.result


@pytest.mark.parametrize("name", UNROLLED)
def test_an_unrolled_result_may_replace_an_operand(name):
    kernel = load(name, 160)
    call = kernel.internals.routine.call(kernel.internals.sample.operands)
    z = call.layout.buffers["z"]
    for operand, value in zip("ab", call.operands, strict=False):
        assert rerun(call, [(registers(call, operand), z.start), (z, value)]) == call.result


@pytest.mark.parametrize("name", UNROLLED)
def test_unrolled_kernels_ignore_words_and_u(name):
    kernel = load(name, 160)
    call = kernel.internals.routine.call(kernel.internals.sample.operands)
    assert rerun(call, [(registers(call, each), 0) for each in ("words", "u")]) == call.result


@pytest.mark.parametrize("u", EDGE_US)
def test_sums_take_the_papers_corrections_but_for_one_value_each(u):
    add, sub = (load(name, 96, u=u) for name in ("opf_add", "opf_sub"))
    p, limit = add.modulus, 1 << 96
    edges = {edge + step for edge in (0, limit - p, p, limit) for step in range(-3, 4)}
    for a, b in product([edge for edge in edges if 0 <= edge < limit], repeat=2):
        total, difference = a + b, a - b
        for _ in range(2):
            total -= p * (total >= limit)
            difference += p * (difference < 0)
        assert add.run(a, b).result == total - p * (a + b == limit + p - 1)
        assert sub.run(a, b).result == difference + p * (a - b == -p)


@pytest.mark.parametrize("name", ["opf_add", "opf_sub"])
@pytest.mark.parametrize("n", [8, 20, 256])
def test_both_corrections_share_one_pass(name, n):
    run = load(name, 8 * n, u=0xFF4C).run(3, 5)
    assert (run.loads("a"), run.loads("b"), run.loads("z")) == (n, n, n - 4)
    assert (run.stores(), run.instructions["and"]) == (2 * n - 4, 4)


@pytest.mark.parametrize("n", [8, 20, 256])
def test_mul16_divides_at_a_cost_that_is_the_same_at_every_size(n):
    run = load("opf_mul16", 8 * n, u=0xFF4C).run(3, 5)
    assert run.instructions["mul"] == 2 * n + 20
    assert (run.loads("a"), run.loads("b"), run.loads("z"), run.stores()) == (
        (n, 2, n - 2, 2 * n - 2)
    )


def test_mul16_finds_a_good_reciprocal_of_every_u():
    """The largest products magnify its error most. A remainder of 0 shows an overestimate."""
    call, random = load("opf_mul16", 64).internals.routine.call((0, 0xFFFF)), Random(0)
    for u in OPF_U:
        quotient = 0xFFFF0000 // u - random.randrange(1, 100)
        high = quotient * u + random.choice((0, 0, 1, u - 1))
        a = -(-(high << 48) // 0xFFFF)
        z = rerun(call, [(registers(call, "u"), u), (call.layout.buffers["a"], a)])
        assert (z - a * 0xFFFF) % opf_modulus(64, u) == 0, u


@pytest.mark.parametrize("u", EDGE_US)
def test_mul16_where_the_quotient_steps_and_its_borrow_runs_furthest(u):
    kernel = load("opf_mul16", 96, u=u)
    for b, quotient, step in product((1, 0x8000, 0xFFFF), (0, 1, 2, 255, 256, 65536), (-1, 0, 1)):
        for target in ((quotient * u + step) << 80, quotient * kernel.modulus + step):
            if 0 <= (a := -(-target // b)) < 1 << 96:
                assert kernel.run(a, b).correct, (a, b)


def binary_euclid_lengths(f, g):
    """For each step of at most eight halvings, the bytes that f and g are known to fit in."""
    bits = g.bit_length()
    while f != g:
        if f % 2:
            f, g, bits = abs(f - g), min(f, g), max(f, g).bit_length()
        f //= min(f & -f, 256)
        yield -(-bits // 8)


@pytest.mark.parametrize("a", [1, 2, 2**159, 2**160 - 1, 3**100])
def test_inv_takes_the_steps_of_the_binary_algorithm(a):
    kernel = load("opf_inv", 160)
    run = kernel.run(a)
    steps = [4 * -(-length // 4) + 20 + 2 for length in binary_euclid_lengths(a, kernel.modulus)]
    assert run.instructions["mul"] == sum(steps)
    assert (run.result, status(run.internals.call)) == (pow(a, -1, kernel.modulus), 0)
    assert run.stack_bytes == 4 * 20 + 18


@pytest.mark.parametrize("bits", [64, 160, 2048])
@pytest.mark.parametrize("u", EDGE_US)
def test_inv_refuses_zero(bits, u):
    kernel = load("opf_inv", bits, u=u)
    for a in (0, kernel.modulus):
        assert status(kernel.internals.routine.call((a,))) == 1


@pytest.mark.parametrize(
    ("bits", "u", "factor"),
    [(64, 0x8000, 3), (160, 0x8000, 2**53 + 1), (96, 0x807F, 257), (2048, 0x8000, 2**89 + 1)],
)
def test_inv_refuses_a_factor_of_a_composite_modulus(bits, u, factor):
    """All but the first factor end in the byte 1, as a gcd of 1 does."""
    kernel = load("opf_inv", bits, u=u)
    assert kernel.modulus % factor == 0
    for multiple in (1, 2, 256, kernel.modulus // factor - 1, (2**bits - 1) // factor):
        assert status(kernel.internals.routine.call((multiple * factor,))) == 1


def test_inv_reduces_fully_and_reports_success():
    for call in load("opf_inv", 256).internals.typical:
        assert call.result == call.routine.contract.expected(call.operands)
        assert status(call) == 0
