import shutil

import nbformat
import pytest
from support import CHECKOUT

from browser.lab import CHROMIUM, open_lab

TOUR, SCRATCH = "00_tour.ipynb", "scratch.ipynb"
# In the notebook, `hold()` keeps Python busy for as long as the test wants.
PRELUDE = """\
import pathlib, time, avrkit
def hold():
    (held := pathlib.Path("held")).touch()
    while held.exists():
        time.sleep(0.01)
"""


@pytest.fixture(scope="package")
def started(tmp_path_factory):
    """JupyterLab, showing a copy of the tour that has no saved outputs."""
    if not CHROMIUM:
        pytest.skip("needs Chromium: apt-get install chromium")
    folder = tmp_path_factory.mktemp("lab") / "course"
    shutil.copytree(CHECKOUT / "notebooks", folder)
    notebook = nbformat.read(folder / TOUR, as_version=4)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    nbformat.write(notebook, folder / TOUR)
    with open_lab(folder) as lab:
        lab.create(SCRATCH)
        lab.open(TOUR)
        yield lab


@pytest.fixture
def tour(started):
    if started.notebook() != TOUR:
        started.switch_to(TOUR)
    yield started
    assert (started.errors, started.outside) == ([], [])


@pytest.fixture
def lab(started):
    """An empty notebook, whose kernel the tests share."""
    if started.notebook() != SCRATCH:
        started.switch_to(SCRATCH)
    started.clear()
    started.run(PRELUDE)
    yield started
    started.release()
    assert (started.errors, started.outside) == ([], [])
