"""Compiling and linking with avr-gcc: the one path for our kernels and a user's."""

from collections.abc import Callable, Sequence
from pathlib import Path

from avrkit.errors import BuildError
from avrkit.host import health, toolchain
from avrkit.host.cache import identity
from avrkit.host.programs import Limits
from avrkit.machine.chip import Chip
from avrkit.sources.tool_runs import Files, Rejected, cached_build, run_tool
from avrkit.targets.avr.chips import ATMEGA128
from avrkit.targets.avr.program import AvrProgram
from avrkit.targets.avr.toolchain import confinement

# The options that decide which code C becomes. An export's example repeats them.
# libgcc's jump through a table needs the register RAMPZ, which the simulated core does not have.
CODE_FLAGS = ("-Os", "-fno-jump-tables")
_FLAGS = (
    *CODE_FLAGS,
    # Our harness is the start-up code: it sets SP, .data and .bss, and calls the kernel.
    "-nostartfiles",
    "-Wl,--defsym=__do_copy_data=0,--defsym=__do_clear_bss=0",
    "-Wl,--defsym=__TEXT_REGION_LENGTH__=0x100000",  # `AvrProgram` refuses it, with the figures.
    "-fno-diagnostics-show-caret",  # It would quote any file that a `#line` names.
    "-fno-lto",  # An object's data for link-time optimisation can run programs.
    "-fno-use-linker-plugin",
)


def build(files: Files, chip: Chip = ATMEGA128) -> AvrProgram:
    """The program that trusted `files` give."""
    try:
        return AvrProgram(compile_and_link(files, chip, None)[0], chip)
    except Rejected as error:
        raise BuildError(f"avr-gcc rejects this code; mend it:\n{str(error).strip()}") from None


def compile_and_link(
    files: Files, chip: Chip, limits: Limits | None, linked: Sequence[str] = ()
) -> tuple[bytes, str]:
    """The ELF file, and the warnings that the compiler and the assembler printed.

    With no `limits`, every `.S`, `.s`, `.c` and `.o` is linked. With them, the code is not trusted:
    only the files in `linked` are, or else the main one; they can include only the other `files`
    and the toolchain's headers; and each tool runs within the limits. The linker's messages then
    call the object of `linked[k]` "+k.o".
    """
    main = next(iter(files))
    linked = tuple(linked) or (main,)
    # A `.s` file comes from the builder, and has line marks of its own.
    flags = _FLAGS if main.endswith(".s") else (*_FLAGS, "-gdwarf-2")

    def make(work: Path) -> tuple[bytes, str]:
        inputs, log = [name for name in files if name.endswith((".S", ".s", ".c", ".o"))], ""
        if limits:
            inputs = [f"+{k}.o" for k in range(len(linked))]
            for name, compiled in zip(linked, inputs, strict=True):
                if not name.endswith(".o"):
                    log += confinement.to_object(work, name, chip, flags, limits)
                    name = confinement.OBJECT
                (work / name).rename(work / compiled)
        gcc = toolchain.avr_gcc()
        options = (f"-mmcu={chip.name}", *flags, *inputs, "-o", "+.elf")
        printed = run_tool([gcc.path, *options], work, gcc.env, limits)
        return (work / "+.elf").read_bytes(), log if limits else printed

    return _cached(files, (chip.name, flags, limits and linked), make)


def preprocess(files: Files, chip: Chip, limits: Limits, *options: str) -> str:
    """The C preprocessor's output for the main file, which is assembly."""

    def make(work: Path) -> tuple[bytes, str]:
        log = confinement.to_assembly(work, next(iter(files)), chip, (*_FLAGS, *options), limits)
        return (work / confinement.ASSEMBLY).read_bytes(), log

    return _cached(files, (chip.name, "-E", _FLAGS, options), make)[0].decode(errors="replace")


def _cached(
    files: Files, options: object, make: Callable[[Path], tuple[bytes, str]]
) -> tuple[bytes, str]:
    gcc = identity(toolchain.avr_gcc().path)
    ingredients = (options, confinement.C_WARNINGS, gcc)
    return cached_build(files, ingredients, make, health.require_working_tools)
