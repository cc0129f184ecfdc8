"""Where the cycles go."""

from collections import Counter
from dataclasses import dataclass

from avrkit.machine.actions import Group
from avrkit.machine.chip import Chip
from avrkit.machine.events import Profile


@dataclass(frozen=True)
class Breakdown:
    """Each table accounts for the whole run."""

    chip: Chip
    cycles: Counter[Group]
    counts: Counter[Group]
    mnemonics: Counter[str]  # How often each ran.
    phases: dict[str, Counter[Group]]  # Cycles in each outermost phase, in the code's order.

    @property
    def total(self) -> int:
        return self.cycles.total()


def breakdown(profile: Profile) -> Breakdown:
    found = Breakdown(profile.program.chip, Counter(), Counter(), Counter(), {})
    for pc, action, count, cycles in profile.work():
        group = action.group
        found.cycles[group] += cycles
        found.counts[group] += count * action.is_counted
        if not action.continues:
            found.mnemonics[action.mnemonic] += count
        found.phases.setdefault(phase_family(profile.program.phase(pc)), Counter())[group] += cycles
    return found


def phase_family(path: tuple[str, ...]) -> str:
    """The outermost phase. Numbered ones, such as "row 3", go together as "every row"."""
    if not path:
        return "no phase"
    name, _, index = path[0].rpartition(" ")
    return f"every {name}" if name and index.isdigit() else path[0]
