"""A JupyterLab of our own on a loopback port, and Chromium looking at it."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
from playwright.sync_api import Page, expect, sync_playwright

from avrkit.cli.lab import with_our_settings

CHROMIUM = shutil.which("chromium") or shutil.which("chromium", path="/usr/bin")
PATIENCE_S = 180  # Nothing sleeps this long: it only bounds each wait on a loaded machine.
LAPTOP = {"width": 1366, "height": 900}
FLAGS = (
    "--no-sandbox --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
_SETTINGS = {
    "apputils-extension/themes": {"adaptive-theme": True},  # Follows the browser's colour scheme.
    "docmanager-extension/plugin": {"autosave": False},
    "notebook-extension/tracker": {"windowingMode": "none"},  # Every cell is in the page.
}
_CURRENT = "jupyterapp.shell.currentWidget"


@dataclass
class Lab:
    page: Page
    url: str
    token: str
    folder: Path
    errors: list[str] = field(default_factory=list)  # Thrown by the explorer's script.
    outside: list[str] = field(default_factory=list)  # Requests for anywhere else, all refused.

    def open(self, notebook):
        """Load the page afresh."""
        self.page.goto(f"{self.url}/lab/tree/{notebook}?reset&token={self.token}")
        self._wait_for_python()

    def create(self, notebook):
        spec = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        nbformat.write(nbformat.v4.new_notebook(metadata=spec), self.folder / notebook)

    def switch_to(self, notebook):
        """Close the open notebook's tab, unsaved, and open another. Its kernel stays."""
        self.page.evaluate(f"{_CURRENT}.dispose()")
        self.command("docmanager:open", path=notebook)
        self.page.wait_for_function(f"{_CURRENT}?.context?.path === {notebook!r}")
        self._wait_for_python()

    def _wait_for_python(self):
        self.page.wait_for_function(
            f"window.jupyterapp && {_CURRENT}?.sessionContext?.session?.kernel?.status === 'idle'"
        )

    def command(self, name, **arguments):
        run = "([name, arguments]) => jupyterapp.commands.execute(name, arguments).then(() => {})"
        self.page.evaluate(run, [name, arguments])

    def session(self, call):
        """Await a method of the notebook's session, such as `restartKernel()`."""
        self.page.evaluate(f"{_CURRENT}.sessionContext.{call}.then(() => {{}})")

    def notebook(self):
        return self.page.evaluate(f"{_CURRENT}.context.path")

    def wait_until_held(self):
        """Until Python is in the tests' `hold()`, which it leaves on `release`."""
        deadline = time.monotonic() + PATIENCE_S
        while not (self.folder / "held").exists():
            assert time.monotonic() < deadline
            self.page.wait_for_timeout(20)

    def release(self):
        (self.folder / "held").unlink(missing_ok=True)

    def clear(self):
        self.command("notebook:select-all")
        self.command("notebook:delete-cell")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def run(self, code, wait=True):
        """Run `code` in a new last cell, and give that cell."""
        self.page.evaluate(
            f"""async ([source, wait]) => {{
                const notebook = {_CURRENT}.content, end = notebook.widgets.length;
                notebook.model.sharedModel.insertCell(end, {{cell_type: "code", source}});
                notebook.activeCellIndex = end;
                notebook.deselectAll();
                const ran = jupyterapp.commands.execute("notebook:run-cell");
                if (wait) await ran;
            }}""",
            [code, wait],
        )
        return self.cells.nth(self.active_cell())

    @property
    def cells(self):
        return self.page.locator(".jp-Notebook .jp-Cell")

    def explore(self, arguments, before=""):
        explorer = self.run(f"import avrkit\n{before}\navrkit.explore({arguments})")
        explorer = explorer.locator(".ax-explorer")
        expect(explorer).to_have_attribute("aria-busy", "false")
        explorer.scroll_into_view_if_needed()
        return explorer

    def active_cell(self):
        return self.page.evaluate(f"{_CURRENT}.content.activeCellIndex")


@contextmanager
def open_lab(folder: Path, port: int = 0):
    """Serve `folder`, with settings of its own, so that the user's are neither read nor changed."""
    expect.set_options(timeout=1000 * PATIENCE_S)
    token = secrets.token_hex(16)
    with _server(folder, port, token) as url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS.split())
        lab = Lab(browser.new_page(viewport=LAPTOP), url, token, folder)
        lab.page.set_default_timeout(1000 * PATIENCE_S)

        def refuse(route):
            lab.outside.append(route.request.url)
            route.abort()

        def note(error):
            if "blob:" in (error.stack or ""):  # anywidget loads a widget's script as a blob.
                lab.errors.append(error.stack)

        lab.page.route(lambda address: not address.startswith((url, "blob:", "data:")), refuse)
        lab.page.on("pageerror", note)
        try:
            yield lab
        finally:
            browser.close()


@contextmanager
def _server(folder, port, token):
    home = folder / ".jupyter"
    for name, values in _SETTINGS.items():
        path = home / f"lab/user-settings/@jupyterlab/{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    places = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", port))
        port = probe.getsockname()[1]
    options = (
        f"--no-browser --ip 127.0.0.1 --port {port} --allow-root --IdentityProvider.token={token} "
        "--LabApp.news_url= --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate "
        "--LabApp.expose_app_in_browser=True --LabApp.extension_manager=readonly"
    )
    log = home / "log"
    with log.open("w") as output:
        server = subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", *options.split()],
            cwd=folder,
            env=with_our_settings(os.environ) | dict.fromkeys(places, str(home)),
            stdout=output,
            stderr=output,
        )
    try:
        # The server names its port in this file, and takes another if ours has gone meanwhile.
        about, deadline = home / f"jpserver-{server.pid}.json", time.monotonic() + PATIENCE_S
        while "is running at" not in log.read_text():
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"JupyterLab did not start:\n{log.read_text()}")
            time.sleep(0.1)
        yield f"http://127.0.0.1:{json.loads(about.read_text())['port']}"
    finally:
        server.terminate()
        try:
            server.wait(30)
        except subprocess.TimeoutExpired:
            server.kill()
