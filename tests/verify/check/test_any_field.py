"""Kernels of a user's own under the `field_*` contracts: right ones pass, and wrong ones do not."""

import pytest
from field_kernels import linear, montgomery, sparse, sparse_signed, two_folds
from support import case, load

import avrkit
from avrkit.machine.routine import MAX_CYCLES
from avrkit.verify.check.survey import survey

P224, P256 = "2^224 - 2^96 + 1", "2^256 - 2^224 + 2^192 + 2^96 - 1"
FOLDS = ("no second fold", "short second fold", "no top carry")
# The generator, the operation, bits, the modulus, the shift, and the bugs that it can have.
QUICK = [
    (two_folds, "mul", 64, "2^63 - 25", 0, (*FOLDS, "short last fold")),
    (linear, "sub", 64, "2^61 - 1", 0, ("one correction",)),
]
LONG = [
    (two_folds, "mul", 256, "2^255 - 19", 0, (*FOLDS, "short last fold")),
    (two_folds, "sqr", 256, "2^256 - 2^32 - 977", 0, (*FOLDS, "short last fold")),
    (two_folds, "mul", 160, "2^130 - 5", 0, (*FOLDS, "short last fold")),
    (two_folds, "sqr", 160, "2^160 - 255", 0, FOLDS),  # Not a prime.
    (sparse, "mul", 224, P224, 0, FOLDS),
    (sparse, "mul", 256, P256, 128, FOLDS),
    (montgomery, "mul", 256, P256, 256, ("no top carry", "short correction")),
    (linear, "add", 256, "2^255 - 19", 0, ("one correction",)),
    (linear, "sub", 224, P224, 0, ("one correction", "short correction")),
    (sparse_signed, "mul", 256, P256, 0, FOLDS),
    # "no top carry" is no known bug for these two moduli. For the second, that kernel is proved.
    # For P-224, it would take a square whose sum is at the very end of its range.
    (sparse_signed, "sqr", 224, P224, 0, ("no second fold", "short second fold")),
    # Not a prime, so no square root can aim at the carry that a short second fold drops.
    (sparse_signed, "sqr", 160, "2^160 - 2^64 + 1", 0, ("no second fold",)),
    (montgomery, "mul", 256, "2^255 - 19", 256, ("no top carry", "short correction")),
    (montgomery, "sqr", 160, "2^120 - 119", 160, ("no top carry", "short correction")),
]


def built(row, bug=None):
    generator, operation, bits, modulus, shift, _ = row
    return avrkit.build(generator(bug), f"field_{operation}", bits, modulus=modulus, shift=shift)


@pytest.mark.parametrize("row", [case(row, is_quick=row in QUICK) for row in QUICK + LONG])
def test_a_right_kernel_is_proved(row):
    assert built(row).prove().status == "proved"


@pytest.mark.parametrize("row", [case(row, is_quick=row in QUICK) for row in QUICK + LONG])
def test_the_generated_inputs_alone_tell_right_from_wrong(row):
    assert not survey(built(row).internals.routine, 0, 0.1, MAX_CYCLES).wrong
    for bug in row[-1]:
        routine = built(row, bug).internals.routine
        assert all(survey(routine, seed, 1, MAX_CYCLES, True).wrong for seed in range(5)), bug


@pytest.mark.parametrize(
    ("name", "bits"),
    [
        case("p192_add", 192, is_quick=True),
        *(case(f"p192_{x}", 192, is_quick=False) for x in ("mul", "rsr_mul", "rsr_sqr", "sub")),
        *(case(f"opf_{x}_unrolled", 160, is_quick=False) for x in ("mul", "sqr", "add", "sub")),
    ],
)
def test_our_kernels_meet_the_matching_contract(name, bits):
    ours = load(name, bits)
    field = ours.internals.contract.field
    contract = f"field_{ours.contract[-3:]}"
    kernel = avrkit.build(ours.assembly, contract, modulus=field.modulus, shift=field.shift)
    assert kernel.check().passed


def test_a_kernel_for_another_shift_is_told_which():
    kernel = avrkit.build(montgomery(), "field_mul", modulus="2^31 - 1 - 2^8")
    assert "`--set shift=32`" in str(kernel.check(raises=False))


def test_a_kernel_for_reduced_operands_is_told_so_but_a_wrong_one_is_not():
    for generator, is_told in ((linear("one correction"), True), (two_folds(), False)):
        kernel = avrkit.build(generator, "field_add", modulus="2^31 - 1")
        assert ("operands were below p" in str(kernel.check(raises=False))) == is_told


@pytest.mark.parametrize(
    ("modulus", "bits", "shift", "shown"),
    [
        ("2^255 - 19", 256, 0, "× 38"),
        ("2^256 - 2^32 - 977", 256, 0, "+m·w4"),
        ("2^130 - 5", 136, 0, "× 320"),
        ("2^127 - 1", 128, 128, "fold w0"),
        (P224, 256, 0, "fold w15"),
        (P256, 256, 100, "fold w16"),
    ],
)
def test_each_word_of_a_fold_diagram_lands_on_a_congruent_sum(modulus, bits, shift, shown):
    kernel = avrkit.build("ret", "field_mul", bits, modulus=modulus, shift=shift)
    figure, p = avrkit.fold_diagram(kernel), kernel.modulus
    for source, rows in figure.data.groupby("from bit"):
        landed = sum(int(x) << k for x, k in zip(rows.times, rows["to bit"], strict=True))
        assert (landed - pow(2, source, p)) % p == 0
    assert shown in figure.to_svg()


@pytest.mark.parametrize(("modulus", "shift"), [(3**100, 0), ("2^255 - 19", 256)])
def test_a_modulus_that_is_not_folded_has_no_diagram(modulus, shift):
    kernel = avrkit.build("ret", "field_mul", modulus=modulus, shift=shift)
    with pytest.raises(avrkit.InputError, match="reduced by multiplying"):
        avrkit.fold_diagram(kernel)


def test_a_generators_option_named_shift_is_the_contracts_too():
    def kernel(asm, n, *, shift=32):
        (montgomery() if shift else two_folds())(asm, n)

    for given in ({}, {"shift": 0}):
        assert avrkit.build(kernel, "field_mul", modulus="2^31 - 1", **given).run(3, 5).correct
