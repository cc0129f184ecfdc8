"""Choosing the kernels of an Arduino library, given one of them."""

from avrkit.api.internals import KernelInternals
from avrkit.api.linking import relinked
from avrkit.api.load import catalogue
from avrkit.errors import InputError
from avrkit.targets.avr.arduino.library import Linked, library_files
from avrkit.targets.avr.curve_kernel import CurveKernel
from avrkit.targets.chips import find_avr

# The contracts of the kernels for a shared secret and for a key pair.
_PAIRS = (("x25519", "x25519"), ("scalar_mul", "public_key"))


def arduino_files(given: KernelInternals, name: str | None) -> dict[str, str]:
    """Its other kernel is the catalogue's first for the job, on the same field kernels."""
    find_avr(given.chip.name, "An Arduino library")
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

    def doing(contract: str) -> KernelInternals:
        if contract == given.contract.name:
            return given
        entries, bits = catalogue(given.chip).values(), given.contract.bits
        entry = next(x for x in entries if x.contract == contract and bits in x.sizes)
        assert isinstance(entry, CurveKernel)
        return relinked(given, entry)

    secret, key_pair = map(doing, pair)
    assert isinstance(secret.entry, CurveKernel)
    assert isinstance(key_pair.entry, CurveKernel)
    beside = [] if key_pair is secret else [key_pair.entry]
    sources = secret.entry.link(secret.contract, given.parts, beside).standalone
    return library_files(
        sources, Linked(secret.entry, secret.sample), Linked(key_pair.entry, key_pair.sample), name
    )
