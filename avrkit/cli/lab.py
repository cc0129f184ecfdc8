"""`avrkit lab`: the course, in a folder of the user's own."""

import os
import sys
from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path

from avrkit.course.lessons import lesson_files
from avrkit.host.files import write_new
from avrkit.host.programs import say
from avrkit.host.setup import fetch_missing

# Line numbers, which our messages cite; colours for assembly cells; and no menus of nbgrader's.
JUPYTER = Path(__file__).with_name("jupyter")


def copy_course(folder: Path) -> list[Path]:
    """Give `folder` each notebook that it lacks, and touch no other. Returns them all, in order."""
    course = lesson_files(folder)
    missing = {path: text for path, text in course.items() if not os.path.lexists(path)}
    write_new(missing, overwrite=False, how_to_overwrite="try again")
    for path, text in sorted(course.items()):
        if path in missing:
            say(f"copied {path}")
        elif path.is_file() and path.read_bytes() != text.encode():
            say(f"kept your {path}; for a fresh copy, rename it and run this again")
    return sorted(course)


def with_our_settings(environment: Mapping[str, str]) -> dict[str, str]:
    """JupyterLab takes them as defaults, so the user's own settings still win."""
    return dict(environment) | {
        name: os.pathsep.join(filter(None, [environment.get(name), str(JUPYTER)]))
        for name in ("JUPYTER_CONFIG_PATH", "JUPYTER_PATH")
    }


def lab(arguments: Namespace) -> int:
    fetch_missing()
    folder = arguments.folder.expanduser().absolute()
    first = copy_course(folder)[0]
    options = [f"--ServerApp.root_dir={folder}", f"--LabApp.default_url=/lab/tree/{first.name}"]
    if os.geteuid() == 0:  # As in a container. JupyterLab would otherwise refuse to start.
        options.append("--allow-root")
    os.environ.update(with_our_settings(os.environ))
    os.execv(
        sys.executable, [sys.executable, "-P", "-m", "jupyterlab", *options, *arguments.options]
    )
