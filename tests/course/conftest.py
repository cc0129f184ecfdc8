import pytest

from avrkit.api.kernel import CompiledKernel

_REPORTS = {}


@pytest.fixture
def each_program_checked_once(monkeypatch):
    """These tests hand in the same few programs in many forms."""

    def check(kernel, real=CompiledKernel.check, **options):
        routine = kernel.internals.routine
        key = (routine.program.flash, routine.entry, kernel.contract, kernel.bits, kernel.modulus)
        key += (options.get("seed", 0), options.get("constant_time"), kernel.chip, kernel.shift)
        key += (repr(routine.placement),)
        if key not in _REPORTS:
            _REPORTS[key] = real(kernel, **options)
        return _REPORTS[key]

    monkeypatch.setattr(CompiledKernel, "check", check)
