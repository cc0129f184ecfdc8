"""What `./run` does first: make the Python environment and fetch the tools.

Prints the environment's prefix. Each step can be repeated, and the stamp is written last, so an
interrupted set-up resumes and a finished one costs a few file reads.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from avrkit.errors import SetupError
from avrkit.host import debian
from avrkit.host.folders import locked, tools_folder
from avrkit.host.programs import say
from avrkit.host.setup import fetch_missing

CHECKOUT = Path(__file__).resolve().parents[1]
# Only these commands wait for the tools of tests and linters.
NEED_TEST_TOOLS = {
    *("test", "test-all", "bench", "site"),
    *("pytest", "ruff", "mypy", "lint-imports", "nbgrader"),
}


def environment_prefix() -> Path:
    """The active conda environment if this is its Python, or else the checkout's own."""
    conda = os.environ.get("CONDA_PREFIX")
    if conda and Path(conda).resolve() == Path(sys.prefix).resolve():
        return Path(conda)
    return CHECKOUT / ".venv"


def _call(*command: str | Path) -> None:
    if subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode:
        raise SetupError(
            "Installing the Python packages failed; the reason is above. "
            "Check the network and try again: set-up resumes where it stopped."
        )


def _pip_wheel() -> Path:
    """Python's own copy of pip, which runs as it is. ensurepip would spend seconds compiling it."""
    bundled = Path(sysconfig.get_path("stdlib"), "ensurepip")
    for folder in filter(None, [sysconfig.get_config_var("WHEEL_PKG_DIR"), bundled]):
        for wheel in Path(folder).rglob("pip-*.whl"):
            return wheel
    if not debian.has_apt():
        raise SetupError(f"{sys.executable} has no ensurepip. Install a full Python 3.11 or later.")
    # Debian's Python comes without it. One folder down, it need not wait for the AVR tools' lock.
    fetched = tools_folder() / "python" / "pip"
    debian.unpack(["python3-pip-whl"], fetched)
    return next(fetched.rglob("pip-*.whl"))


def _forget_half_installed(prefix: Path) -> None:
    """INSTALLER is written last, yet a package counts as installed as soon as it has metadata."""
    for metadata in prefix.glob("lib/python*/site-packages/*.dist-info"):
        if not (metadata / "INSTALLER").exists():
            shutil.rmtree(metadata)


def ensure_environment(prefix: Path, with_test_tools: bool = False) -> None:
    python = prefix / "bin/python"
    stamp = prefix / ".avrkit-installed"
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))
    installed = repr([project["project"], project["tool"]["setuptools"]["package-dir"]])
    extras = "[test,lint]" * with_test_tools
    wanted = f"{CHECKOUT} {hashlib.sha256(installed.encode()).hexdigest()}{extras}"

    def is_ready() -> bool:
        return python.exists() and stamp.exists() and stamp.read_text().startswith(wanted)

    if is_ready():
        return
    prefix.mkdir(exist_ok=True)
    with locked(prefix):
        if is_ready():
            return
        say(f"installing the Python packages into {prefix}")
        if not python.exists():
            for dangling in prefix.glob("bin/python*"):
                dangling.unlink()
            venv.create(prefix, symlinks=True)
        if prefix == CHECKOUT / ".venv":
            _forget_half_installed(prefix)
        # uv is several times as quick as pip, which it then installs for notebooks' `%pip`.
        _call(python, _pip_wheel() / "pip", "install", "--quiet", "--no-compile", "uv")
        options = "--quiet", "--python", python, "pip", "--editable", f"{CHECKOUT}{extras}"
        _call(python, "-m", "uv", "pip", "install", *options)
        stamp.write_text(wanted)


def main() -> int:
    prefix = environment_prefix()
    try:
        with ThreadPoolExecutor() as pool:
            is_doctor = sys.argv[1:3] == ["avrkit", "doctor"]  # It must see things as they are.
            fetching = None if is_doctor else pool.submit(fetch_missing)
            ensure_environment(prefix, sys.argv[1] in NEED_TEST_TOOLS)
        if fetching:
            fetching.result()
    except SetupError as error:
        say(str(error))
        return 1
    except OSError as error:
        say(f"Cannot set up {prefix} ({error}). Use a clone or conda environment of your own.")
        return 1
    except KeyboardInterrupt:
        say("interrupted; run the same command to resume")
        return 130
    print(prefix)
    return 0


if __name__ == "__main__":
    sys.exit(main())
