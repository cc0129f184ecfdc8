"""Every entry of the catalogue, at every size, against its contract."""

import sys
from importlib import import_module
from pathlib import Path

import pytest
from support import CHECKOUT, breaches, case, is_ever_wrong, load

import avrkit
from avrkit.api.load import catalogue
from avrkit.spec.inputs.vectors import hard_vectors
from avrkit.spec.named_contracts import contract_parameters, make_contract

# A call on a curve takes millions of cycles, so test_curves.py tests those, with fewer calls.
KERNELS = {name: kernel for name, kernel in catalogue().items() if not kernel.is_curve}


def having(parameter):
    return [name for name, k in KERNELS.items() if parameter in contract_parameters(k.contract)]


def sizes_to_test(kernel):
    """Every size up to 256 bits, and those where a displacement or a loop counter overflows."""
    edges = (264, 288, 480, 512, 544, 1024, 1056, *kernel.sizes[-2:])
    return [bits for bits in kernel.sizes if bits <= 256 or bits in edges]


@pytest.mark.parametrize(
    ("name", "bits"),
    [
        case(
            name,
            bits,
            is_quick=bits in (k.sizes[0], 72, 192, 544) or (name, bits) == ("karatsuba", 256),
        )
        for name, k in KERNELS.items()
        for bits in sizes_to_test(k)
    ],
)
def test_contract(name, bits):
    # Each kernel gets about the same time, shared among its sizes.
    assert breaches(name, bits, effort=0.4 / len(sizes_to_test(KERNELS[name]))) == []


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", [x for x, k in KERNELS.items() if sizes_to_test(k) != [*k.sizes]])
def test_a_kernel_is_right_at_its_other_sizes(name):
    kernel = KERNELS[name]
    parameters = {"u": 0xFF4C} if name in having("u") else {}  # Spares a search for each prime.
    for bits in sorted({*kernel.sizes} - {*sizes_to_test(kernel)}):
        assert not is_ever_wrong(avrkit.load(name, bits, **parameters).internals.routine, 1), bits


@pytest.mark.parametrize(
    ("name", "bits"),
    [(x, bits) for x in having("u") for bits in (64, 160) if bits in KERNELS[x].sizes],
)
@pytest.mark.parametrize(
    "u", [case(u, is_quick=u == 0xFFFF) for u in (0x8000, 0x8001, 0xFF00, 0xFF4C, 0xFFFF)]
)
def test_any_u_will_do(name, bits, u):
    assert breaches(name, bits, effort=0.03, u=u) == []


@pytest.mark.parametrize("name", having("modulus"))
@pytest.mark.parametrize(
    "modulus",
    [
        2**160 - 1,
        3,
        *(case(m, is_quick=False) for m in (2**159 + 1, 2**160 - 2**31 - 1, 2**100 + 277)),
    ],
)
def test_any_modulus_will_do(name, modulus):
    if KERNELS[name].contract == "modmul":
        modulus |= 2**159
    assert breaches(name, 160, effort=0.03, modulus=modulus) == []


def test_every_hard_vector_runs_and_agrees_with_its_stored_answer():
    assert len(hard_vectors()) > 80
    for vector in hard_vectors():
        contract = make_contract(vector.contract, vector.bits, **vector.parameters)
        assert vector.suits(contract)
        names = [k.name for k in catalogue().values() if k.contract == vector.contract]
        names = [name for name in names if vector.bits in KERNELS[name].sizes]
        assert names
        for name in names:
            run = load(name, vector.bits, **vector.parameters).run(*vector.operands)
            assert run.result % contract.modulus == vector.expected, vector.reason


def test_every_source_file_is_used_by_a_kernel_or_a_model():
    for path in CHECKOUT.glob("kernels/avr/*/model.py"):
        import_module(f"avrkit.kernels.avr.{path.parent.name}.model")
    rolled = [kernel for kernel in catalogue().values() if kernel.is_rolled]
    included = {path.resolve() for kernel in rolled for path in kernel.files()}
    imported = {
        Path(module.__file__).resolve()
        for name, module in list(sys.modules.items())
        if name.startswith("avrkit.kernels.")
    }
    present = {path for path in CHECKOUT.glob("kernels/avr/*/*.*") if path.suffix != ".pyc"}
    assert present - included - imported == set()


@pytest.mark.parametrize("name", avrkit.sizes())
def test_every_kernel_opens_with_its_contract(name):
    header = next(iter(load(name).internals.source.standalone.values())).split("*/")[0]
    for heading in ("z := ", "Requires", "Ensures", "Overlap", "Timing", "Source"):
        assert heading in header
