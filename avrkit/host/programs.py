"""Running other programs."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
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
    scratch = {"TMPDIR": str(cwd)} if cwd else {}  # Then only one disk can be full.
    try:
        return subprocess.run(
            command,
            cwd=cwd,
            env={**os.environ, "LC_ALL": "C", **scratch, **(env or {})},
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


@dataclass(frozen=True)
class Limits:
    """For a program, and for each one that it starts."""

    cpu_seconds: int
    clock_seconds: float
    memory_bytes: int
    file_bytes: int  # Of any one file, and of what it prints.
    open_files: int | None = None  # The three standard streams count.


@dataclass(frozen=True)
class Ended:
    program: str
    status: int
    log: str  # Standard error.
    timed_out: bool
    limits: Limits


def run_limited(
    command: Sequence[str | Path], cwd: Path, env: Mapping[str, str], limits: Limits
) -> Ended:
    """Run a program within limits, with a bare environment. If it fails, end its children."""
    # A shell sets the limits, since Python code between fork and exec is not safe among threads.
    # Where one cannot be set, the system has a lower one already, or (macOS's memory) has none.
    # The soft limit on time comes first: its signal names the cause, which SIGKILL would not.
    script = (
        f"{{ ulimit -c 0; ulimit -t {limits.cpu_seconds + 2}; ulimit -S -t {limits.cpu_seconds}; "
        f"ulimit -f {limits.file_bytes // 512}; "
        f"ulimit -v {limits.memory_bytes // 1024}; }} 2>/dev/null; "
    )
    script += f"ulimit -n {limits.open_files} || exit 126; " if limits.open_files else ""
    kept = {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ}
    timed_out = threading.Event()

    def stop() -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)

    def time_out() -> None:
        timed_out.set()
        stop()

    with tempfile.TemporaryFile(dir=cwd) as log:
        try:
            process = subprocess.Popen(
                ["/bin/sh", "-c", script + 'exec "$@"', "sh", *command],
                cwd=cwd,
                env={**kept, "LC_ALL": "C", "TMPDIR": str(cwd), **env},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=log,
                start_new_session=True,
            )
        except OSError as error:
            raise SetupError(
                f"Cannot start {command[0]} ({error.strerror}). Close some programs, and try again."
            ) from None
        timer = threading.Timer(limits.clock_seconds, time_out)  # wait(timeout) would poll.
        try:
            timer.start()
            process.wait()
        finally:
            timer.cancel()
            if process.returncode != 0:
                stop()
                process.wait()
        log.seek(0)
        printed = log.read().decode(errors="replace")
    if process.returncode in (126, 127):
        raise SetupError(f"Cannot start {command[0]}. Run `avrkit doctor`.")
    return Ended(Path(command[0]).name, process.returncode, printed, timed_out.is_set(), limits)
