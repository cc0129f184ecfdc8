"""Writing files for users, without ever overwriting their work."""

from collections.abc import Mapping
from pathlib import Path

from avrkit.errors import InputError


def write_new(files: Mapping[Path, str], overwrite: bool, how_to_overwrite: str) -> None:
    """Write every file, or none if one of them exists with other content."""
    contents = {path: text.encode() for path, text in files.items()}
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
