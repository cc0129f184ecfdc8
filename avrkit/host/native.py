"""Compiling C against the installed simavr, whose `avr_t` differs from version to version."""

import ctypes
from pathlib import Path

from avrkit.errors import SetupError
from avrkit.host import programs, toolchain
from avrkit.host.cache import cached, identity


def load_native(source: Path, **defines: object) -> ctypes.CDLL:
    """Load `source` as a shared library linked to libsimavr, compiling it on first use."""
    simavr, macros = toolchain.simavr(), [f"-D{name}={x}" for name, x in defines.items()]

    def compile_in(work: Path) -> Path:
        link = [str(simavr.library), f"-Wl,-rpath,{simavr.library.parent}"]
        if simavr.library.suffix == ".so":
            # Unlike RUNPATH, RPATH also finds the libelf that was fetched beside libsimavr.
            link.append("-Wl,--disable-new-dtags")
        flags = ["-O2", "-std=gnu11", "-shared", "-fPIC", f"-I{simavr.headers}", "-o", "native.so"]
        done = programs.run([*toolchain.host_compiler(), *flags, *macros, source, *link], cwd=work)
        if done.returncode:
            raise SetupError(
                f"{source.name} does not compile against {simavr.library}. Check that the C "
                f"library's headers are installed (libc6-dev on Debian).\n{done.stderr.strip()}"
            )
        return work / "native.so"

    texts = [file.read_bytes() for file in (source, *sorted(source.parent.glob("*.h")))]
    library = cached((texts, macros, identity(simavr.library)), ".so", compile_in)
    try:
        return ctypes.CDLL(str(library))
    except OSError as error:
        raise SetupError(
            f"simavr does not load: {error}. Install the library that it names, or set "
            "AVRKIT_HOME to a folder where programs may run."
        ) from None
