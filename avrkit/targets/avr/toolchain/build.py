"""Compiling and linking with avr-gcc."""

from collections.abc import Mapping
from pathlib import Path

from avrkit.errors import BuildError
from avrkit.host import programs, toolchain
from avrkit.host.cache import cached, identity
from avrkit.machine.program import Program
from avrkit.targets.avr.chips import MCU

FLAGS = (
    f"-mmcu={MCU}",
    "-Os",
    "-gdwarf-2",
    # The harness is the start-up code: it sets SP, .data and .bss, and calls the kernel.
    "-nostartfiles",
    "-Wl,--defsym=__do_copy_data=0,--defsym=__do_clear_bss=0",
)


def build(files: Mapping[str, str]) -> Program:
    """Build the `.S`, `.s` and `.c` among `files`, which gives each one's text by its name."""
    gcc = toolchain.avr_gcc()

    def link_in(work: Path) -> Path:
        for name, text in files.items():
            (work / name).write_text(text, encoding="utf-8")
        sources = [name for name in files if name.endswith((".S", ".s", ".c"))]
        # A `.s` file comes from the builder and has line marks of its own.
        flags = [f for f in FLAGS if not (f.startswith("-g") and sources[0].endswith(".s"))]
        done = programs.run([gcc.path, *flags, *sources, "-o", "kernel.elf"], work, gcc.env)
        if done.returncode:
            raise BuildError(f"avr-gcc rejects this code; mend it:\n{done.stderr.strip()}")
        return work / "kernel.elf"

    ingredients = (sorted(files.items()), FLAGS, identity(gcc.path))
    return Program(cached(ingredients, ".elf", link_in).read_bytes())
