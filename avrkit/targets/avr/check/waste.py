"""Instructions that a kernel could do without, or do in fewer cycles.

A finding holds on every path, whether or not a call took it, and all of them can be acted on
together. Doing so may uncover more.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import accumulate

import numpy as np

from avrkit.analysis.costs.paths import TRANSFERS, Paths, inputs, outputs, paths, pointer_of
from avrkit.analysis.costs.repeats import repeats
from avrkit.analysis.values.dataflow import dataflow
from avrkit.machine.routine import Call
from avrkit.machine.trace import Trace
from avrkit.targets.avr.convention import CALLEE_SAVED
from avrkit.targets.avr.instructions import Effect

MAX_FOLLOWED_STEPS = 500_000
_ONLY_WRITE_REGISTERS = (Effect.NONE, Effect.LOAD, Effect.LOAD_FLASH, Effect.IN)


class Kind(StrEnum):
    DEAD_WRITE = "dead write"
    RELOAD = "reload"
    MOV_PAIR = "mov pair"
    UNUSED_SAVE = "unused save"


@dataclass(frozen=True)
class Finding:
    kind: Kind
    edits: dict[int, str]  # What to write in place of each instruction, by pc; "" deletes it.
    remedy: str

    @property
    def pc(self) -> int:
        return next(iter(self.edits))


@dataclass(frozen=True)
class Waste:
    findings: list[tuple[Finding, float]]  # With the cycles that each would save in a mean call.
    is_traced: bool  # False if the calls were too long to look for waste in memory and the stack.


def waste(calls: Sequence[Call]) -> Waste:
    """The waste among the instructions that ran, in one or more calls of a routine."""
    graph = paths(calls[0].routine)
    totals = accumulate(call.outcome.steps for call in calls)
    traces = [c.trace for c, n in zip(calls, totals, strict=True) if n <= MAX_FOLLOWED_STEPS]

    dead = {finding.pc: finding for finding in _dead_writes(graph)}
    reloads, overwritten = repeats(map(dataflow, traces), graph, dead)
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
        *_unused_saves(graph, traces),
    ]

    counts = np.mean([call.profile.counts for call in calls], axis=0)
    priced = []
    for finding in sorted(findings, key=lambda finding: finding.pc):
        # Whatever replaces an instruction is a `mov` or `movw`, which takes one cycle.
        edits = finding.edits.items()
        saved = sum(counts[pc] * (graph.code[pc].op.cycles - bool(new)) for pc, new in edits)
        if saved and graph.skippable.isdisjoint(finding.edits):
            priced.append((finding, float(saved)))
    return Waste(priced, bool(traces))


def _dead_writes(graph: Paths) -> Iterator[Finding]:
    for pc, instruction in graph.code.items():
        written = outputs(instruction)
        is_pure = instruction.op.effect in _ONLY_WRITE_REGISTERS and "I" not in written
        if is_pure and written and written.isdisjoint(graph.live[pc]):
            names = " or ".join(f"r{register}" for register in instruction.writes)
            remedy = f"Delete it: nothing reads what it leaves in {names or 'the flags'}."
            yield Finding(Kind.DEAD_WRITE, {pc: ""}, remedy)


def _is_plain_access(graph: Paths, pc: int) -> bool:
    """Whether a load or store does no other job. Moving its pointer alone would take as long."""
    instruction = graph.code.get(pc)
    if not instruction:
        return False
    return not instruction.op.step or graph.live[pc].isdisjoint(pointer_of(instruction))


def _dead_store(pc: int) -> Finding:
    return Finding(Kind.DEAD_WRITE, {pc: ""}, "Delete it: the byte is overwritten unread.")


def _reload(graph: Paths, pc: int, holder: int) -> Finding:
    (register,) = graph.code[pc].writes
    if register == holder:
        return Finding(Kind.RELOAD, {pc: ""}, f"Delete it: r{holder} still holds this byte.")
    move = f"mov r{register}, r{holder}"
    return Finding(Kind.RELOAD, {pc: move}, f"Write `{move}`: r{holder} still holds this byte.")


def _mov_pairs(
    graph: Paths, dead: Collection[int], holders: Mapping[int, int]
) -> Iterator[Finding]:
    used = set(dead)
    for pc, instruction in sorted(graph.code.items()):
        if instruction.op.mnemonic != "mov" or pc in used:
            continue
        d, r = instruction.fields["d"], instruction.fields["r"]
        other = _other_half(graph, pc, d ^ 1, r ^ 1, holders) if d % 2 == r % 2 else None
        if other is not None and other not in used:
            used.add(other)
            move = f"movw r{d & ~1}, r{r & ~1}"
            remedy = f"Write `{move}`, and delete the `{graph.code[other]}` that follows."
            yield Finding(Kind.MOV_PAIR, {pc: move, other: ""}, remedy)


def _other_half(graph: Paths, pc: int, d: int, r: int, holders: Mapping[int, int]) -> int | None:
    """The pc of a later `mov d, r` that could just as well run at `pc`."""
    while (pc := graph.following(pc)) in graph.code and pc not in graph.joins:
        instruction = graph.code[pc]
        if (instruction.op.mnemonic, instruction.writes, instruction.reads) == ("mov", (d,), (r,)):
            return pc
        is_read = d in inputs(instruction) or holders.get(pc) == d
        if is_read or outputs(instruction) & {d, r} or instruction.op.effect in TRANSFERS:
            break
    return None


def _unused_saves(graph: Paths, traces: Sequence[Trace]) -> Iterator[Finding]:
    if not (graph.is_complete and traces):
        return
    touching: dict[int | str, list[int]] = {}
    for pc, instruction in sorted(graph.code.items()):
        for place in inputs(instruction) | outputs(instruction):
            touching.setdefault(place, []).append(pc)
    for register in CALLEE_SAVED:
        pcs = touching.get(register, [])
        effects = {graph.code[pc].op.effect for pc in pcs}
        if effects == {Effect.PUSH, Effect.POP} and _only_saves(traces, pcs):
            remedy = f"Delete it and its `pop`: nothing else touches r{register}."
            pcs.sort(key=lambda pc: graph.code[pc].op.effect is Effect.POP)
            yield Finding(Kind.UNUSED_SAVE, dict.fromkeys(pcs, ""), remedy)


def _only_saves(traces: Sequence[Trace], pcs: list[int]) -> bool:
    """Whether these pushes and pops undo each other, and nothing reaches to or past their byte."""
    for trace in traces:
        steps = np.flatnonzero(np.isin(trace.pc, pcs)).tolist()
        if len(steps) % 2:
            return False
        for push, pop in zip(steps[::2], steps[1::2], strict=True):
            slot, between = trace.address[push], trace.address[push + 1 : pop]
            is_paired = trace.address[pop] == slot and trace.sp[push] < trace.sp[pop]
            if not is_paired or np.any((slot <= between) & (between < trace.layout.stack.stop)):
                return False
    return all(any(pc in trace.code for trace in traces) for pc in pcs)
