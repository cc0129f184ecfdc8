"""Compiling code that is not trusted, so that it can read no file that it was not given.

The tools run one at a time, within limits, in a folder that holds only copies of the author's
files. A macro can compute any file's name, so two rules hold whatever the source says:

- The preprocessor names each file as it opens it. Nothing that it printed or built is used unless
  all of them are copies or the toolchain's headers.
- The assembler has no file descriptor to spare, so `.include` and `.incbin` can open nothing.
  `sources.gather` has already replaced those that name their file in quotes.
"""

import re
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from avrkit.errors import SetupError
from avrkit.host import health, programs, toolchain
from avrkit.host.folders import cache_folder
from avrkit.machine.chip import Chip
from avrkit.sources.limits import COMPILER_CPU_SECONDS
from avrkit.sources.tool_runs import Rejected, checked_log, require_allowed_includes

# What the tools make is named with a +, which no copy's name has.
ASSEMBLY, OBJECT = "+.s", "+.o"
C_WARNINGS = ("-Wuninitialized", "-Wreturn-type", "-Wparentheses", "-Warray-bounds")

_ASSEMBLER_FILES = 5  # The three standard streams, its input and its output.
_INLINE = re.compile(r'^ ;  (\d+ ".*") 1\n((?:(?! ;  \d).*\n)*+)', re.MULTILINE)


def to_object(
    work: Path, main: str, chip: Chip, flags: Sequence[str], limits: programs.Limits
) -> str:
    """Make OBJECT from the file `main` in the folder `work`, and give the tools' warnings."""
    log = to_assembly(work, main, chip, flags, limits)
    assembler = _confined_assembler(toolchain.avr_gcc().path, limits)
    lines = () if main.endswith(".c") else ("--gdwarf2",)  # The compiler gives its own.
    done = _assemble(work, [assembler, f"-mmcu={chip.name}", *lines], limits)
    # It closes its input before it reads an unfinished last line, which frees a descriptor.
    if re.search("newline inserted|partial line at end", done.log):
        raise Rejected(f"{ASSEMBLY}: Error: A comment or string never ends. Close it.")
    return log + checked_log(done)


def to_assembly(
    work: Path, main: str, chip: Chip, flags: Sequence[str], limits: programs.Limits
) -> str:
    """Make ASSEMBLY by compiling C or preprocessing assembly, and give the warnings."""
    gcc, is_c = toolchain.avr_gcc(), main.endswith(".c")
    stage = ("-S", *C_WARNINGS) if is_c else ("-E", "-w")
    limits = replace(limits, cpu_seconds=COMPILER_CPU_SECONDS) if is_c else limits
    options = (f"-mmcu={chip.name}", *flags, "-H", *stage, main, "-o", ASSEMBLY)
    done = programs.run_limited([gcc.path, *options], work, gcc.env, limits)
    require_allowed_includes(done.log, work, lambda: header_folders(gcc.path, chip))
    log = checked_log(done)
    if is_c:
        assembly = (work / ASSEMBLY).read_text("utf-8", "replace")
        (work / ASSEMBLY).write_text(_INLINE.sub(_with_places, assembly), "utf-8")
    return log


def _with_places(inline: re.Match[str]) -> str:
    """The text of an asm(), marked so that the assembler's errors name the line of C."""
    return "".join(f"# {inline[1]}\n{row}\n" for row in inline[2].splitlines())


def _assemble(work: Path, command: Sequence[str], limits: programs.Limits) -> programs.Ended:
    env, limits = toolchain.avr_gcc().env, replace(limits, open_files=_ASSEMBLER_FILES)
    return programs.run_limited([*command, ASSEMBLY, "-o", OBJECT], work, env, limits)


@cache
def _confined_assembler(gcc: Path, limits: programs.Limits) -> str:
    """The assembler's path, once it has shown that it works and can open no file."""
    assembler = toolchain.avr_gcc().ask("-print-prog-name=as")
    with tempfile.TemporaryDirectory(dir=cache_folder()) as folder:
        Path(folder, ASSEMBLY).write_text(f'.incbin "{ASSEMBLY}"\n')
        if "Error: " not in _assemble(Path(folder), [assembler], limits).log:
            health.require_room(Path(folder))
            health.require_working_tools(Path(folder))
            raise SetupError(
                f"The assembler of {gcc} cannot be kept from reading files. "
                "Run `avrkit doctor`, and use the binutils that `avrkit setup` fetches."
            )
    return assembler


@cache
def header_folders(gcc: Path, chip: Chip) -> tuple[Path, ...]:
    options = (f"-mmcu={chip.name}", "-E", "-v", "-xc", "-")
    done = programs.run([gcc, *options], env=toolchain.avr_gcc().env)
    names, end, _ = done.stderr.partition("<...> search starts here:\n")[2].partition("End of")
    if not end:
        raise SetupError(f"{gcc} does not say where its headers are. Run `avrkit doctor`.")
    return tuple(Path(name.strip()).resolve() for name in names.splitlines())
