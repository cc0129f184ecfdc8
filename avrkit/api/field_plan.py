"""`field_plan`: the field generator's reasons, without building a kernel."""

import importlib

from avrkit.api.load import find_kernel
from avrkit.spec.field_plan import FieldPlan
from avrkit.spec.named_contracts import default_bits
from avrkit.spec.numbers import Number


def field_plan(
    modulus: Number, bits: Number | None = None, *, shift: Number | None = None
) -> FieldPlan:
    """How the AVR's `field_*` kernels work modulo this number, what else was weighed, and why.

    The arguments are as for `load`. Given a `shift`, it weighs only the reductions at that shift.
    """
    kernel, given = find_kernel("field_mul"), {"modulus": modulus}
    size = default_bits(kernel.contract, given, kernel.sizes) if bits is None else bits
    contract, _ = kernel.configure(size, **given, **({} if shift is None else {"shift": shift}))
    # The top-level kernels/ folder is installed as avrkit.kernels, which static tools cannot see.
    explain = importlib.import_module("avrkit.kernels.avr.field").explain
    fixed = None if shift is None else contract.shift
    plan: FieldPlan = explain(contract.n_bytes, contract.modulus, fixed)
    return plan
