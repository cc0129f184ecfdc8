import gc
import os
import tempfile
from functools import cache

import hypothesis
import pytest
from support import CHECKOUT

from avrkit.host import toolchain

hypothesis.settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
hypothesis.settings.load_profile("seeded")
gc.set_threshold(100_000)  # A worker keeps hundreds of kernels, and each collection walks them all.


def pytest_configure(config):
    """Every test run builds from nothing, and leaves the user's cache alone.

    Its workers and notebooks inherit the one cache, so each kernel is built only once.
    """
    if not hasattr(config, "workerinput"):
        folder = tempfile.TemporaryDirectory()
        config.add_cleanup(folder.cleanup)
        os.environ["AVRKIT_CACHE"] = folder.name


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.suffix == ".ipynb":
            # The cells of a notebook share a Jupyter kernel, so they must go to one worker.
            item.add_marker(pytest.mark.xdist_group(item.path.name))
            if "compiler" in item.cell.metadata.get("tags", ()):
                item.options["check"] = _same_compiler()


@cache
def _same_compiler():
    """Whether this avr-gcc made the saved outputs. With another, C takes other cycles."""
    measured = (CHECKOUT / "data/measured.csv").read_text()
    return f"compiled by {toolchain.avr_gcc().version()}" in measured
