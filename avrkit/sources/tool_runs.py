"""Running a compiler, assembler or linker, and telling the source's faults from the computer's."""

import json
import os
import re
import signal
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path, PurePath

from avrkit.errors import SetupError
from avrkit.host import health, programs
from avrkit.host.cache import SEAL_BYTES, cached

# With -H, a C preprocessor names each file that it opens, after a dot for each level of nesting.
_OPENED = re.compile(r"^\.++[!x]? (.*)\n?", re.MULTILINE)
_NOT_OPENED = re.compile(
    r"(?m)^(?>.*?error: )(.*): (?:No such|Permission|Not a dir|Is a dir|Too many)"
)
_OUT_OF_MEMORY = re.compile(r"(?i)out of memory|memory exhausted|can(no|')t (allocate|extend)")
_MAX_LOG_CHARACTERS = 50_000
_AT_A_LINE = re.compile(r"(?m)^.*:\d+: (?:[Ee]rror:|undefined reference|multiple definition)")

Files = Mapping[str, str | bytes]  # By name. The main one is first.


class Rejected(Exception):
    """A tool found fault with the code. The argument is what it printed.

    A second argument, if there is one, has the same faults placed within macros' bodies.
    """

    def __str__(self) -> str:
        return str(self.args[0])


class Trespassed(Exception):
    """The preprocessor tried to open a file outside the build's folder and the toolchain."""


class Exhausted(Exception):
    """A tool went past a limit, which the argument names."""


def cached_build(
    files: Files,
    options: object,
    make: Callable[[Path], tuple[bytes, str]],
    require_working_tools: Callable[[Path], None],
) -> tuple[bytes, str]:
    """The output and log that `make` gives in a folder of `files`.

    After a failure that names no line, the last argument rules out that the tools are to blame.
    """

    def make_entry(work: Path) -> Path:
        for name, content in files.items():
            (work / name).write_bytes(content.encode() if isinstance(content, str) else content)
        try:
            output, log = make(work)
        except (Rejected, Exhausted, Trespassed) as error:
            health.require_no_system_error(str(error), repr(files))
            if not _AT_A_LINE.search(str(error)):
                require_working_tools(work)
            raise
        (work / "+.built").write_bytes(json.dumps(log).encode() + b"\n" + output)
        return work / "+.built"

    entry = cached((list(files.items()), options), ".built", make_entry).read_bytes()[:-SEAL_BYTES]
    log, _, output = entry.partition(b"\n")
    return output, json.loads(log)


def run_tool(
    command: Sequence[str | Path],
    work: Path,
    env: Mapping[str, str],
    limits: programs.Limits | None,
) -> str:
    """Run a tool in the folder `work`, and give its log if it succeeds."""
    if limits:
        return checked_log(programs.run_limited(command, work, env, limits))
    done = programs.run(command, work, env)
    if done.returncode:
        raise Rejected(done.stderr)
    return done.stderr


def require_allowed_includes(
    log: str, work: Path, header_folders: Callable[[], Sequence[Path]]
) -> None:
    """`log` is from a preprocessor that ran in `work` with -H."""
    for name in {*_OPENED.findall(log), *_NOT_OPENED.findall(log)}:
        # A relative name without `..` stays within `work`, which holds no links.
        if os.path.isabs(name) or ".." in PurePath(name).parts:
            real = Path(os.path.realpath(work / name.replace("\0", "")))
            if not any(map(real.is_relative_to, header_folders())):
                raise Trespassed


def checked_log(done: programs.Ended) -> str:
    """The log of a tool that succeeded. For one that failed, the error says why."""
    log = _OPENED.sub("", done.log)[:_MAX_LOG_CHARACTERS]
    if not done.status:
        return log
    # A tool that we started shows a signal in its status. gcc reports its children's in its log.
    end, allowed = done.log[-1000:], done.limits
    killed = signal.strsignal(-done.status) if done.status < 0 else ""
    signals = f"{killed} {re.findall(r'(?:compiler error:|with signal) (.*)', end)}".lower()
    if done.timed_out:
        raise SetupError(
            f"{done.program} did not finish in {allowed.clock_seconds:g} s, yet used little CPU "
            "time. Try again when this computer is less busy."
        )
    if re.search("killed|terminated|interrupt|hangup", signals) or not (done.log or killed):
        raise SetupError(
            f"Something else on this computer stopped {done.program}. Check that it has memory "
            "and disk space to spare, and try again."
        )
    if "cpu" in signals:
        raise Exhausted(f"{allowed.cpu_seconds} s of CPU time")
    if "size" in signals or "File too large" in end or len(done.log) >= allowed.file_bytes - 512:
        raise Exhausted(f"{allowed.file_bytes // 10**6} MB of output")
    if "segmentation" in signals or _OUT_OF_MEMORY.search(end):
        raise Exhausted(f"{allowed.memory_bytes // 10**6} MB of memory")
    raise Rejected(log)
