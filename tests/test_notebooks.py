"""What nbval does not check, and that nbval does check what we rely on."""

import os
import shutil
import subprocess
import sys
import time

import nbformat
import pytest
from jupyter_client.manager import start_new_kernel
from support import CHECKOUT

NOTEBOOKS = sorted(CHECKOUT.glob("notebooks/*.ipynb"))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.name)
def test_a_notebook_is_saved_whole_for_static_readers(path):
    notebook = nbformat.read(path, as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert "widgets" not in notebook.metadata
    assert "NBVAL" not in path.read_text()
    assert path.stat().st_size < 1_000_000
    bundles = [output.get("data", {}) for cell in code for output in cell.outputs]
    figures = [bundle for bundle in bundles if "application/vnd.plotly.v1+json" in bundle]
    assert figures
    assert all("image/svg+xml" in bundle for bundle in figures)
    assert not any("application/vnd.jupyter.widget-view+json" in bundle for bundle in bundles)


@pytest.mark.exhaustive
def test_changing_a_kernel_makes_nbval_fail(tmp_path):
    """The change keeps every result and count, so only a compared figure can show it."""
    package = shutil.copytree(CHECKOUT / "avrkit", tmp_path / "avrkit")
    source = (
        shutil.copytree(CHECKOUT / "kernels", package / "kernels")
        / "avr/schoolbook/operand_scanning.py"
    )
    swapped = source.read_text().replace('"X", "a"', '"X", "b"').replace('"Y", "b"', '"Y", "a"')
    assert swapped != source.read_text()
    source.write_text(swapped)
    shutil.copy(NOTEBOOKS[0], tmp_path)

    command = [sys.executable, "-m", "pytest", "-q", "-x", "--nbval", "--nbval-current-env"]
    env = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run(
        [*command, NOTEBOOKS[0].name], cwd=tmp_path, env=env, capture_output=True, text=True
    )
    assert "1 failed, 2 passed" in done.stdout
    assert "Cell outputs differ" in done.stdout


def test_jupyters_interrupt_stops_an_endless_kernel_and_errors_stay_short():
    manager, client = start_new_kernel(cwd=CHECKOUT / "tests")

    def reply_to(code):
        return client.execute(code, reply=True, timeout=60)["content"]

    try:
        assert reply_to("from support import *; endless = assemble('1: rjmp 1b')")["status"] == "ok"
        client.execute(
            "print(flush=True); endless.call((0, 0), max_cycles=2**62)", stop_on_error=False
        )
        while client.get_iopub_msg(timeout=60)["msg_type"] != "stream":
            pass
        time.sleep(0.5)
        manager.interrupt_kernel()
        assert client.get_shell_msg(timeout=60)["content"]["ename"] == "KeyboardInterrupt"
        assert reply_to("assert load('karatsuba').run(3, 5).result == 15")["status"] == "ok"
        line, message = reply_to("x = 1\nload('karatsuba', 7)")["traceback"]
        assert line == "line 2: load('karatsuba', 7)"
        assert message.startswith("InputError: karatsuba does not have")
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
