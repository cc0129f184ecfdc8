"""Compiling C on first use, and against the installed simavr, whose `avr_t` differs by version."""

import ctypes
from pathlib import Path

from avrkit.errors import SetupError
from avrkit.host import programs, toolchain
from avrkit.host.cache import cached, identity


def load_native(
    source: Path, simavr: toolchain.Simavr | None = None, /, **defines: object
) -> ctypes.CDLL:
    """Load `source` as a shared library, which is linked to `simavr` if that is given."""
    macros, link = [f"-D{name}={x}" for name, x in defines.items()], []
    if simavr:
        link = [f"-I{simavr.headers}", str(simavr.library), f"-Wl,-rpath,{simavr.library.parent}"]
        # Unlike RUNPATH, RPATH also finds the libelf that was fetched beside libsimavr.
        link += ["-Wl,--disable-new-dtags"] * (simavr.library.suffix == ".so")

    def compile_in(work: Path) -> Path:
        flags = ["-O2", "-std=gnu11", "-shared", "-fPIC", "-o", "native.so"]
        done = programs.run([*toolchain.host_compiler(), *flags, *macros, source, *link], cwd=work)
        if done.returncode:
            against = f" against {simavr.library}" if simavr else ""
            raise SetupError(
                f"{source.name} does not compile{against}. Check that the C library's "
                f"headers are installed (libc6-dev on Debian).\n{done.stderr.strip()}"
            )
        return work / "native.so"

    texts = [file.read_bytes() for file in (source, *sorted(source.parent.glob("*.h")))]
    library = cached((texts, macros, simavr and identity(simavr.library)), ".so", compile_in)
    try:
        return ctypes.CDLL(str(library))
    except OSError as error:
        raise SetupError(
            f"{'simavr' if simavr else source.name} does not load: {error}. Install the library "
            "that it names, or set AVRKIT_HOME to a folder where programs may run."
        ) from None
