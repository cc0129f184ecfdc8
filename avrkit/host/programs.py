"""Running other programs."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from avrkit.errors import SetupError


def say(message: str) -> None:
    """Report progress on standard error, which leaves standard output to the command."""
    print(f"avrkit: {message}", file=sys.stderr, flush=True)


def run(
    command: Sequence[str | Path],
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    timeout_seconds: float = 60,
) -> subprocess.CompletedProcess[str]:
    """Run a program to its end and keep what it prints. The caller judges the exit status."""
    try:
        return subprocess.run(
            command,
            cwd=cwd,
            env={**os.environ, "LC_ALL": "C", **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=timeout_seconds,
        )
    except subprocess.TimeoutExpired:
        raise SetupError(
            f"{command[0]} did not finish in {timeout_seconds:g} s. Try again."
        ) from None
    except OSError as error:
        raise SetupError(
            f"Cannot start {command[0]} ({error.strerror}). Run `avrkit doctor`."
        ) from None
