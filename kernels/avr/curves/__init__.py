"""Scalar multiplication on elliptic curves: C over the field kernels."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from avrkit.spec.curves.curve import CURVE_BITS
from avrkit.targets.avr.curve_kernel import CurveKernel
from avrkit.targets.avr.kernel import Kernel

from .. import field, opf, p192, rps
from .constants import (
    comb_constants,
    glv_constants,
    montgomery_constants,
    nist_constants,
    nist_ladder_constants,
    weierstrass_constants,
    x25519_constants,
)
from .field_kernels import multiple_and_sum, reduction


def _by_fold(name: str, title: str, source: Callable[..., None]) -> Kernel:
    return Kernel(
        name=name,
        title=title,
        reference="Solinas (1999)",
        contract=name,
        sizes=(256,),
        source=source,
    )


_BY_FOLD = (
    _by_fold("p25519_a24", "121666 a + b modulo 2^255 - 19, for X25519", multiple_and_sum),
    _by_fold("p25519_reduce", "Reduction of a product modulo 2^255 - 19", reduction),
    _by_fold("p256_reduce", "Reduction of a product modulo the prime of P-256", reduction),
)
_FIELD_KERNELS = {
    kernel.name: kernel
    for kernel in (*opf.KERNELS, *p192.KERNELS, *field.KERNELS, *rps.KERNELS, *_BY_FOLD)
}


def _in_c(name: str, file: str = "", **details: Any) -> CurveKernel:
    return CurveKernel(name=name, source=Path(__file__).with_name(file or f"{name}.c"), **details)


def _field(**names: str) -> dict[str, Kernel]:
    return {role: _FIELD_KERNELS[name] for role, name in names.items()}


def _opf_field(suffix: str) -> dict[str, Kernel]:
    roles = ("mul", "sqr", "add", "sub", "mul16")
    return _field(**{role: f"opf_{role}{suffix}" for role in roles}, inv="opf_inv")


def _p192_field(mul: str, sqr: str) -> dict[str, Kernel]:
    return _field(mul=mul, sqr=sqr, add="p192_add", sub="p192_sub", reduce="p192_reduce")


def _generated_fields(**more: str) -> dict[str, dict[str, Kernel]]:
    """The fastest, and one that takes little flash."""
    unrolled = _field(**{role: f"field_{role}" for role in _BASIC}, **more)
    return {"unrolled": unrolled, "rolled": unrolled | _field(mul="rps", sqr="sqr_rps")}


_BASIC = ("mul", "sqr", "add", "sub")
_over_opf = partial(
    _in_c,
    sizes=CURVE_BITS,
    fields={"unrolled": _opf_field("_unrolled"), "rolled": _opf_field("")},
)
_on_montgomery = partial(_over_opf, constants=montgomery_constants)
_glv_formula = partial(
    _over_opf,
    reference="Cohen, Miyaji and Ono (1998)",
    calls=_BASIC,
    constants=weierstrass_constants,
)
_glv_product = partial(
    _over_opf,
    contract="glv_scalar_mul",
    calls=(*_BASIC, "inv"),
    constant_time=False,
)
_on_p192 = partial(
    _in_c,
    sizes=(192,),
    fields={
        "rsr": _p192_field("p192_rsr_mul", "p192_rsr_sqr"),
        "plain": _p192_field("p192_mul", "p192_mul"),
    },
    calls=_BASIC,
)
_on_p256 = partial(
    _in_c, sizes=(256,), fields=_generated_fields(reduce="p256_reduce"), calls=_BASIC
)


def _ladder(curve: str) -> dict[str, Any]:
    return {
        "title": f"Scalar multiplication on NIST {curve}, by a ladder that keeps no Z",
        "reference": "Hamburg (2020)",
        "contract": "scalar_mul",
        "file": "nist_scalar_mul.c",
        "constants": nist_ladder_constants,
    }


def _combs(curve: str) -> dict[str, Any]:
    return {
        "title": f"A multiple of the generator of NIST {curve}, by signed combs in flash",
        "reference": "Lim and Lee (1994); Hamburg (2012)",
        "contract": "public_key",
        "file": "nist_public_key.c",
        "constants": comb_constants,
    }


KERNELS = (
    *_BY_FOLD,
    _in_c(
        "x25519",
        title="X25519, the key exchange of RFC 7748, by Montgomery's ladder",
        reference="Bernstein (2006)",
        contract="x25519",
        sizes=(256,),
        fields=_generated_fields(a24="p25519_a24", reduce="p25519_reduce"),
        calls=(*_BASIC, "a24"),
        constants=x25519_constants,
    ),
    _on_p256("p256_scalar_mul", **_ladder("P-256")),
    _on_p256("p256_public_key", **_combs("P-256")),
    _on_p192("p192_scalar_mul", **_ladder("P-192")),
    _on_p192("p192_public_key", **_combs("P-192")),
    _on_p192(
        "p192_window",
        title="Scalar multiplication on NIST P-192, by signed windows and a masked table",
        reference="Joye and Tunstall (2009)",
        contract="scalar_mul",
        constants=nist_constants,
    ),
    _on_montgomery(
        "opf_ladder",
        title="Scalar multiplication on a Montgomery curve, x only, by the ladder",
        reference="Liu, Großschädl and Wong (2014)",
        contract="ladder_scalar_mul",
        calls=(*_BASIC, "mul16"),
    ),
    _glv_product(
        "opf_glv",
        title="Scalar multiplication on a GLV curve, by two half scalars in joint sparse form",
        reference="Liu, Großschädl and Wong (2014)",
        constants=glv_constants,
    ),
    _glv_product(
        "opf_double_and_add",
        title="Scalar multiplication on a GLV curve, by double-and-add, which leaks its scalar",
        reference="Hankerson, Menezes and Vanstone (2004)",
        constants=weierstrass_constants,
    ),
    _on_montgomery(
        "ladder_point_add",
        title="Differential addition on a Montgomery curve",
        reference="Montgomery (1987)",
        contract="ladder_point_add",
        calls=_BASIC,
    ),
    _on_montgomery(
        "ladder_point_double",
        title="Doubling on a Montgomery curve",
        reference="Montgomery (1987)",
        contract="ladder_point_double",
        calls=(*_BASIC, "mul16"),
    ),
    _glv_formula(
        "glv_point_add",
        title="Mixed Jacobian and affine addition on a GLV curve",
        contract="glv_point_add",
    ),
    _glv_formula(
        "glv_point_double",
        title="Jacobian doubling on a GLV curve",
        contract="glv_point_double",
    ),
)
