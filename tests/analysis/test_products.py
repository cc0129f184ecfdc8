import pytest
from support import SMALL_MUL, altered, assemble, load, products_of

from avrkit.analysis.arithmetic.numbers import MULTIPLICATION, REDUCTION, SQUARING
from avrkit.api.curves import sample_run
from avrkit.api.load import catalogue


def of(name, bits):
    # Zero operands show nothing by themselves, so labels must come from other runs.
    found = products_of(load(name, bits).run(0, 0).internals.call)
    assert found.unlabelled == []
    return found


def places(found, rhombus=MULTIPLICATION):
    return [product.place for product in found.labelled if product.rhombus == rhombus]


def test_operand_scanning_goes_by_rows():
    assert places(of("operand_scanning", 40)) == [(i, j) for i in range(5) for j in range(5)]


def test_product_scanning_goes_by_columns():
    order = places(of("product_scanning", 40))
    assert len(set(order)) == 25
    assert order == sorted(order, key=sum)


@pytest.mark.parametrize("name", ["karatsuba", "p192_rsr_mul"])
def test_karatsuba_has_nine_whole_blocks(name):
    found = of(name, 192)
    assert [block[:4] for block in found.blocks(MULTIPLICATION)] == [
        (12, 0, 12, 1),
        (6, 0, 6, 1),
        (18, 0, 6, 2),
        (18, 12, 6, 1),
    ]
    order = places(found)
    assert len(set(order)) == len(order) == 324
    tiles = list(dict.fromkeys((i // 6, j // 6) for i, j in order))
    assert tiles == [(2, 0), (3, 1), (3, 0), (0, 0), (1, 0), (1, 1), (2, 2), (3, 2), (3, 3)]


@pytest.mark.parametrize("u", [0xCD3E, 0x8080])  # The second has two equal bytes.
def test_opf_reduction_meets_only_the_top_of_p(u):
    found = products_of(load("opf_mul", 160, u=u).run(0, 0).internals.call)
    assert sorted(places(found, REDUCTION)) == [(i, j) for i in range(20) for j in (18, 19)]
    word_columns = [i // 4 + j // 4 for i, j in (p.place for p in found.labelled)]
    assert (len(word_columns), word_columns) == (440, sorted(word_columns))


# These multiply by numbers of their own making, such as a reciprocal.
NOT_A_RHOMBUS = ("opf_mul16", "opf_mul16_unrolled", "opf_inv")


@pytest.mark.parametrize(
    "name",
    [name for name, k in catalogue().items() if name not in NOT_A_RHOMBUS and not k.is_curve],
)
def test_every_multiplication_of_every_method_is_accounted_for(name):
    run = sample_run(load(name))
    found = products_of(run.internals.call)
    assert found.unlabelled == []
    assert len(found.labelled) + len(found.for_quotient) == run.instructions.get("mul", 0)


@pytest.mark.parametrize("name", ["karatsuba_rps", "sqr_karatsuba_rps"])
@pytest.mark.parametrize("bits", [544, 1024])
def test_deep_and_uneven_splits_are_followed(name, bits):
    found = products_of(load(name, bits).internals.sample)
    assert found.blocks(found.main)
    assert found.unlabelled == []


def test_a_square_is_the_upper_triangle():
    found = products_of(load("sqr_sliding_block", 48).run(0).internals.call)
    assert sorted(places(found, SQUARING)) == [(i, j) for i in range(6) for j in range(i + 1)]


def test_a_general_modulus_fills_the_second_rhombus():
    found = products_of(load("mont_cios", 32, modulus=0x01010101).run(0, 0).internals.call)
    assert places(found, REDUCTION) == [(i, j) for i in range(4) for j in range(4)]
    assert len(found.for_quotient) == 4


@pytest.mark.parametrize(("bits", "d"), [(96, 4), (192, 4), (96, 2), (48, 1)])
def test_sums_of_digits_stand_above_the_diagonal(bits, d):
    blocks = products_of(load("pairwise", bits, d=d).internals.sample).blocks(MULTIPLICATION)
    assert {(b.i, b.j, b.size, b.split.mark) for b in blocks} == {
        (i, j, d, "Σ") for i in range(0, bits // 8, d) for j in range(0, i, d)
    }


def test_anyones_kernel_is_labelled_from_its_machine_code():
    assert places(products_of(assemble(SMALL_MUL).call((1, 1)))) == [(0, 0), (1, 1), (1, 0), (0, 1)]


def test_what_matches_nothing_is_left_unlabelled():
    found = products_of(altered("clr r1\n", "swap r22\nmul r22, r20\nclr r1\n").call((1, 1)))
    assert (len(found.labelled), len(found.unlabelled)) == (4, 1)


def test_on_a_path_that_random_operands_never_take_only_moved_limbs_are_named():
    routine = altered("clr r1\n", "or r22, r23\nbrne 1f\nmul r22, r20\n1: clr r1\n")
    found = products_of(routine.call((0, 1)))
    assert (places(found), len(found.unlabelled)) == ([(0, 0), (1, 1), (1, 0), (0, 1)], 1)
