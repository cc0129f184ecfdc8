"""Running the toolchain on code that nobody vouches for.

The tools run within limits, in a folder that holds only copies. However a file's name is made:

- The preprocessor announces each file as it opens it. Nothing that it printed or built is used
  unless all of them are copies or the toolchain's headers.
- The assembler has no file descriptor to spare, so `.include` and `.incbin` can open nothing.
  `gather` has already served those that are written plainly.
"""

import json
import os
import re
import signal
import tempfile
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path, PurePath

from avrkit.errors import SetupError
from avrkit.host import health, programs, toolchain
from avrkit.host.cache import SEAL_BYTES, cached, identity
from avrkit.host.folders import cache_folder
from avrkit.sources import limits
from avrkit.targets.avr.chips import MCU
from avrkit.targets.avr.toolchain.build import FLAGS

# A caret line quotes whichever file a `#line` names. An object's LTO data can run programs.
_FLAGS: tuple[str, ...] = (
    *FLAGS,
    "-fno-diagnostics-show-caret",
    "-fno-lto",
    "-fno-use-linker-plugin",
)
# libgcc's jump through a table needs RAMPZ, which the machine does not have.
_FLAGS += ("-fno-jump-tables",)
_C_WARNINGS = ("-Wuninitialized", "-Wreturn-type", "-Wparentheses", "-Warray-bounds")
_ASSEMBLER_FILES = 5  # The three standard streams, its input and its output.
_OPENED = re.compile(r"^\.++[!x]? (.*)\n?", re.MULTILINE)
_NOT_OPENED = re.compile(
    r"(?m)^(?>.*?error: )(.*): (?:No such|Permission|Not a dir|Is a dir|Too many)"
)
_OUT_OF_MEMORY = re.compile(r"(?i)out of memory|memory exhausted|can(no|')t (allocate|extend)")
_INLINE = re.compile(r'^ ;  (\d+ ".*") 1\n((?:(?! ;  \d).*\n)*+)', re.MULTILINE)
_AT_A_LINE = re.compile(r"(?m)^.*:\d+: (?:[Ee]rror:|undefined reference)")
_MAX_LOG_CHARACTERS = 50_000


class Rejected(Exception):
    """A tool found fault with the code. The argument is what it printed."""


class Trespassed(Exception):
    """The preprocessor reached for a file that is neither a copy nor the toolchain's."""


class Exhausted(Exception):
    """A tool went past a limit, which the argument names."""


def compile_and_link(files: Mapping[str, str]) -> tuple[bytes, str]:
    """The ELF file that the first of `files` gives, and the warnings that the tools printed."""
    main = next(iter(files))

    # What the tools make is named with a +, which no copy's name has.
    def make(work: Path) -> Path:
        _write(work, files)
        log = _to_assembly(work, main)
        assembler = _shut_in_assembler(toolchain.avr_gcc().path)
        lines = () if main.endswith(".c") else ("--gdwarf2",)  # The compiler gives its own.
        done = _assemble(work, assembler, *lines)
        # It closes its input before it reads an unfinished last line, and so has a descriptor.
        if re.search("newline inserted|partial line at end", done.log):
            raise Rejected("+.s: Error: A comment or string never ends. Close it.")
        return _link(work, log + _judged(done))

    return _kept(list(files.items()), make)


def preprocess(files: Mapping[str, str], *options: str) -> str:
    """The preprocessor's output for the first of `files`, which is assembly."""

    def make(work: Path) -> Path:
        _write(work, files)
        return _with_log(work / "+.s", _to_assembly(work, next(iter(files)), *options))

    return _kept((options, list(files.items())), make)[0][:-SEAL_BYTES].decode(errors="replace")


def link(relocatable: bytes) -> bytes:
    def make(work: Path) -> Path:
        (work / "+.o").write_bytes(relocatable)
        return _link(work, "")

    return _kept(relocatable, make)[0]


def mark_offset() -> int:
    """What to add to a `.linefile`'s number so that it names the line that it is on.

    Older versions of the assembler take it to name the next line.
    """
    return _mark_offset(toolchain.avr_gcc().path)


@cache
def _mark_offset(gcc: Path) -> int:
    log = compile_and_link({"k.S": '.rept 1\n1: .linefile 50 "k" $ .warning\n.endr\n'})[1]
    return int("k:49:" in log)


def _kept(source: object, make: Callable[[Path], Path]) -> tuple[bytes, str]:
    def make_or_find_the_cause(work: Path) -> Path:
        try:
            return make(work)
        except (Rejected, Exhausted, Trespassed) as error:
            health.require_no_system_error(str(error), repr(source))
            if not _AT_A_LINE.search(str(error)):
                health.require_working_tools(work)
            raise

    ingredients = (source, _FLAGS, _C_WARNINGS, identity(toolchain.avr_gcc().path))
    log, _, elf = (
        cached(ingredients, ".built", make_or_find_the_cause).read_bytes().partition(b"\n")
    )
    return elf, json.loads(log)


def _write(work: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        (work / name).write_text(text, encoding="utf-8")


def _to_assembly(work: Path, main: str, *options: str) -> str:
    is_c = main.endswith(".c")
    stage = ("-S", *_C_WARNINGS) if is_c else ("-E", "-w", *options)
    seconds = limits.COMPILER_CPU_SECONDS if is_c else limits.TOOL_CPU_SECONDS
    done = _run([toolchain.avr_gcc().path, *_FLAGS, "-H", *stage, main, "-o", "+.s"], work, seconds)
    for name in {*_OPENED.findall(done.log), *_NOT_OPENED.findall(done.log)}:
        # A relative name without `..` stays among the copies, for none of them is a link.
        if os.path.isabs(name) or ".." in PurePath(name).parts:
            real = Path(os.path.realpath(work / name.replace("\0", "")))
            if not any(map(real.is_relative_to, _header_folders(toolchain.avr_gcc().path))):
                raise Trespassed
    log = _judged(done)
    if is_c:
        assembly = (work / "+.s").read_text("utf-8", "replace")
        (work / "+.s").write_text(_INLINE.sub(_with_places, assembly), "utf-8")
    return log


def _with_places(inline: re.Match[str]) -> str:
    """The text of an asm(), marked so that the assembler's errors name the line of C."""
    return "".join(f"# {inline[1]}\n{row}\n" for row in inline[2].splitlines())


def _assemble(work: Path, assembler: str, *options: str) -> programs.Ended:
    command = [assembler, f"-mmcu={MCU}", *options, "+.s", "-o", "+.o"]
    return _run(command, work, limits.TOOL_CPU_SECONDS, _ASSEMBLER_FILES)


def _link(work: Path, log: str) -> Path:
    command: list[str | Path] = [toolchain.avr_gcc().path, *_FLAGS, "+.o", "-o", "+.elf"]
    _judged(_run(command, work, limits.TOOL_CPU_SECONDS))
    return _with_log(work / "+.elf", log)


def _with_log(built: Path, log: str) -> Path:
    built.write_bytes(json.dumps(log).encode() + b"\n" + built.read_bytes())
    return built


def _run(
    command: Sequence[str | Path], work: Path, cpu_seconds: int, open_files: int | None = None
) -> programs.Ended:
    allowed = programs.Limits(
        cpu_seconds,
        limits.TOOL_CLOCK_SECONDS,
        limits.TOOL_MEMORY_BYTES,
        limits.TOOL_OUTPUT_BYTES,
        open_files,
    )
    return programs.run_limited(command, work, toolchain.avr_gcc().env, allowed)


def _judged(done: programs.Ended) -> str:
    """The log of a tool that succeeded."""
    log = _OPENED.sub("", done.log)[:_MAX_LOG_CHARACTERS]
    if not done.status:
        return log
    # A signal shows in the status of the assembler, and in the last words of gcc's driver.
    end, allowed = done.log[-1000:], done.limits
    killed = signal.strsignal(-done.status) if done.status < 0 else ""
    death = f"{killed} {re.findall(r'(?:compiler error:|with signal) (.*)', end)}".lower()
    if done.timed_out:
        raise SetupError(
            f"avr-gcc did not finish in {allowed.clock_seconds:g} s, yet used little CPU time. "
            "Try again when this computer is less busy."
        )
    if re.search("killed|terminated|interrupt|hangup", death) or not (done.log or killed):
        raise SetupError(
            "Something else on this computer stopped avr-gcc. Check that it has memory and disk "
            "space to spare, and try again."
        )
    if "cpu" in death:
        raise Exhausted(f"{allowed.cpu_seconds} s of CPU time")
    if "size" in death or "File too large" in end or len(done.log) >= allowed.file_bytes - 512:
        raise Exhausted(f"{allowed.file_bytes // 10**6} MB of output")
    if "segmentation" in death or _OUT_OF_MEMORY.search(end):
        raise Exhausted(f"{allowed.memory_bytes // 10**6} MB of memory")
    raise Rejected(log)


@cache
def _shut_in_assembler(gcc: Path) -> str:
    """The assembler's path, once it has shown that it works and can open no file."""
    assembler = toolchain.avr_gcc().ask("-print-prog-name=as")
    with tempfile.TemporaryDirectory(dir=cache_folder()) as folder:
        Path(folder, "+.s").write_text('.incbin "+.s"\n')
        if "Error: " not in _assemble(Path(folder), assembler).log:
            health.require_room(Path(folder))
            health.require_working_tools(Path(folder))
            raise SetupError(
                f"The assembler of {gcc} cannot be kept from reading files. "
                "Run `avrkit doctor`, and use the binutils that `avrkit setup` fetches."
            )
    return assembler


@cache
def _header_folders(gcc: Path) -> tuple[Path, ...]:
    command: list[str | Path] = [gcc, f"-mmcu={MCU}", "-E", "-v", "-xc", "-"]
    done = programs.run(command, env=toolchain.avr_gcc().env)
    names, end, _ = done.stderr.partition("<...> search starts here:\n")[2].partition("End of")
    if not end:
        raise SetupError(f"{gcc} does not say where its headers are. Run `avrkit doctor`.")
    return tuple(Path(name.strip()).resolve() for name in names.splitlines())
