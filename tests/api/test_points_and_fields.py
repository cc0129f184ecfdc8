"""Points in Python, and the choice of a field."""

import re

import pytest
from support import load

import avrkit
from avrkit.api.curves import sample_run
from avrkit.spec.curves.curve import glv_curve, montgomery_curve
from avrkit.targets.avr.routine import AvrRoutine
from avrkit.targets.avr.toolchain.build import build

# The cheapest kernel that both multiplies and squares.
DOUBLE = "ladder_point_double"


def test_a_point_is_a_pair_or_two_numbers_or_the_chips_bytes():
    kernel = load("opf_glv", 160)
    x, y = kernel.generator
    ways = [(), [(x, y)], [[str(x), hex(y)]], (x, y), [x | y << 160]]
    runs = [kernel.run(2, *way) for way in ways]
    assert {run.result for run in runs} == {glv_curve(160).add((x, y), (x, y))}
    assert {run.operands for run in runs} == {(2, (x, y))}
    assert runs[0].seconds == runs[0].cycles / 7_372_800
    assert f"{runs[0].result[1]:040x}" in str(runs[0])
    assert "NOT constant-time" in str(kernel)


def test_the_formulas_take_and_give_plain_points():
    curve = glv_curve(160)
    one, two, three = (curve.multiply(k, curve.generator) for k in (1, 2, 3))
    assert load("glv_point_double", 160).run(one).result == two
    assert load("glv_point_add", 160).run(two, one).result == three
    curve = montgomery_curve(160)
    one, two, three = (curve.multiply(k, curve.generator)[0] for k in (1, 2, 3))
    assert load("ladder_point_add", 160).run(two, one, one).result == three


@pytest.mark.parametrize(
    ("operands", "status", "message"),
    [
        ((0,), 1, "k is out of range"),
        ((1, (3, 4)), 2, "not on the curve"),
        ((1, (2**160 - 1, 4)), 2, "below p"),
    ],
)
def test_a_refusal_has_a_status_and_no_result(operands, status, message):
    run = load("opf_glv", 160).run(*operands)
    assert (run.status, run.correct) == (status, True)
    assert message in str(run)
    assert f"status {status}" in repr(run)
    with pytest.raises(avrkit.InputError, match=message):
        _ = run.result


@pytest.mark.parametrize(
    ("name", "operands", "message"),
    [
        ("opf_glv", (), r"Give k, point as \(x, y\)"),
        ("opf_glv", (1, 3), r"Give k, point as \(x, y\)"),
        ("opf_glv", ((3, 4), 1), "k is a tuple"),
        ("opf_glv", (2**160,), "k has 161 bits"),
        ("opf_glv", (1, (3, -1)), "The y of point is negative"),
        ("opf_glv", (1, None), "NoneType"),
        ("opf_ladder", (1, (3, 4)), "point as x"),
        ("glv_point_double", ((3, 4),), "not on the curve"),
        ("ladder_point_add", (10, 10, 10), "share an x"),
    ],
)
def test_operands_that_cannot_reach_the_chip(name, operands, message):
    with pytest.raises(avrkit.InputError, match=message):
        load(name, 160).run(*operands)


def test_a_wrong_status_is_a_wrong_run():
    kernel = load("opf_glv", 160)
    source = kernel.internals.source
    silent = source.files["opf_glv.c"].replace("return status;", "return OK;")
    routine = AvrRoutine(
        build(source.files | {"opf_glv.c": silent}), "opf_glv", kernel.internals.contract
    )
    call = routine.call((0, 0))
    assert kernel.internals.contract.accepts(call.operands, call.result)
    assert not call.is_right


def test_a_slower_multiplication_shows_in_the_whole_count():
    usual, mixed = load("opf_ladder", 160), load("opf_ladder", 160, mul="opf_mul")
    each = (
        load("opf_mul", 160).internals.sample.cycles
        - load("opf_mul_unrolled", 160).internals.sample.cycles
    )
    assert sample_run(mixed).result == sample_run(usual).result
    assert (
        5 * 158 * each
        < mixed.internals.sample.cycles - usual.internals.sample.cycles
        < 6 * 158 * each
    )


@pytest.mark.parametrize("choice", [{"field": "plain"}, {"mul": "karatsuba"}])
def test_p192_without_rsr(choice):
    kernel = avrkit.load("p192_scalar_mul", **choice)
    run = sample_run(kernel)
    assert ("p192_reduce" in str(kernel)) == ("mul" in choice)
    assert run.result == sample_run(load("p192_scalar_mul")).result
    assert run.cycles > load("p192_scalar_mul").internals.sample.cycles


def own(name, contract, symbol):
    """A catalogue kernel's instructions, as a student might bring them."""
    body = load(name, 160).assembly.split(f"{name}:\n")[1].split(".size")[0]
    return avrkit.build(f".global {symbol}\n{symbol}:\n{body}" if symbol else body, contract, 160)


@pytest.mark.parametrize("symbol", ["mul", "spread", "opf_add_unrolled", f"{DOUBLE}_mul", ""])
def test_ones_own_kernels_may_have_any_symbol_and_the_same_one(symbol):
    mul, sqr = (
        own("opf_mul_unrolled", "opf_mul", symbol),
        own("opf_sqr_unrolled", "opf_sqr", symbol),
    )
    kernel = avrkit.load(DOUBLE, 160, mul=mul, sqr=sqr)
    assert sample_run(kernel).result == sample_run(load(DOUBLE, 160)).result
    assert build(kernel.internals.source.standalone).flash == kernel.internals.routine.program.flash


LEAKY_C = """
#include <stdint.h>
void spread(uint8_t *z, const uint8_t *a, const uint8_t *b) {
    uint8_t t[41] = {0};
    for (uint8_t i = 0; i < 20; i++) {
        uint32_t sum = 0;
        uint8_t q = -(t[i] + a[i] * b[0]);
        for (uint8_t j = 0; i + j < 41; j++, sum >>= 8) {
            uint8_t p = j == 0 ? 1 : j == 18 ? 0x3e : j == 19 ? 0xcd : 0;
            sum += (uint32_t)t[i + j] + (uint16_t)q * p + (j < 20 ? (uint16_t)a[i] * b[j] : 0);
            t[i + j] = sum;
        }
    }
    uint16_t borrow = 0;
    for (uint8_t j = 0; j < 20; j++) {
        uint8_t p = !t[40] ? 0 : j == 0 ? 1 : j == 18 ? 0x3e : j == 19 ? 0xcd : 0;
        z[j] = borrow = t[20 + j] - p - (borrow >> 15);
    }
}
"""


def test_a_multiplication_in_c_serves_as_the_squaring_too_and_its_leak_is_passed_on():
    mul = avrkit.build(LEAKY_C, "opf_mul", 160)
    kernel = avrkit.load(DOUBLE, 160, mul=mul, sqr=mul)
    assert sample_run(kernel).correct
    assert "NOT constant-time" in str(kernel)


def test_a_wrong_multiplication_makes_a_wrong_run():
    text = re.sub(r"\badc ", "add ", load("opf_mul_unrolled", 160).assembly, count=9)
    run = avrkit.load("opf_ladder", 160, mul=avrkit.build(text, "opf_mul", 160)).run(5)
    assert not run.correct
    assert "DOES NOT HOLD" in str(run)


@pytest.mark.parametrize(
    ("name", "choice", "message"),
    [
        ("opf_ladder", {"field": "roled"}, "Did you mean 'rolled'"),
        ("opf_ladder", {"mul": "karatsuba"}, "whose contract is 'opf_mul'"),
        ("opf_ladder", {"mul": "opf_sqr"}, "has the contract 'opf_sqr'"),
        ("opf_ladder", {"mul": "opf_mull"}, "Did you mean 'opf_mul'"),
        ("opf_ladder", {"sqr": 5}, "Cannot use a value of type int as sqr"),
        ("opf_ladder", {"u": 40000}, "Choose u = 55218"),
        ("opf_ladder", {"add": "opf_add"}, "bits, u, field, mul, sqr"),
        ("opf_ladder", {"mul": ("opf_mul", {"bits": 160})}, "with bits=192"),
        ("opf_ladder", {"mul": ("opf_mul", {"u": 40000})}, "with u=55218"),
        ("p192_scalar_mul", {"sqr": "sqr_karatsuba"}, "that agree"),
    ],
)
def test_a_field_that_does_not_fit(name, choice, message):
    choice = {k: load(v[0], **v[1]) if isinstance(v, tuple) else v for k, v in choice.items()}
    with pytest.raises(avrkit.InputError, match=message):
        avrkit.load(name, **choice)


def test_a_kernel_without_source_cannot_be_linked(tmp_path):
    (tmp_path / "k.elf").write_bytes(
        load("opf_mul", 160).internals.routine.program._elf._file.stream.getvalue()
    )
    mul = avrkit.build(tmp_path / "k.elf", "opf_mul", 160)
    with pytest.raises(avrkit.InputError, match="came as an ELF file"):
        avrkit.load(DOUBLE, 160, mul=mul)


def test_a_sweep_over_fields_and_multiplications():
    table = avrkit.sweep(DOUBLE, 160, field=["unrolled", "rolled"], mul=load("opf_mul", 160))
    assert list(table.field) == ["unrolled", "rolled"]
    assert set(table["mul kernel"]) == {"opf_mul"}
    assert table.cycles.is_monotonic_increasing
    assert table.flash.is_monotonic_decreasing


def test_the_papers_setting_is_measured_in_the_papers_unit():
    rows = avrkit.reproduce("liu2014_table3").query("kernel == 'opf_ladder field=rolled'")
    seconds = sample_run(load("opf_ladder", 160, field="rolled")).seconds
    assert set(rows.measured) == {round(seconds, 2)}
    assert avrkit.compare(load("opf_ladder", 160)).published.item() == 5_928_088


def as_field_kernel(name, contract, bits, shift, **more):
    ours = load(name, bits)
    return avrkit.build(
        ours.assembly, contract, bits, **{"modulus": ours.modulus, **more}, shift=shift
    )


def test_a_curve_follows_the_shift_of_a_field_kernel():
    plain = as_field_kernel("p192_mul", "field_mul", 192, 0)
    assert sample_run(avrkit.load("p192_scalar_mul", mul=plain)).correct
    square = as_field_kernel("opf_sqr_unrolled", "field_sqr", 160, 160)
    assert sample_run(avrkit.load(DOUBLE, 160, sqr=square)).correct


@pytest.mark.parametrize(
    ("shift", "more", "message"),
    [
        (0, {}, "with shift=160"),
        (160, {"modulus": 2**160 - 47}, "another prime than the curve's"),
        (
            160,
            {"chip": "atmega2560"},
            "built for the ATmega2560, and the curve is for",
        ),
    ],
)
def test_a_field_kernel_that_does_not_fit(shift, more, message):
    mul = as_field_kernel("opf_mul_unrolled", "field_mul", 160, shift, **more)
    with pytest.raises(avrkit.InputError, match=message):
        avrkit.load(DOUBLE, 160, mul=mul)
