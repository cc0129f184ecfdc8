"""What `./run` does first: make the Python environment and fetch the tools.

Prints the environment's prefix. Each step can be repeated, and the stamp is written last, so an
interrupted set-up resumes and a finished one costs a few file reads.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

from avrkit.errors import SetupError
from avrkit.host import debian
from avrkit.host.folders import locked, tools_folder
from avrkit.host.programs import run, say
from avrkit.host.setup import fetch_missing

CHECKOUT = Path(__file__).resolve().parents[1]


def environment_prefix() -> Path:
    """The active conda environment if this is its Python, or else the checkout's own."""
    conda = os.environ.get("CONDA_PREFIX")
    if conda and Path(conda).resolve() == Path(sys.prefix).resolve():
        return Path(conda)
    return CHECKOUT / ".venv"


def _call(*command: str | Path) -> None:
    if subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode:
        raise SetupError(
            "Installing the Python packages failed; pip's reason is above. "
            "Check the network and try again: set-up resumes where it stopped."
        )


def _install_pip(python: Path) -> None:
    if not run([python, "-m", "ensurepip", "--default-pip"]).returncode:
        return
    if not debian.has_apt():
        raise SetupError(f"{sys.executable} has no ensurepip. Install a full Python 3.11 or later.")
    # Debian leaves ensurepip out of its Python, but pip can install itself from its wheel.
    debian.unpack(["python3-pip-whl"], tools_folder() / "pip")
    wheel = next((tools_folder() / "pip").rglob("pip-*.whl"))
    _call(python, wheel / "pip", "install", "--quiet", "--no-index", "--ignore-installed", wheel)


def _forget_half_installed(prefix: Path) -> None:
    """pip writes INSTALLER last, yet takes a package for installed as soon as it has metadata."""
    for metadata in prefix.glob("lib/python*/site-packages/*.dist-info"):
        if not (metadata / "INSTALLER").exists():
            shutil.rmtree(metadata)


def ensure_environment(prefix: Path) -> None:
    python = prefix / "bin/python"
    stamp = prefix / ".avrkit-installed"
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))
    installed = repr([project["project"], project["tool"]["setuptools"]["package-dir"]])
    wanted = f"{CHECKOUT} {hashlib.sha256(installed.encode()).hexdigest()}"

    def is_ready() -> bool:
        return python.exists() and stamp.exists() and stamp.read_text() == wanted

    if is_ready():
        return
    prefix.mkdir(exist_ok=True)
    with locked(prefix):
        if is_ready():
            return
        say(f"installing the Python packages into {prefix}; the first time takes a minute or two")
        if not python.exists():
            for dangling in prefix.glob("bin/python*"):
                dangling.unlink()
            venv.create(prefix, symlinks=True)
        if prefix == CHECKOUT / ".venv":
            _forget_half_installed(prefix)
        if run([python, "-m", "pip", "--version"]).returncode:
            _install_pip(python)
        _call(python, "-m", "pip", "install", "--quiet", "--editable", f"{CHECKOUT}[test,lint]")
        stamp.write_text(wanted)


def main() -> int:
    prefix = environment_prefix()
    try:
        ensure_environment(prefix)
        if sys.argv[1:3] != ["avrkit", "doctor"]:  # The doctor must see things as they are.
            fetch_missing()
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
