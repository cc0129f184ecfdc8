"""From a file to lines of assembly, through clang's preprocessor or its C compiler.

clang names each file as it opens it. For code that is not trusted, nothing that it printed or
built is used unless all of them are copies or the toolchain's headers.
"""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path

from avrkit.host import programs
from avrkit.host.llvm import llvm
from avrkit.sources.limits import COMPILER_CPU_SECONDS
from avrkit.sources.syntax import Line, read_lines
from avrkit.sources.tool_runs import checked_log, require_allowed_includes, run_tool
from avrkit.targets.msp430.chips import Msp430Chip
from avrkit.targets.msp430.toolchain.device import headers

# The options that decide which code C becomes. An export's example repeats them.
CODE_FLAGS = ("--target=msp430", "-O2", "-ffreestanding")
_C_FLAGS = (
    *("-S", "-gline-tables-only", "-gdwarf-4", "-fdebug-compilation-dir=.", "-fno-jump-tables"),
    "-fno-integrated-as",  # So the text of an asm() meets the guards, too.
    *("-Wuninitialized", "-Wreturn-type", "-Wparentheses", "-Warray-bounds"),
)
_ASSEMBLY_FLAGS = ("-E", "-w", "-fno-dollars-in-identifiers")
_HEADERS = "+include"
_MARK = re.compile(r'# (\d+) "(.*)"( \d)*+')


def to_lines(
    work: Path, name: str, chip: Msp430Chip, limits: programs.Limits | None
) -> tuple[list[Line], str]:
    """The file `name` in the folder `work`, with its author's places; and clang's warnings."""
    if name.endswith(".s"):
        return read_lines((work / name).read_text("utf-8"), name, has_immediates=True), ""
    (work / _HEADERS).mkdir(exist_ok=True)
    for header, text in headers(chip).items():
        (work / _HEADERS / header).write_text(text)
    tools, is_c = llvm(), name.endswith(".c")
    command = [
        *(str(tools.clang), *CODE_FLAGS, *(_C_FLAGS if is_c else _ASSEMBLY_FLAGS)),
        *("-nostdlibinc", "-isystem", _HEADERS, "-fno-crash-diagnostics"),
        "-fno-caret-diagnostics",  # It would quote any file that a `#line` names.
        *(name, "-o", "+.i"),
    ]
    if limits:
        limits = replace(limits, cpu_seconds=COMPILER_CPU_SECONDS) if is_c else limits
        done = programs.run_limited(
            [*command, "-H", "-Xclang", "-sys-header-deps"], work, tools.env, limits
        )
        require_allowed_includes(done.log, work, header_folders)
        log = checked_log(done)
    else:
        log = run_tool(command, work, tools.env, None)
    text = (work / "+.i").read_text("utf-8", "replace")
    return _compiled_lines(text, name) if is_c else _marked_lines(text, name), log


def header_folders() -> tuple[Path, ...]:
    return (_resource_folder(llvm().clang) / "include",)


@cache
def _resource_folder(clang: Path) -> Path:
    answer = programs.run([clang, "-print-resource-dir"], env=llvm().env).stdout
    return Path(answer.strip()).resolve()


def _marked_lines(text: str, file: str) -> list[Line]:
    """The preprocessor's marks say where each line came from."""
    lines, offset = read_lines(text, file, has_immediates=True), 0
    for line, row in zip(lines, text.split("\n"), strict=False):
        if mark := _MARK.fullmatch(row):
            file, offset, line.comment = _unescaped(mark[2]), int(mark[1]) - line.number - 1, ""
        line.file, line.number = file, line.number + offset
    return lines


def _compiled_lines(text: str, file: str) -> list[Line]:
    """The compiler's `.loc` says which line of C each came from."""
    lines, number, files = read_lines(text, file, has_immediates=True), 1, {}
    for line in lines:
        if named := re.match(r'\s*+\.file\s++(\d++) .*"(.*)"', line.code):
            files[named[1]] = _unescaped(named[2])
        elif (place := re.match(r"\s*+\.loc\s++(\d++) (\d++)", line.code)) and int(place[2]):
            file, number = files.get(place[1], file), int(place[2])
        line.file, line.number = file, number
        if re.match(r"\s*+\.(file|loc)\s", line.code):
            line.code = ""  # They are written again, without the places that name no line.
    return lines


def _unescaped(name: str) -> str:
    """clang writes the bytes of other scripts in octal."""
    data = re.sub(rb"\\([0-3][0-7]{2})", lambda m: bytes([int(m[1], 8)]), name.encode())
    return data.decode(errors="replace").removeprefix("./")
