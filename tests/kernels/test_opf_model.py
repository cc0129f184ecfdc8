"""The unrolled OPF products take the steps of their model, and hold what their headers say."""

import inspect
from random import Random

import pytest
from avrkit.kernels.avr.opf import model
from support import case, load

from .phase_states import follow, kinds

U = {160: 0xCD3E, 192: 0xD7B2, 224: 0xC5D3, 256: 0x9192}
T_FLAG_MNEMONICS = ("bst", "bld", "set", "clt")


def hard_operands(kernel, count):
    """Random ones, and those with the longest borrows, the largest S and S = 0."""
    r, p, random = 1 << kernel.bits, kernel.modulus, Random(0)
    v = 1 << kernel.bits // 2
    pairs = [(a, b) for a in (1, p - 1, p, r - 1) for b in (1, r - 1)]
    pairs += [(0, 0), (v, v), (v - 1, v + 1), (r - v, r - 1), (r >> 1, 2)]
    pairs += [(random.randrange(r), random.randrange(r)) for _ in range(24)]
    return [pair[:count] for pair in pairs]


def followed(name, bits, u, functions=None):
    kernel = load(f"{name}_unrolled", bits, u=u)

    def aligned(*given, note):
        """The kernel has a "combine" for each part of the square; the model has the last two."""
        for _ in range(kernel.assembly.count("; square: M: combine\n") - 2):
            note("square: M: combine")
        return (functions or vars(model))[name](*given, bits // 8, u, note)

    return follow(kernel, aligned, hard_operands(kernel, 2 if name == "opf_mul" else 1))


@pytest.mark.parametrize("name", ["opf_mul", "opf_sqr"])
@pytest.mark.parametrize(
    ("bits", "u"),
    [
        *U.items(),
        *(case(bits, u, is_quick=bits == 160) for bits in U for u in (0x8001, 0xFFFF)),
    ],
)
def test_the_kernel_takes_the_models_steps_and_keeps_them_where_it_says(name, bits, u):
    places, n = followed(name, bits, u), bits // 8
    product = places["product" if name == "opf_mul" else "square", "product"]
    assert "stack" in kinds(product[:n])
    if name == "opf_mul":
        assert "r" in kinds(product[n if n <= 24 else 3 * n // 2 :])
    assert "stack" in kinds(places["subtract q u: block 0", "q"])
    assert "r" in kinds(places["subtract q u: block 0", "low_borrow"])
    assert "r" in kinds(places["subtract q u: block 0", "high_borrow"])
    assert "C" in kinds(places["subtract q u", "C"])


@pytest.mark.parametrize(("name", "operands"), [("mul", (3, 5)), ("sqr", (3,))])
def test_only_karatsubas_product_uses_the_t_flag(name, operands):
    trace = load(f"opf_{name}_unrolled", 160, u=U[160]).run(*operands).trace
    uses = (i for i in range(len(trace)) if trace.instruction(i).mnemonic in T_FLAG_MNEMONICS)
    assert {trace.phase(i)[0] for i in uses} == ({"product"} if name == "mul" else set())


def test_the_squares_quarters_are_in_the_frame_and_its_operands_in_registers():
    places = followed("opf_sqr", 160, U[160])
    for symbol in ("L_A", "G_A", "G_B"):
        assert "stack" in kinds(places["square: difference", symbol])
    for phase, symbol in (("L", "L_B"), ("H", "a_B"), ("difference", "difference")):
        assert "r" in kinds(places[f"square: {phase}", symbol])


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("result + C * p", "result % p", "results differ"),
        # These give the right result, by steps that the kernel does not take.
        ("[3] * ((n - 2 * n_narrow) // 3) + [2] * n_narrow", "[4] * (n // 4)", "block 0.*nowhere"),
        ("C=C", "C=1 - C", "of C is nowhere"),
    ],
)
def test_a_broken_model_is_caught(old, new, complaint):
    source, broken = inspect.getsource(model), {"__package__": model.__package__}
    assert source.count(old) == 1
    exec(source.replace(old, new), broken)
    with pytest.raises(AssertionError, match=complaint):
        followed("opf_mul", 160, U[160], broken)
