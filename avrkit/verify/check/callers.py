"""The callers that a routine is tried under: buffers, stack and interrupts in awkward states."""

from collections.abc import Iterator, Sequence
from itertools import chain, cycle, repeat
from random import Random

from avrkit.errors import InputError
from avrkit.machine.entry import Caller
from avrkit.machine.routine import Routine
from avrkit.spec.contracts import Argument

NOISES = 32  # How many ways the registers and RAM that are not set get filled.
_PAGE = 256
_ARRANGEMENTS = ("touching", "pages apart", "scattered", "either side of the stack")


def callers(routine: Routine, seed: int) -> Iterator[tuple[str, Caller]]:
    """Endless. Each comes with the name of its buffers' arrangement."""
    random, limb = Random(f"callers {seed}"), routine.program.chip.limb_bytes
    # Every depth comes within 512 callers. A page border just below SP cuts even a small frame.
    depths = zip(cycle(range(64)), cycle(random.sample(range(_PAGE), _PAGE)))
    for (name, addresses), sp_low in zip(
        _placings(routine, random), chain.from_iterable(depths), strict=True
    ):
        interrupts = random.random() < 0.5
        # Whole limbs: each buffer starts with one, and the free stack ends with one.
        addresses = {buffer: at - at % limb for buffer, at in addresses.items()}
        noise = random.randrange(NOISES)
        caller = Caller(addresses or None, sp_low | limb - 1, interrupts, noise=noise)
        if addresses and not _has_room(routine, caller):
            name, caller = _in_little_ram(routine, name, caller, random)
        yield name, caller


def _has_room(routine: Routine, caller: Caller) -> bool:
    try:
        routine.layout_for(caller)
    except InputError:
        return False
    return True


def _in_little_ram(
    routine: Routine, name: str, caller: Caller, random: Random
) -> tuple[str, Caller]:
    """As much of that caller as leaves the stack its room.

    Failing its own arrangement, the buffers touch, near one end of RAM, at any distance that
    can be spared. So page borders still fall in many places.
    """
    buffers, chip = movable(routine), routine.program.chip
    row = _row(random.sample(buffers, len(buffers)), "touching", random)
    lowest = routine.usual_layout.static.stop
    highest = chip.ram.stop - sum(buffer.n_bytes for buffer in buffers)
    spare = highest - lowest - chip.return_bytes - (routine.stack_bytes or 0)
    inset = random.randrange(0, min(max(spare, 0), _PAGE) + 1, chip.limb_bytes)
    start = random.choice((lowest + inset, highest - inset))
    packed = caller._replace(addresses={buffer: start + at for buffer, at in row.items()})
    usual = {each.name: routine.usual_layout.buffers[each.name].start for each in buffers}
    for choice in (
        ("touching", packed),
        (name, caller._replace(sp_low=None)),
        ("touching", packed._replace(sp_low=None)),
    ):
        if _has_room(routine, choice[1]):
            return choice
    return "usual", caller._replace(addresses=usual, sp_low=None)


def movable(routine: Routine) -> list[Argument]:
    """The buffers whose addresses the caller chooses."""
    return [each for each in routine.contract.buffers if not routine.placement.is_fixed(each.name)]


def _placings(routine: Routine, random: Random) -> Iterator[tuple[str, dict[str, int]]]:
    """Some may not fit beside much static data. Most of RAM stays in one piece, for the stack."""
    buffers, first = movable(routine), routine.usual_layout.static.stop
    if not buffers:
        yield from repeat(("fixed", {}))
    while True:
        name = random.choice(_ARRANGEMENTS)
        order = random.sample(buffers, len(buffers))
        row = _row(order, name, random)
        lowest, highest = (
            first,
            routine.program.chip.ram.stop - row[order[-1].name] - order[-1].n_bytes,
        )
        # Put a page border before any byte of one buffer, or at its end.
        chosen = random.choice(buffers)
        border = row[chosen.name] + random.randint(0, chosen.n_bytes)
        low, high = lowest + -(lowest + border) % _PAGE, highest - (highest + border) % _PAGE
        start = random.choice((low, high, low, high, lowest, highest))
        if name == "either side of the stack":
            start = low
            row[order[-1].name] += high - low
        yield name, {buffer: start + offset for buffer, offset in row.items()}


def _row(order: Sequence[Argument], arrangement: str, random: Random) -> dict[str, int]:
    """Each buffer's distance from the first."""
    row, end = {}, 0
    for buffer in order:
        if end and arrangement == "pages apart":  # Their addresses have the same low byte.
            end += -end % _PAGE
        elif end and arrangement != "touching":
            end += random.randrange(_PAGE)
        row[buffer.name] = end
        end += buffer.n_bytes
    return row
