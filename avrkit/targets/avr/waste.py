"""Instructions that a kernel could do without, or do in fewer cycles.

A finding holds on every path, whether or not a call took it, and all of them can be acted on
together. Doing so may uncover more.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import accumulate

import numpy as np

from avrkit.analysis.costs.paths import Paths, inputs, outputs, paths
from avrkit.analysis.costs.repeats import repeats
from avrkit.analysis.costs.waste import MAX_FOLLOWED_STEPS, Finding, WasteReport, by_line
from avrkit.analysis.values.dataflow import dataflow
from avrkit.machine.actions import COMPUTING, TRANSFERS, Kind
from avrkit.machine.events import Events
from avrkit.machine.routine import Call
from avrkit.spec.contracts import Operation
from avrkit.targets.avr.convention import CALLEE_SAVED, STATUS_REGISTER

DEAD_WRITE, RELOAD, MOV_PAIR, UNUSED_SAVE = "dead write", "reload", "mov pair", "unused save"
_ONLY_WRITE_REGISTERS = (*COMPUTING, Kind.LOAD, Kind.LOAD_FLASH, Kind.READ_FLAGS, Kind.READ_SP)
_SKIPS = ("cpse", "sbrc", "sbrs")


def waste(calls: Sequence[Call]) -> WasteReport:
    """The waste in one or more calls of a routine. Cycles are the mean over the calls."""
    found, is_complete = wasteful(calls)
    return WasteReport(by_line(found, [call.profile for call in calls]), is_complete)


def wasteful(calls: Sequence[Call]) -> tuple[list[Finding], bool]:
    """In the order of the code; and whether the calls were short enough to follow."""
    routine, contract = calls[0].routine, calls[0].routine.contract
    may_return = contract.returns_status or contract.operation in (Operation.CURVE, Operation.MODEL)
    results = [*routine.placement.registers.get(contract.result.name, ())]
    graph = paths(routine.program, routine.entry, results + [STATUS_REGISTER] * may_return)
    totals = accumulate(call.outcome.steps for call in calls)
    runs = [c.events for c, n in zip(calls, totals, strict=True) if n <= MAX_FOLLOWED_STEPS]

    dead = {finding.pc: finding for finding in _dead_writes(graph)}
    reloads, overwritten = repeats(map(dataflow, runs), graph, dead)
    holders = {
        pc: min(registers & set(graph.code[pc].writes) or registers)
        for pc, registers in reloads.items()
        if pc not in dead and _is_plain_access(graph, pc)
    }
    findings = [
        *dead.values(),
        *(_dead_store(pc) for pc in overwritten if _is_plain_access(graph, pc)),
        *(_reload(graph, pc, holder) for pc, holder in holders.items()),
        *_mov_pairs(graph, dead, holders),
        *_unused_saves(graph, runs),
    ]
    # If the instruction after a skip were deleted, the skip would take the next.
    skippable = {graph.following(pc) for pc, each in graph.code.items() if each.mnemonic in _SKIPS}
    safe = [finding for finding in findings if skippable.isdisjoint(finding.edits)]
    return sorted(safe, key=lambda finding: finding.pc), bool(runs)


def _dead_writes(graph: Paths) -> Iterator[Finding]:
    for pc, action in graph.code.items():
        written = outputs(action)
        is_pure = action.kind in _ONLY_WRITE_REGISTERS and "I" not in written
        if is_pure and written and written.isdisjoint(graph.live[pc]):
            names = " or ".join(f"r{register}" for register in action.writes)
            remedy = f"Delete it: nothing reads what it leaves in {names or 'the flags'}."
            yield Finding(DEAD_WRITE, {pc: ""}, remedy)


def _is_plain_access(graph: Paths, pc: int) -> bool:
    """Whether a load or store does no other job. Moving its pointer alone would take as long."""
    action = graph.code.get(pc)
    if not action:
        return False
    return not action.pointer_step or graph.live[pc].isdisjoint(action.pointer)


def _dead_store(pc: int) -> Finding:
    return Finding(DEAD_WRITE, {pc: ""}, "Delete it: the byte is overwritten unread.")


def _reload(graph: Paths, pc: int, holder: int) -> Finding:
    (register,) = graph.code[pc].writes
    if register == holder:
        return Finding(RELOAD, {pc: ""}, f"Delete it: r{holder} still holds this byte.")
    move = f"mov r{register}, r{holder}"
    return Finding(RELOAD, {pc: move}, f"Write `{move}`: r{holder} still holds this byte.")


def _mov_pairs(
    graph: Paths, dead: Collection[int], holders: Mapping[int, int]
) -> Iterator[Finding]:
    used = set(dead)
    for pc, action in sorted(graph.code.items()):
        if action.mnemonic != "mov" or pc in used:
            continue
        (d,), (r,) = action.writes, action.reads
        other = _other_half(graph, pc, d ^ 1, r ^ 1, holders) if d % 2 == r % 2 else None
        if other is not None and other not in used:
            used.add(other)
            move = f"movw r{d & ~1}, r{r & ~1}"
            remedy = f"Write `{move}`, and delete the `mov r{d ^ 1}, r{r ^ 1}` that follows."
            yield Finding(MOV_PAIR, {pc: move, other: ""}, remedy)


def _other_half(graph: Paths, pc: int, d: int, r: int, holders: Mapping[int, int]) -> int | None:
    """The pc of a later `mov d, r` that could just as well run at `pc`."""
    while (pc := graph.following(pc)) in graph.code and pc not in graph.joins:
        action = graph.code[pc]
        if (action.mnemonic, action.writes, action.reads) == ("mov", (d,), (r,)):
            return pc
        is_read = d in inputs(action) or holders.get(pc) == d
        if is_read or outputs(action) & {d, r} or action.kind in TRANSFERS:
            break
    return None


def _unused_saves(graph: Paths, runs: Sequence[Events]) -> Iterator[Finding]:
    if not (graph.is_complete and runs):
        return
    touching: dict[int | str, list[int]] = {}
    for pc, action in sorted(graph.code.items()):
        for place in inputs(action) | outputs(action):
            touching.setdefault(place, []).append(pc)
    for register in CALLEE_SAVED:
        pcs = touching.get(register, [])
        kinds = {graph.code[pc].kind for pc in pcs}
        if kinds == {Kind.PUSH, Kind.POP} and _only_saves(runs, pcs):
            remedy = f"Delete it and its `pop`: nothing else touches r{register}."
            pcs.sort(key=lambda pc: graph.code[pc].kind is Kind.POP)
            yield Finding(UNUSED_SAVE, dict.fromkeys(pcs, ""), remedy)


def _only_saves(runs: Sequence[Events], pcs: list[int]) -> bool:
    """Whether these pushes and pops undo each other, and nothing reaches to or past their byte."""
    for run in runs:
        steps = np.flatnonzero(np.isin(run.pc, pcs)).tolist()
        if len(steps) % 2:
            return False
        for push, pop in zip(steps[::2], steps[1::2], strict=True):
            slot, between = run.cell[push], run.cell[push + 1 : pop]
            is_paired = run.cell[pop] == slot and run.sp[push] < run.sp[pop]
            if not is_paired or np.any((slot <= between) & (between < run.stack.stop)):
                return False
    return all(any(pc in run.pc for run in runs) for pc in pcs)
