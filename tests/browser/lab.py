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

from playwright.sync_api import Page, expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium", path="/usr/bin")
PATIENCE_S = 180  # Nothing sleeps this long: it only bounds each wait on a loaded machine.
LAPTOP = {"width": 1366, "height": 900}
_FLAGS = (
    "--no-sandbox --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
_SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false"},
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
    errors: list[str] = field(default_factory=list)  # Thrown by the explorer's script.
    outside: list[str] = field(default_factory=list)  # Requests for anywhere else, all refused.

    def open(self, notebook):
        self.page.goto(f"{self.url}/lab/tree/{notebook}?reset&token={self.token}")
        self.page.wait_for_function(
            f"window.jupyterapp && {_CURRENT}?.sessionContext?.session?.kernel?.status === 'idle'"
        )

    def run_all(self):
        self.page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => {})")

    def run(self, code):
        """Run `code` in a new last cell, and give that cell."""
        self.page.evaluate(
            f"""async (source) => {{
                const notebook = {_CURRENT}.content, end = notebook.widgets.length;
                notebook.model.sharedModel.insertCell(end, {{cell_type: "code", source}});
                notebook.activeCellIndex = end;
                notebook.deselectAll();
                await jupyterapp.commands.execute("notebook:run-cell");
            }}""",
            code,
        )
        return self.page.locator(".jp-Notebook .jp-Cell").last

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
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_FLAGS.split())
        lab = Lab(browser.new_page(viewport=LAPTOP), url, token)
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
            env=os.environ | dict.fromkeys(places, str(home)),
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
