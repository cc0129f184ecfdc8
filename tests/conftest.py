import tempfile

import pytest


@pytest.fixture(scope="session", autouse=True)
def _empty_cache():
    """Every test run builds from nothing, and leaves the user's cache alone."""
    with tempfile.TemporaryDirectory() as cache, pytest.MonkeyPatch.context() as patch:
        patch.setenv("AVRKIT_CACHE", cache)
        yield


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    # The cells of a notebook share a Jupyter kernel, so they must go to one worker.
    for item in items:
        if item.path.suffix == ".ipynb":
            item.add_marker(pytest.mark.xdist_group(item.path.name))
