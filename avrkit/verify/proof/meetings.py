"""`Meetings`: where the arms of each branch come together again. Nothing here is trusted."""

from avrkit.machine.actions import Kind
from avrkit.machine.program import Program
from avrkit.verify.proof.core.paths import Meeting

LONGEST_ARM = 500  # Instructions.


class Meetings:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._found: dict[int, Meeting | None] = {}

    def of(self, branch: int) -> Meeting | None:
        """The first place that both arms are sure to reach, if there is one nearby."""
        if branch not in self._found:
            self._found[branch] = self._search(branch)
        return self._found[branch]

    def ends_a_loop(self, branch: int) -> bool:
        """Whether one arm can come back to the branch, and the other leaves that loop."""
        if (meeting := self.of(branch)) is None:
            return branch in self._reach(self._next(branch), None)
        return branch in self._reach(self._next(branch), meeting.pc)

    def _search(self, branch: int) -> Meeting | None:
        """It is the nearest pc that cuts the branch off from its function's returns."""
        ways = self._next(branch)
        route = self._route_to_return(branch)
        # Walk along the route. `farthest` is how far along it one can get by any way round.
        places = {pc: place for place, pc in enumerate(route)}
        seen, farthest = {branch}, 0
        for place, pc in enumerate(route):
            if place and place == farthest:
                return Meeting(pc)
            waiting = self._next(pc) if place else ways
            while waiting:
                if (other := waiting.pop()) in places:
                    farthest = max(farthest, places[other])
                elif other not in seen:
                    seen.add(other)
                    waiting += self._next(other)
                    if self._is_return(other):
                        farthest = len(route)
            if place > LONGEST_ARM or len(seen) > LONGEST_ARM:
                return None
        return Meeting(None) if route else None

    def _route_to_return(self, start: int) -> list[int]:
        """The pcs of some way from `start` to a return; or none, if there is no such way."""
        before, waiting = {start: start}, [start]
        for pc in waiting:
            if self._is_return(pc):
                route = [pc]
                while route[-1] != start:
                    route.append(before[route[-1]])
                return route[::-1]
            for other in self._next(pc):
                if other not in before:
                    before[other] = pc
                    waiting.append(other)
        return []

    def _reach(self, starts: list[int], stop: int | None) -> set[int]:
        seen: set[int] = set()
        while starts:
            if (pc := starts.pop()) != stop and pc not in seen:
                seen.add(pc)
                starts += self._next(pc)
        return seen

    def _next(self, pc: int) -> list[int]:
        """The pcs that may follow within its function, so a call is stepped over."""
        program = self._program
        if pc not in program.code or (action := program.action(pc)).kind is Kind.FORBIDDEN:
            return []
        return [pc + action.words] if action.kind is Kind.CALL else program.successors(pc)

    def _is_return(self, pc: int) -> bool:
        return pc in self._program.code and self._program.action(pc).kind is Kind.RETURN
