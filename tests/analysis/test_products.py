from collections import Counter

import pytest
from support import SMALL_MUL, altered, assemble, case, load, products_of
from user_kernels import (
    Karatsuba,
    Toom,
    doubling_a_half,
    folded,
    modelled,
    montgomery,
    split,
    zero_padded,
)

from avrkit.analysis.arithmetic.blocks import corner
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
NOT_A_RHOMBUS = (
    "opf_mul16",
    "opf_mul16_unrolled",
    "opf_inv",
    "p25519_a24",
    "p25519_reduce",
    "p256_reduce",
)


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


def whole(kernel):
    """Its products, each of which must have a name of its own."""
    run = sample_run(kernel)
    found = products_of(run.internals.call)
    assert run.correct
    assert len({(each.left, each.right) for each in found.labelled}) == run.instructions["mul"]
    return found


def splits(middle):
    two, three = Karatsuba((1, 1), middle), Karatsuba((1, 1, 1), middle)
    return {  # The tree, the bytes, and how many middle products it has.
        "3": (three, 12, 3),
        "3 of a byte": (three, 3, 3),
        "4 + 4 + 3": (three, 11, 3),
        "4 + 3": (two, 7, 1),
        "5 + 3": (Karatsuba((5, 3), middle), 8, 1),
        "3 + 5": (Karatsuba((3, 5), middle), 8, 1),
        "4": (Karatsuba((1,) * 4, middle), 12, 6),
        "5": (Karatsuba((1,) * 5, middle), 10, 10),
        "3 then 2": (three._replace(inner=two), 12, 3 + 6),
        "2 then 3": (two._replace(inner=three), 12, 1 + 3 * 3),
        "2 then 2, unevenly": (two._replace(inner=two), 13, 1 + 3),
    }


QUICK_SPLITS = {("3 then 2", "absolute", "mul"), ("5 + 3", "carry", "sqr")}


@pytest.mark.parametrize(
    ("shape", "middle", "contract"),
    [
        case(*each, is_quick=each in QUICK_SPLITS)
        for middle in ("absolute", "signed", "sum", "carry")
        for shape in splits(middle)
        for each in ((shape, middle, "mul"), (shape, middle, "sqr"))
    ],
)
def test_a_users_split_is_found_whole(shape, middle, contract):
    tree, n_bytes, middles = splits(middle)[shape]
    found = whole(split(tree, n_bytes, contract))
    blocks = {(*block[:2], block.depth): block for block in found.blocks(found.main)}
    assert len(blocks) == len(found.blocks(found.main)) == middles
    spots = {(each.place, seat) for each, seat in zip(found.labelled, found.seats(), strict=True)}
    assert len(spots) == len(found.labelled)
    for each in found.labelled:
        if path := each.left.splits:
            assert blocks[*corner(path), len(path)].holds(each.place)


def test_the_savings_of_a_three_way_split_add_up():
    found = whole(split(Karatsuba((1, 1, 1)), 6))
    assert [block.saving() for block in found.blocks(MULTIPLICATION)] == [
        (0, 2, 2, 2, 4),
        (0, 4, 2, 2, 4),
        (2, 4, 2, 2, 4),
    ]
    assert len(found.labelled) == 6 * 6 - 3 * 4


@pytest.mark.parametrize(
    ("inner", "n_bytes", "contract"),
    [
        case(None, 6, "mul", is_quick=True),
        case(None, 11, "sqr", is_quick=False),
        case(Karatsuba((1, 1)), 21, "mul", is_quick=False),
    ],
)
def test_tooms_points_are_found(inner, n_bytes, contract):
    found = whole(split(Toom(inner), n_bytes, contract))
    assert {"a(1)[0]", "a(-1)[0]", "a(2)[0]"} < {str(each.left) for each in found.labelled}
    assert not all(each.has_column for each in found.labelled)


@pytest.mark.exhaustive
def test_a_square_may_double_a_factor():
    assert places(whole(doubling_a_half()), ("2a", "a")) == [
        (i, j) for i in (2, 3, 4) for j in (0, 1)
    ]


@pytest.mark.exhaustive
def test_zeros_that_pad_a_short_half_are_drawn():
    assert whole(zero_padded()).sides(MULTIPLICATION) == (8, 8)


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        case("low half", {("a", "b"): 10}, is_quick=False),
        case("multiply and add", {("a", "b"): 16}, is_quick=False),
        case("two products", {("a", "b"): 16, ("a", "c"): 16}, is_quick=True),
        case("three factors", {("a", "b"): 16, ("(a·b)", "c"): 32}, is_quick=False),
        case("square", {("a", "a"): 10}, is_quick=False),
        case("cube", {("a", "a"): 10, ("(a·a)", "a"): 32}, is_quick=False),
        case("tenfold", {("a", "k"): 4}, is_quick=False),
    ],
)
def test_a_model_has_a_rhombus_for_each_product(name, counts):
    found = whole(modelled(name))
    assert Counter(each.rhombus for each in found.labelled) == counts
    assert found.rhombi == list(counts)


@pytest.mark.parametrize(
    ("p", "n_bytes", "length"),
    [
        case(2**63 - 25, 8, 1, is_quick=True),
        case(2**255 - 19, 32, 1, is_quick=False),
        case(2**130 - 5, 17, 2, is_quick=False),
        case(2**96 - 2**32 - 977, 12, 5, is_quick=False),
    ],
)
def test_a_fold_multiplies_the_high_half_by_a_constant(p, n_bytes, length):
    found = products_of(folded(p, n_bytes).internals.sample)
    assert found.rhombi == [MULTIPLICATION, ("h", "c")]
    assert places(found, ("h", "c")) == [(i, j) for i in range(n_bytes) for j in range(length)]
    assert len(found.by_constant + found.by_zero) == len(found.undrawn) == length**2


@pytest.mark.parametrize(
    ("p", "n_bytes", "steps"),
    [
        case(0xD35E4721, 4, 4, is_quick=True),
        case(0xD35E4721, 4, 6, is_quick=False),
        case(2**128 - 2**97 - 1, 16, 16, is_quick=False),  # Its bytes repeat, and -1/p is 1.
    ],
)
def test_a_built_in_modulus_fills_the_second_rhombus(p, n_bytes, steps):
    found = products_of(montgomery(p, n_bytes, steps).internals.sample)
    assert places(found, REDUCTION) == [(i, j) for i in range(steps) for j in range(n_bytes)]
    assert len(found.for_quotient) == len(found.undrawn) == steps


def test_a_product_with_zero_is_counted_and_given_no_place():
    found = products_of(altered("clr r1\n", "clr r2\nmul r22, r2\nclr r1\n").call((1, 1)))
    assert (len(found.labelled), len(found.by_zero)) == (4, 1)
