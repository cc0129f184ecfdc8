"""Whether a failed build is the computer's fault. A tool exits in the same way for either."""

import errno
import os
import tempfile
from pathlib import Path

from avrkit.errors import SetupError
from avrkit.host import programs, toolchain
from avrkit.host.folders import cache_folder, writing_to
from avrkit.host.llvm import llvm

_ROOM_BYTES = 4_000_000
_SYSTEM_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EIO, errno.EAGAIN, errno.ENFILE)
_RIGHT_CODE = "#include <avr/io.h>\nint main(void) { return 0; }\n"


def require_room(work: Path) -> None:
    """Require some free space. A tool that filled the disk has since deleted its partial output."""
    with writing_to(cache_folder()), tempfile.TemporaryFile(dir=work) as probe:
        probe.write(bytes(_ROOM_BYTES))


def require_no_system_error(log: str, source: str) -> None:
    """Look in a log for a fault such as a full disk, unless `source` could have printed it."""
    for cause in map(os.strerror, _SYSTEM_ERRORS):
        if cause in log and cause not in source:
            raise SetupError(
                f"This computer stopped the build ({cause}). Check that {cache_folder()} has room, "
                "or set AVRKIT_CACHE to another folder, and try again."
            )


def require_working_tools(work: Path) -> None:
    """Build code that is known to be right."""
    gcc = toolchain.avr_gcc()
    (work / "+right.c").write_text(_RIGHT_CODE)
    done = programs.run([gcc.path, "-mmcu=atmega128", "+right.c", "-o", "+right"], work, gcc.env)
    if done.returncode:
        raise SetupError(
            f"{gcc.path} cannot build even an empty program. Run `avrkit doctor`, and install the "
            f"AVR tools again.\n{done.stderr.strip()[:500]}".strip()
        )


def require_working_llvm(work: Path) -> None:
    """Build code that is known to be right."""
    tools = llvm()
    (work / "+right.s").write_text("ret\n")
    for command in (
        [str(tools.clang), "--target=msp430", "-c", "+right.s", "-o", "+right.o"],
        [str(tools.lld), "+right.o", "-o", "+right"],
    ):
        if (done := programs.run(command, work, tools.env)).returncode:
            raise SetupError(
                f"{command[0]} cannot build even an empty program. Run `avrkit doctor --chip "
                f"msp430f1611`, and install LLVM again.\n{done.stderr.strip()[:500]}".strip()
            )
