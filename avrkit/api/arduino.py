"""Choosing the kernels of an Arduino library, given one of them."""

from avrkit.api.internals import KernelInternals
from avrkit.api.linking import relinked
from avrkit.api.load import catalogue
from avrkit.errors import InputError
from avrkit.spec.curves.contracts import CurveContract
from avrkit.targets.avr.arduino.library import Linked, library_files
from avrkit.targets.avr.curve_kernel import CurveKernel

# The contracts of the kernels for a shared secret and for a key pair.
_PAIRS = (("x25519", "x25519"), ("scalar_mul", "public_key"))


def arduino_files(given: KernelInternals, name: str | None) -> dict[str, str]:
    """Its other kernel is the catalogue's first for the job, on the same field kernels."""
    pair = next((each for each in _PAIRS if given.contract.name in each), None)
    if pair is None or not isinstance(given.entry, CurveKernel):
        raise InputError(
            f"An Arduino library is for key exchange, which {given.name} is not made for. Choose "
            "x25519 or p256_scalar_mul; or leave --arduino out, and put the files beside your "
            "sketch."
        )
    if not given.is_constant_time:
        raise InputError(
            f"With this mul or sqr, {given.name} is not constant-time, so it would give its "
            "private key away. Give kernels that pass their check."
        )
    assert isinstance(given.contract, CurveContract)

    def doing(contract: str) -> Linked:
        inner = given
        if contract != given.contract.name:
            entries = catalogue(given.chip).values()
            entry = next(
                x for x in entries if x.contract == contract and given.contract.bits in x.sizes
            )
            assert isinstance(entry, CurveKernel)
            inner = relinked(given, entry)
        return Linked(inner.entry, inner.source, inner.sample)

    secret, key_pair = map(doing, pair)
    return library_files(secret, key_pair, name)
