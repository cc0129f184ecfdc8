"""The MSP430's catalogue: its contracts, its cycles, and the limits that they must meet."""

from itertools import product

import pytest
from avrkit.kernels.msp430.field.sparse import signed_digits
from msp430_tables import CASES, KERNELS, MACHINES, Case, beside_the_survey, costs, read_measured
from support import breaches, case, is_ever_wrong, load

import avrkit
from avrkit.api.load import find_kernel
from avrkit.targets.msp430.chips import MSP430F1611

MEASURED = read_measured()
F1611, NARROW, WIDE = MACHINES.values()
BN254 = 0x2523648240000001BA344D80000000086121000000000013A700000000000013


def on(machine):
    return dict(zip(("chip", "multiplier"), machine, strict=True))


def fastest(contract, bits, machine):
    names = [name for name, kernel in KERNELS.items() if kernel.contract == contract]
    return min(MEASURED[Case(name, bits, *machine)].cycles for name in names)


def is_quick(name, bits, machine):
    """Those that meet a limit."""
    narrow = ("karatsuba", "sqr_sliding_block", "field_mul", "opf_mul_unrolled")
    quick = {F1611: narrow, NARROW: (), WIDE: ("operand_scanning", "product_scanning")}
    return bits == 160 and name in quick[machine]


def is_right(name, bits, machine, rounds=20, **parameters):
    """On hard operands. That is much quicker than the whole check."""
    return not is_ever_wrong(
        load(name, bits, **on(machine), **parameters).internals.routine, rounds
    )


@pytest.mark.parametrize(
    ("name", "bits", "machine"),
    [
        case(*each, is_quick=each in [("karatsuba", 160, F1611), ("field_mul", 160, F1611)])
        for each in product(KERNELS, (160, 256), (F1611, WIDE))
    ],
    ids=str,
)
def test_contract(name, bits, machine):
    assert breaches(name, bits, effort=0.02, **on(machine)) == []


@pytest.mark.parametrize(
    ("name", "bits", "machine"),
    [
        case(
            name,
            bits,
            machine,
            is_quick=is_quick(name, bits, machine) or (bits, machine) == (64, F1611),
        )
        for name, kernel in KERNELS.items()
        for bits, machine in product(kernel.sizes[:-1], MACHINES.values())  # test_contract has 256.
        if machine != NARROW or bits == 160  # It runs the F1611's code, but for `pushm`.
    ],
    ids=str,
)
def test_every_size_is_right(name, bits, machine):
    assert is_right(name, bits, machine, rounds=8)


@pytest.mark.parametrize(
    "each",
    [
        case(x, is_quick=is_quick(x.kernel, x.bits, (x.chip, x.multiplier)) and not x.modulus)
        for x in CASES
    ],
    ids=lambda each: " ".join(map(str, each)),
)
def test_the_measured_table_is_fresh(each):
    assert costs(each.load()) == MEASURED[each], "run ./run refresh"


@pytest.mark.parametrize(
    ("contract", "bits", "limit"),
    [
        ("mul", 160, 1300),
        ("mul", 256, 3300),
        ("sqr", 160, 990),
        ("sqr", 256, 2400),
        ("field_mul", 160, 2540),
        ("opf_mul", 160, 1750),
    ],
)
def test_cycle_limits(contract, bits, limit):
    """These are our targets, so refreshing the table cannot make a slower kernel pass."""
    assert fastest(contract, bits, F1611) <= limit


def test_we_are_faster_than_every_figure_of_the_survey():
    rows = list(beside_the_survey(MEASURED))
    assert len(rows) == 24
    assert [row for row in rows if row[-1] >= row[-2]] == []


@pytest.mark.exhaustive
def test_reproduce_measures_what_the_manual_shows():
    tables = [avrkit.reproduce(f"seo2014_table{k}") for k in (4, 5)]
    ours = [cycles for table in tables for cycles in table.measured]
    assert ours == [row[-1] for row in beside_the_survey(MEASURED)]


def test_compare_keeps_the_chips_and_multipliers_apart():
    kernels = [avrkit.load("product_scanning", 160, **on(each)) for each in (F1611, NARROW, WIDE)]
    assert list(avrkit.compare(*kernels).published) == [1586, 1565, 1299, 741]
    assert "MSP430" not in str(avrkit.compare(avrkit.load("product_scanning", 160)).method)


def test_the_manuals_answers():
    def is_faster(one, other, machine, bits=160):
        first, second = (MEASURED[Case(name, bits, *machine)].cycles for name in (one, other))
        return first < second

    for machine, bits in product(MACHINES.values(), (160, 192, 224, 256)):
        for caching in ("operand_caching", "consecutive_operand_caching"):
            assert is_faster("product_scanning", caching, machine, bits)
        is_narrow = machine != WIDE
        assert is_faster("sqr_sliding_block", "sqr_lazy_doubling", machine, bits) == is_narrow
        rows_win = is_narrow or bits <= 192
        assert is_faster("operand_scanning", "product_scanning", machine, bits) == rows_win
        assert is_faster("opf_mul_unrolled", "field_mul", machine, bits)


@pytest.mark.parametrize(
    ("bits", "modulus", "machine"),
    [
        case(bits, modulus, machine, is_quick=bits < 160 and machine == F1611)
        for machine in (F1611, WIDE)
        for bits, modulus in [
            (96, 2**96 - 2**64 + 1),  # By blocks, subtracting.
            (96, 2**96 - 2**48 - 1),  # By blocks, adding.
            (96, 2**96 - 17),  # By digits.
            (160, 3),
            (160, 2**160 - 1),
            (160, 2**159 + 1),
            (160, 2**100 + 277),
            (160, 2**160 - 2**31 - 1),
            (160, 3**100 << 1 | 2**32 - 1),  # Dense, but q is free.
            (144, 2**130 - 5),
            (176, 2**176 - 233),
            (192, 2**192 - 2**64 - 1),
            (224, 2**224 - 2**96 + 1),
            (256, 2**256 - 2**224 + 2**192 + 2**96 - 1),
            (256, 2**255 - 19),
            (256, 2**256 - 2**32 - 977),
            (256, BN254),
            (256, 3**161 | 2**32 - 1),
        ]
    ],
    ids=str,
)
def test_any_modulus_will_do(bits, modulus, machine):
    assert is_right("field_mul", bits, machine, modulus=modulus)


@pytest.mark.exhaustive
@pytest.mark.parametrize("u", [0x8000, 0x8001, 0xFF4C, 0xFFFF])
def test_any_u_will_do(u):
    assert is_right("opf_sqr_unrolled", 160, F1611, u=u)


@pytest.mark.parametrize("name", ["field_mul", "opf_mul_unrolled"])
def test_a_field_product_writes_z_last_so_it_may_be_an_operand(name):
    phases = avrkit.load(name, 160, **on(F1611)).assembly.split("\n; ")
    assert [phase.split("\n")[0] for phase in phases if "z[" in phase] == ["reduction: store"]


OPTIONS = {
    "operand_scanning": ("d", 7, 3),
    "hybrid": ("d", 3, 1),
    "operand_caching": ("e", 3, 1),
    "consecutive_operand_caching": ("e", 3, 1),
}


@pytest.mark.exhaustive
@pytest.mark.parametrize(("name", "bits"), list(product(OPTIONS, (80, 224))))
def test_every_value_of_an_option_is_right(name, bits):
    option, *most = OPTIONS[name]
    for machine, largest in zip((F1611, WIDE), most, strict=True):
        for value in range(1, largest + 1):
            assert is_right(name, bits, machine, rounds=8, **{option: value})


@pytest.mark.parametrize("name", OPTIONS)
def test_an_option_out_of_range_is_refused(name):
    option, *most = OPTIONS[name]
    for machine, largest in zip((F1611, WIDE), most, strict=True):
        for value in (0, largest + 1):
            with pytest.raises(avrkit.InputError, match=f"Choose {option} from 1 to {largest}"):
                avrkit.load(name, 160, **{option: value}, **on(machine))


def test_a_shift_other_than_montgomerys_is_refused():
    assert avrkit.load("field_mul", 160, shift=160, **on(F1611)).shift == 160
    with pytest.raises(avrkit.InputError, match="Give shift=160"):
        avrkit.load("field_mul", 160, shift=0, **on(F1611))


@pytest.mark.parametrize("width", [1, 2])
def test_signed_digits_add_up(width):
    for words in product((0, 1, 0xFFFE, 0xFFFF), repeat=6):
        number = sum(word << 16 * k for k, word in enumerate(words))
        digits = signed_digits(number, width)
        assert sum(digit << 16 * k for k, digit in digits.items()) == number
        assert all(0 < abs(digit) < 1 << 16 * width for digit in digits.values())
    assert signed_digits(2**160 - 2**31 - 1, 1) == {0: 0xFFFF, 1: 0x7FFF - 0x10000, 10: 1}


@pytest.mark.parametrize("name", KERNELS)
def test_a_kernel_has_its_avr_relatives_contract_and_opens_with_it(name):
    assert find_kernel(name, MSP430F1611).contract == find_kernel(name).contract
    header = load(name, 64, **on(F1611)).assembly.split("*/")[0]
    for heading in ("z := ", "Requires", "Ensures", "Overlap", "Timing", "Source"):
        assert heading in header
