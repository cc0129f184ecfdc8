"""Building exported files as the manual says, with no help from avrkit, and running them."""

from avrkit.host import programs, toolchain
from avrkit.spec.named_contracts import make_contract
from avrkit.targets.avr.program import AvrProgram
from avrkit.targets.avr.routine import AvrRoutine
from avrkit.targets.chips import find_chip


def tool(folder, *command):
    done = programs.run(command, cwd=folder, env=toolchain.avr_gcc().env)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def _gcc(chip):
    return toolchain.avr_gcc().path, f"-mmcu={chip}", "-Os", "-Wall", "-Werror"


def gcc(folder, *words, chip="atmega128"):
    tool(folder, *_gcc(chip), *words)


def binutil(folder, name, *words):
    return tool(folder, toolchain.avr_gcc().path.with_name(f"avr-{name}"), *words)


def sources(folder):
    return sorted(folder.glob("*.[Sc]"))


def complaints(folder, chip, *more):
    """What avr-gcc prints as it builds the folder. Anything at all stops the build."""
    command = *_gcc(chip), *sources(folder), *more
    done = programs.run(command, cwd=folder, env=toolchain.avr_gcc().env)
    assert bool(done.returncode) == bool(done.stderr)
    return done.stderr


def status_of_main(folder, *more, chip="atmega128"):
    gcc(folder, *sources(folder), *more, chip=chip)
    program = AvrProgram((folder / "a.out").read_bytes(), find_chip(chip))
    routine = AvrRoutine(program, "main", make_contract("mul", 8))
    routine.reserve_stack(len(program.chip.ram) - len(program.static_data) - 16)
    return routine.call((0, 0)).outcome.state.data[24]
