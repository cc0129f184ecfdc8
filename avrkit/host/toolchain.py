"""Finding avr-gcc, avr-libc, libsimavr and a C compiler. Fetched copies come first."""

import os
import shlex
import shutil
import sysconfig
from dataclasses import dataclass
from pathlib import Path

from avrkit.errors import SetupError
from avrkit.host import programs
from avrkit.host.folders import tools_folder

SYSTEM_PREFIXES = ("/usr/local", "/usr", "/opt/homebrew", "/opt/local")
_REMEDY = "Run `avrkit setup` to fetch it, or `avrkit doctor` for other ways."


def library_folders(prefix: Path) -> list[Path]:
    multiarch = sysconfig.get_config_var("MULTIARCH") or "*-linux-gnu*"
    return [*prefix.glob(f"lib/{multiarch}"), prefix / "lib64", prefix / "lib"]


@dataclass(frozen=True)
class AvrGcc:
    path: Path
    env: dict[str, str]

    def ask(self, option: str) -> str:
        return programs.run([self.path, "-mmcu=atmega128", option], env=self.env).stdout.strip()

    def version(self) -> str:
        return f"avr-gcc {self.ask('-dumpversion')}"

    def libc(self) -> Path | None:
        found = Path(self.ask("-print-file-name=libc.a"))
        return found.resolve() if found.is_absolute() else None


@dataclass(frozen=True)
class Simavr:
    headers: Path
    library: Path


def find_avr_gcc() -> AvrGcc | None:
    prefix = tools_folder() / "avr-gcc" / "usr"
    if (prefix / "bin/avr-gcc").exists():
        folders = os.pathsep.join(map(str, library_folders(prefix)))
        return AvrGcc(prefix / "bin/avr-gcc", {"LD_LIBRARY_PATH": folders})
    found = shutil.which("avr-gcc")
    return AvrGcc(Path(found).absolute(), {}) if found else None


def find_simavr() -> Simavr | None:
    chosen = os.environ.get("AVRKIT_SIMAVR")
    prefixes = [chosen] if chosen else [str(tools_folder() / "simavr" / "usr"), *SYSTEM_PREFIXES]
    for prefix in (Path(name).absolute() for name in prefixes):
        headers = prefix / "include/simavr"
        for name in ("libsimavr.so", "libsimavr.dylib", "libsimavr.a"):
            for folder in library_folders(prefix):
                if (folder / name).exists() and (headers / "sim_avr.h").exists():
                    return Simavr(headers, folder / name)
    if chosen:
        raise SetupError(
            f"AVRKIT_SIMAVR is {chosen}, which lacks include/simavr/sim_avr.h or lib/libsimavr. "
            "Set it to the prefix that simavr was installed in, or unset it."
        )
    return None


def find_host_compiler() -> list[str] | None:
    """The command that compiles C for this computer: $CC, or the first usual name."""
    for command in (os.environ.get("CC", ""), "cc", "gcc", "clang"):
        words = shlex.split(command)
        if words and (found := shutil.which(words[0])):
            return [os.path.abspath(found), *words[1:]]
    return None


def avr_gcc() -> AvrGcc:
    if found := find_avr_gcc():
        return found
    raise SetupError(f"avr-gcc is not installed. {_REMEDY}")


def simavr() -> Simavr:
    if found := find_simavr():
        return found
    raise SetupError(f"libsimavr and its headers are not installed. {_REMEDY}")


def host_compiler() -> list[str]:
    if found := find_host_compiler():
        return found
    raise SetupError(
        "There is no C compiler (cc, gcc or clang). `avrkit doctor` says how to get one."
    )
