"""Where avrkit keeps the tools that it fetches and the files that it builds."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from avrkit.errors import SetupError


def _folder(leaf: str, xdg_variable: str, default: str) -> Path:
    if home := os.environ.get("AVRKIT_HOME"):
        return Path(home).expanduser().absolute() / leaf
    return Path(os.environ.get(xdg_variable) or Path.home() / default) / "avrkit" / leaf


def tools_folder() -> Path:
    return _folder("tools", "XDG_DATA_HOME", ".local/share")


def cache_folder() -> Path:
    if chosen := os.environ.get("AVRKIT_CACHE"):
        return Path(chosen).expanduser().absolute()
    return _folder("builds", "XDG_CACHE_HOME", ".cache")


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Make `folder`, and explain any failure to write there."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise SetupError(
            f"Cannot write to {folder} ({error.strerror}). "
            "Free some space, or set AVRKIT_HOME (or AVRKIT_CACHE, if that is set) to a folder "
            "that you can write to."
        ) from None


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait until no other process is setting up `folder`. A killed process holds no lock."""
    import fcntl  # Absent on Windows, where `avrkit doctor` must still start.

    with (folder / ".avrkit-lock").open("w") as handle:  # uv waits for one that is named .lock.
        fcntl.flock(handle, fcntl.LOCK_EX)
        yield
