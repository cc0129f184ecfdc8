"""Writing files for users, without ever overwriting their work."""

from collections.abc import Mapping
from pathlib import Path

from avrkit.errors import InputError


def write_new(files: Mapping[Path, str | bytes], overwrite: bool, how_to_overwrite: str) -> None:
    """Write every file, or none if one of them exists with other content."""
    contents = {path: x.encode() if isinstance(x, str) else x for path, x in files.items()}
    try:
        for path, content in contents.items():
            if not overwrite and path.exists() and path.read_bytes() != content:
                raise InputError(
                    f"{path} exists and is different, so nothing was written. "
                    f"Choose another place, or {how_to_overwrite}."
                )
        for path, content in contents.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    except OSError as error:
        raise InputError(
            f"Cannot write {error.filename} ({error.strerror}). Choose another place."
        ) from None
