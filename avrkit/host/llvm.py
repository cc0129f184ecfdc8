"""The MSP430's tools: clang and lld, which are fetched on first use."""

import os
import shutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from avrkit.errors import SetupError
from avrkit.host import debian, programs
from avrkit.host.folders import tools_folder
from avrkit.host.toolchain import library_folders

_VERSIONS = ("", *(f"-{number}" for number in range(22, 13, -1)))  # As in clang-14.


@dataclass(frozen=True)
class Llvm:
    clang: Path
    lld: Path
    env: dict[str, str]

    def version(self) -> str:
        return f"clang {programs.run([self.clang, '-dumpversion'], env=self.env).stdout.strip()}"


def find_llvm() -> Llvm | None:
    """The fetched copy, or else a clang on PATH that knows the MSP430, with its lld."""
    prefix = tools_folder() / "llvm" / "usr"
    for folder in sorted(prefix.glob("lib/llvm-*/bin"), reverse=True):
        if (folder / "clang").exists() and (folder / "ld.lld").exists():
            return Llvm(folder / "clang", folder / "ld.lld", _environment(prefix, folder.parent))
    for version in _VERSIONS:
        clang, lld = shutil.which(f"clang{version}"), shutil.which(f"ld.lld{version}")
        if clang and lld and _knows_msp430(clang):
            return Llvm(Path(clang).absolute(), Path(lld).absolute(), {})
    return None


def llvm() -> Llvm:
    """clang and lld. If they are missing, this fetches them, which needs the network once."""
    if not (found := find_llvm()) and debian.has_apt():
        debian.unpack(["clang", "lld"], tools_folder() / "llvm")
        if not (found := find_llvm()):
            raise SetupError(f"{tools_folder() / 'llvm'} is damaged. Delete it, and try again.")
    if not found:
        raise SetupError(
            "The MSP430 needs clang and ld.lld, of version 14 or later. Install LLVM with your "
            "package manager, and put both on PATH."
        )
    return found


def _environment(*prefixes: Path) -> dict[str, str]:
    folders = (folder for prefix in prefixes for folder in library_folders(prefix))
    return {"LD_LIBRARY_PATH": os.pathsep.join(map(str, folders))}


@cache
def _knows_msp430(clang: str) -> bool:
    """Apple's clang does not."""
    return "msp430" in programs.run([clang, "--print-targets"]).stdout
