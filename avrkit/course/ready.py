"""The ready assignments: their model solutions, and variants with another size or modulus."""

import re
import secrets
from collections.abc import Callable, Sequence
from importlib.resources import files
from pathlib import Path
from random import Random
from typing import NamedTuple

from avrkit.api.kernel import CompiledKernel
from avrkit.api.load import load
from avrkit.course.assignment import Assignment, assignment_text, parse_assignment
from avrkit.errors import InputError
from avrkit.spec.primes import find_opf_u

READY = Path(str(files("avrkit.data"))) / "assignments"
Settings = dict[str, int | str]


def _size(*choices: int) -> Callable[[Random], Settings]:
    return lambda chance: {"bits": chance.choice(choices)}


def _shifted_field(chance: Random) -> Settings:
    bits, k = chance.choice([(64, 8), (64, 24), (80, 8), (80, 16), (80, 32), (96, 16), (96, 32)])
    return {"bits": bits, "modulus": f'"2^{bits} - 2^{k} - 1"', "shift": bits // 2}


def _optimal_prime_field(chance: Random) -> Settings:
    bits = chance.choice([64, 96])
    u = chance.choice([u for u in find_opf_u(bits) if u % 256 > 1])
    return {"bits": bits, "modulus": f'"{u} * 2^{bits - 16} + 1"', "shift": bits}


class _Family(NamedTuple):
    model: str  # The catalogue's kernel that solves any variant.
    draw: Callable[[Random], Settings]
    slack: Sequence[float]  # The thresholds, over the model's cycles.


_FAMILIES = {
    "mul24": _Family("operand_caching", _size(32, 40, 48), (1.5, 1.05)),
    "sqr64": _Family("sqr_sliding_block", _size(48, 56, 72, 80), (2, 1.2)),
    "karatsuba96": _Family("karatsuba", _size(80, 112, 128), (1.6, 1.07)),
    "rsr64": _Family("field_mul", _shifted_field, (1.7, 1.17)),
    "opf64": _Family("field_mul", _optimal_prime_field, (1.6, 1.13)),
    "msp430_mul48": _Family("operand_scanning", _size(64, 96, 128), (1.5, 1.1)),
}


def ready_names() -> list[str]:
    return sorted(path.stem for path in READY.glob("*.toml"))


def with_new_seed(text: str) -> str:
    return _with(text, {"seed": secrets.randbits(48)})


def variant_of(name: str, chance: Random) -> tuple[str, str]:
    """A variant's name and TOML text. Its thresholds follow from the cycles of the model."""
    if name not in _FAMILIES:
        raise InputError(f"{name} has no variants. These have: {', '.join(_FAMILIES)}.")
    settings = _FAMILIES[name].draw(chance)
    text = _with(assignment_text(READY / f"{name}.toml"), settings)
    text = re.sub(r"\d+-bit (?=.*\"$)", f"{settings['bits']}-bit ", text, count=1, flags=re.M)
    kernel = model_of(name, parse_assignment(text, name))
    cycles = kernel.run(*(0 for _ in kernel.internals.contract.operands)).cycles
    limits = (round(cycles * slack) for slack in _FAMILIES[name].slack)
    text = re.sub(r"(?m)^at_most = .*", lambda _: f"at_most = {next(limits)}", text)
    return f"{name.rstrip('0123456789')}{settings['bits']}_variant", text


def model_of(name: str, assignment: Assignment) -> CompiledKernel:
    """The catalogue's answer to a ready assignment, or to a variant of it."""
    size, chip = assignment.contract.bits, assignment.calling.chip_name
    kernel = load(_FAMILIES[name].model, size, chip=chip, **assignment.parameters)
    assert isinstance(kernel, CompiledKernel)
    return kernel


def _with(text: str, settings: Settings) -> str:
    for key, value in settings.items():
        text = re.sub(rf"(?m)^{key} = .*", f"{key} = {value}", text)
    return text
