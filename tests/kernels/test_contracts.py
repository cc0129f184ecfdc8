"""Every entry of the catalogue, at every size, against its contract."""

import pytest
from support import CHECKOUT, load

import avrkit
from avrkit import catalogue
from avrkit.arith.contracts import make_contract
from avrkit.arith.vectors import hard_vectors
from avrkit.check.contract import contract_breaches

ENTRIES = [(name, bits) for name, sizes in avrkit.sizes().items() for bits in sizes]


@pytest.mark.parametrize(("name", "bits"), ENTRIES)
def test_contract(name, bits):
    # A kernel with few sizes is hand-scheduled, with more carries to miss, and gets more trials.
    trials = 4000 if len(avrkit.sizes()[name]) < 10 else 400 if bits <= 256 else 25_000 // bits
    assert list(contract_breaches(avrkit.load(name, bits)._routine, trials)) == []


@pytest.mark.parametrize("u", [0x8000, 0x8001, 0xFF00, 0xFF4C, 0xFFFF])
@pytest.mark.parametrize("bits", [64, 160])
def test_opf_mul_takes_any_u(bits, u):
    assert list(contract_breaches(load("opf_mul", bits, u=u)._routine, 400)) == []


def test_every_hard_vector_runs_and_agrees_with_its_stored_answer():
    assert len(hard_vectors()) > 80
    for vector in hard_vectors():
        contract = make_contract(vector.contract, vector.bits, **vector.parameters)
        assert vector.suits(contract)
        names = [k.name for k in catalogue.entries().values() if k.contract == vector.contract]
        assert names
        for name in names:
            run = load(name, vector.bits, **vector.parameters).run(*vector.operands)
            assert run.result % contract.modulus == vector.expected, vector.reason


def test_every_source_file_is_listed():
    listed = set()
    for kernel in catalogue.entries().values():
        path = kernel.source if kernel.is_rolled else kernel.source.__code__.co_filename
        listed.add(str(path).split("kernels/")[-1])
    present = {
        str(path.relative_to(CHECKOUT / "kernels"))
        for path in (CHECKOUT / "kernels").glob("*/*.*")
        if path.parent.name not in ("blocks", "__pycache__") and path.name != "__init__.py"
    }
    assert present == listed


@pytest.mark.parametrize("name", avrkit.sizes())
def test_every_kernel_opens_with_its_contract(name):
    header = load(name).assembly.split("*/")[0]
    for heading in ("z := ", "Requires", "Ensures", "Overlap", "Timing", "Source"):
        assert heading in header
