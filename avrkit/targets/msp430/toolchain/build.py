"""Compiling and linking with clang and lld: the one path for our kernels and a user's.

Every source, C too, becomes plain assembly that `lowering` has read, and only that is assembled.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from avrkit.errors import BuildError
from avrkit.host.cache import identity
from avrkit.host.health import require_working_llvm
from avrkit.host.llvm import llvm
from avrkit.host.programs import Limits
from avrkit.sources.syntax import Line
from avrkit.sources.tool_runs import Files, Rejected, cached_build, run_tool
from avrkit.targets.msp430.chips import Msp430Chip
from avrkit.targets.msp430.program import Msp430Program
from avrkit.targets.msp430.toolchain.expansion import Refused
from avrkit.targets.msp430.toolchain.expressions import SYMBOL
from avrkit.targets.msp430.toolchain.link_log import as_gnu_words_it
from avrkit.targets.msp430.toolchain.lowering import lowered
from avrkit.targets.msp430.toolchain.preprocessing import to_lines

_LINKER_SCRIPT = """SECTIONS {{
  .text {flash:#x} : SUBALIGN(2) {{ INPUT_SECTION_FLAGS(SHF_EXECINSTR) *(*) }}
  .rodata : ALIGN(2) {{ INPUT_SECTION_FLAGS(SHF_ALLOC & !SHF_WRITE) *.o(*) }}
  . = {ram:#x};
  .data : {{ *(.data .data.*) }}
  .bss : ALIGN(2) {{ *(.bss .bss.* .noinit COMMON) }}
}}
"""
# With these, and only with these, the assembler could be made to read a file.
_READS_FILES = re.compile(r"(?i)\.(include|incbin|macro|irpc?|rept?)\b")
_USES_DATA = re.compile(r" ++(?!j|call|br|push)(?:[a-z]\S*+|\.word 0x\w++,)(.*)")


def build(files: Files, chip: Msp430Chip) -> Msp430Program:
    """The program that trusted `files` give."""
    try:
        return Msp430Program(compile_and_link(files, chip, None)[0], chip)
    except Rejected as error:
        raise BuildError(f"This code cannot be built; mend it:\n{str(error).strip()}") from None


def compile_and_link(
    files: Files, chip: Msp430Chip, limits: Limits | None, linked: Sequence[str] = ()
) -> tuple[bytes, str]:
    """The ELF file, and the warnings that the compiler printed.

    The files in `linked` are built, or else every `.S`, `.s`, `.c` and `.o`. With `limits`, the
    code is not trusted, and can include only the other `files` and the toolchain's headers.
    """
    linked = tuple(linked) or tuple(x for x in files if x.endswith((".S", ".s", ".c", ".o")))
    tools = llvm()

    def make(work: Path) -> tuple[bytes, str]:
        objects, log = [f"+{k}.o" for k in range(len(linked))], ""
        assembled: dict[str, list[Line]] = {}
        for name, compiled in zip(linked, objects, strict=True):
            if name.endswith(".o"):
                (work / name).rename(work / compiled)
            else:
                lines, warnings = to_lines(work, name, chip, limits)
                assembled[compiled] = _guarded(lines, chip)
                _assemble(work, assembled[compiled], compiled, limits)
                log += warnings
        script = _LINKER_SCRIPT.format(flash=chip.flash.start, ram=chip.ram.start)
        (work / "+.ld").write_text(script)
        options = ["-T", "+.ld", "--nmagic", "--entry=0", "--threads=1", "--no-dependent-libraries"]
        options += ["--no-check-sections"]  # `Msp430Program` refuses what is too large.
        try:
            run_tool([tools.lld, *options, *objects, "-o", "+.elf"], work, tools.env, limits)
        except Rejected as error:
            raise Rejected(as_gnu_words_it(str(error), assembled)) from None
        return (work / "+.elf").read_bytes(), log

    ours = sorted(Path(__file__).parent.glob("*.*"))  # They decide what the assembler is given.
    identities = [identity(file) for file in (tools.clang, tools.lld, *ours)]
    options = chip.name, linked, bool(limits), identities
    return cached_build(files, options, make, require_working_llvm)


def portable(files: Mapping[str, str], name: str, chip: Msp430Chip) -> list[Line]:
    """One of `files`, which have been built, as assembly that both LLVM and GNU get right."""
    with TemporaryDirectory() as folder:
        for file, text in files.items():
            Path(folder, file).write_bytes(text.encode())
        return _guarded(to_lines(Path(folder), name, chip, None)[0], chip)


def _guarded(lines: Sequence[Line], chip: Msp430Chip) -> list[Line]:
    try:
        return lowered(lines, chip)
    except Refused as refused:
        raise _rejection(refused.args) from None


def _rejection(mistakes: Sequence[tuple[Line, str]]) -> Rejected:
    """With two logs: one has a macro's faults at its call, and the other within its body."""
    at_calls = [(line.call or line, text) for line, text in mistakes]
    logs = (
        "".join(f"{line.file}:{line.number}: error: {text}\n" for line, text in each)
        for each in (at_calls, mistakes)
    )
    return Rejected(*logs)


def _assemble(work: Path, lines: list[Line], compiled: str, limits: Limits | None) -> None:
    rows = _with_places(lines)
    if unsafe := [(row, "Remove this directive.") for row in rows if _READS_FILES.search(row.code)]:
        raise _rejection(unsafe)
    (work / "+.s").write_text("".join(f"{row.code}\n" for row in rows), "utf-8")
    tools = llvm()
    options = ("-cc1as", "-triple", "msp430", "-filetype", "obj", "-dwarf-version=4")
    try:
        run_tool([tools.clang, *options, "+.s", "-o", compiled], work, tools.env, limits)
    except Rejected as error:
        found = re.findall(r"(?m)^(?:\+\.s:(\d+):\d+|.*?): error: (.*)", str(error))
        nowhere = Line("+.s", 0, "")
        raise _rejection(
            [(rows[int(n) - 1] if 0 < int(n or 0) <= len(rows) else nowhere, x) for n, x in found]
        ) from None


def _with_places(lines: list[Line]) -> list[Line]:
    """With a `.loc` before each instruction, unless the source has marks of its own.

    A `.word` may be an instruction too, unless it follows a label that is used as data.
    """
    if any(line.code.lstrip().startswith(".loc ") for line in lines):
        return lines
    rows: list[Line] = []
    files: dict[str, int] = {}
    uses = (found[1] for line in lines if (found := _USES_DATA.match(line.code)))
    tables, in_table = set(re.findall(SYMBOL, " ".join(uses))), False
    for line in lines:
        if line.code.lstrip().startswith(".file "):
            continue
        is_instruction = re.match(" ++[a-z]", line.code)
        if is_instruction or line.code.endswith(":"):
            in_table = line.code[:-1] in tables
        if is_instruction or (re.match(r" ++\.word", line.code) and not in_table):
            place = line.call or line
            if place.file not in files:
                files[place.file] = len(files) + 1
                escaped = "".join(f"\\{byte:03o}" for byte in place.file.encode())
                rows.append(replace(line, code=f'.file {len(files)} "{escaped}"'))
            rows.append(replace(line, code=f".loc {files[place.file]} {place.number}"))
        rows.append(line)
    return rows
