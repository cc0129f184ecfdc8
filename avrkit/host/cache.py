"""Built files, kept under the hash of everything that went into them."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from avrkit.host import health
from avrkit.host.folders import cache_folder, writing_to

SEAL_BYTES = hashlib.sha256().digest_size


def identity(file: Path) -> str:
    """Text that changes when a tool or library is replaced."""
    status = file.stat()
    return f"{file.resolve()} {status.st_size} {status.st_mtime_ns}"


def cached(ingredients: object, suffix: str, make: Callable[[Path], Path]) -> Path:
    """The file for `ingredients`; on a miss, `make(empty_folder)` builds it.

    An entry appears by one atomic rename, so processes can share the cache with no lock. It
    ends with its own hash, so a damaged entry is rebuilt, not loaded. The loader of a shared
    library ignores those last bytes.
    """
    folder = cache_folder()
    entry = folder / (hashlib.sha256(repr(ingredients).encode()).hexdigest()[:32] + suffix)
    if not _is_whole(entry):
        with writing_to(folder), tempfile.TemporaryDirectory(dir=folder) as work:
            built = _made(make, Path(work))
            content = built.read_bytes()
            built.write_bytes(content + hashlib.sha256(content).digest())
            os.replace(built, entry)
    return entry


def _made(make: Callable[[Path], Path], work: Path) -> Path:
    try:
        return make(work)
    except Exception:
        health.require_room(work)
        raise


def _is_whole(entry: Path) -> bool:
    try:
        content = entry.read_bytes()
    except OSError:
        return False
    return hashlib.sha256(content[:-SEAL_BYTES]).digest() == content[-SEAL_BYTES:]
