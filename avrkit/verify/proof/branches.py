"""`Branches`: which to join, and which to split. Nothing here is trusted."""

from collections.abc import Container

from avrkit.verify.proof.core.facts import Stuck
from avrkit.verify.proof.core.paths import Meeting
from avrkit.verify.proof.meetings import Meetings

_DEEPEST = 70  # Arms within arms, as where a carry ripples through every byte of a result.


class Branches:
    """Each is joined if its arms meet, unless its pc is in `split`.

    Without `meetings`, none may go either way.
    """

    def __init__(self, meetings: Meetings | None = None, split: Container[int] = ()) -> None:
        self._meetings, self._split = meetings, split
        self.may_depend = meetings is not None
        self.joined: list[int] = []  # The pcs, each time that it happens outside any arm.
        self.loop: int | None = None  # The pc of one that ends a loop, which ends the proof too.

    def meeting(self, pc: int, depth: int) -> Meeting | None:
        """For a branch that may go either way, within this many arms."""
        if self._meetings is None:
            raise Stuck(
                "the branch may differ from run to run, and the prover follows only one path"
            )
        if self._meetings.ends_a_loop(pc):
            self.loop = pc
            raise Stuck(
                "the number of times that a loop runs may depend on the operands. "
                "The prover follows only loops of a fixed length"
            )
        if depth > _DEEPEST or (pc in self._split and not depth):
            return None
        meeting = self._meetings.of(pc)
        if meeting and not depth:
            self.joined.append(pc)
        return meeting
