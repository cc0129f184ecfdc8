"""Scalar multiplication on elliptic curves: C over the field kernels."""

from functools import partial
from pathlib import Path

from avrkit.spec.curves.curve import CURVE_BITS
from avrkit.targets.avr.curve_kernel import CurveKernel
from avrkit.targets.avr.kernel import Kernel

from .. import opf, p192
from .constants import (
    glv_constants,
    montgomery_constants,
    p192_ladder_constants,
    weierstrass_constants,
)

_HERE = Path(__file__).parent
_FIELD_KERNELS = {kernel.name: kernel for kernel in (*opf.KERNELS, *p192.KERNELS)}


def _field(**names: str) -> dict[str, Kernel]:
    return {role: _FIELD_KERNELS[name] for role, name in names.items()}


def _opf_field(suffix: str) -> dict[str, Kernel]:
    roles = ("mul", "sqr", "add", "sub", "mul16")
    return _field(**{role: f"opf_{role}{suffix}" for role in roles}, inv="opf_inv")


def _p192_field(mul: str, sqr: str) -> dict[str, Kernel]:
    return _field(mul=mul, sqr=sqr, add="p192_add", sub="p192_sub", reduce="p192_reduce")


def _headers(*names: str) -> tuple[Path, ...]:
    return tuple(_HERE / f"{name}.h" for name in ("bytes", "field", *names))


_BASIC = ("mul", "sqr", "add", "sub")
_over_opf = partial(
    CurveKernel,
    sizes=CURVE_BITS,
    fields={"unrolled": _opf_field("_unrolled"), "rolled": _opf_field("")},
)
_on_montgomery = partial(_over_opf, includes=_headers("montgomery"), constants=montgomery_constants)
_glv_formula = partial(
    _over_opf,
    reference="Cohen, Miyaji and Ono (1998)",
    includes=_headers("weierstrass", "jacobian"),
    calls=_BASIC,
    constants=weierstrass_constants,
)
_glv_product = partial(
    _over_opf,
    contract="glv_scalar_mul",
    includes=_headers("weierstrass", "jacobian", "variable_time"),
    calls=(*_BASIC, "inv"),
    constant_time=False,
)
_on_p192 = partial(
    CurveKernel,
    contract="scalar_mul",
    sizes=(192,),
    fields={
        "rsr": _p192_field("p192_rsr_mul", "p192_rsr_sqr"),
        "plain": _p192_field("p192_mul", "p192_mul"),
    },
    calls=_BASIC,
)

KERNELS = (
    _on_p192(
        name="p192_scalar_mul",
        title="Scalar multiplication on NIST P-192, by a ladder that keeps no Z",
        reference="Hamburg (2020)",
        source=_HERE / "p192_scalar_mul.c",
        includes=_headers("weierstrass", "p192_inverse"),
        constants=p192_ladder_constants,
    ),
    _on_p192(
        name="p192_window",
        title="Scalar multiplication on NIST P-192, by signed windows and a masked table",
        reference="Joye and Tunstall (2009)",
        source=_HERE / "p192_window.c",
        includes=_headers("weierstrass", "jacobian", "p192_inverse"),
        constants=weierstrass_constants,
    ),
    _on_montgomery(
        name="opf_ladder",
        title="Scalar multiplication on a Montgomery curve, x only, by the ladder",
        reference="Liu, Großschädl and Wong (2014)",
        contract="ladder_scalar_mul",
        source=_HERE / "opf_ladder.c",
        calls=(*_BASIC, "mul16"),
    ),
    _glv_product(
        name="opf_glv",
        title="Scalar multiplication on a GLV curve, by two half scalars in joint sparse form",
        reference="Liu, Großschädl and Wong (2014)",
        source=_HERE / "opf_glv.c",
        constants=glv_constants,
    ),
    _glv_product(
        name="opf_double_and_add",
        title="Scalar multiplication on a GLV curve, by double-and-add, which leaks its scalar",
        reference="Hankerson, Menezes and Vanstone (2004)",
        source=_HERE / "opf_double_and_add.c",
        constants=weierstrass_constants,
    ),
    _on_montgomery(
        name="ladder_point_add",
        title="Differential addition on a Montgomery curve",
        reference="Montgomery (1987)",
        contract="ladder_point_add",
        source=_HERE / "ladder_point_add.c",
        calls=_BASIC,
    ),
    _on_montgomery(
        name="ladder_point_double",
        title="Doubling on a Montgomery curve",
        reference="Montgomery (1987)",
        contract="ladder_point_double",
        source=_HERE / "ladder_point_double.c",
        calls=(*_BASIC, "mul16"),
    ),
    _glv_formula(
        name="glv_point_add",
        title="Mixed Jacobian and affine addition on a GLV curve",
        contract="glv_point_add",
        source=_HERE / "glv_point_add.c",
    ),
    _glv_formula(
        name="glv_point_double",
        title="Jacobian doubling on a GLV curve",
        contract="glv_point_double",
        source=_HERE / "glv_point_double.c",
    ),
)
