"""A story, packed for the browser. `browser/recording.js` unpacks it.

The bytes are deflated: the length of a JSON header, the header, then the columns that it lists.
"""

import itertools
import json
import zlib
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from avrkit.analysis.arithmetic.blocks import Block, Saving, with_siblings
from avrkit.analysis.arithmetic.numbers import Rhombus
from avrkit.analysis.arithmetic.products import Products
from avrkit.analysis.values.story import Story
from avrkit.machine.actions import LOADS, STORES, Action, Group, Kind, as_one
from avrkit.machine.chip import Chip
from avrkit.machine.events import Events
from avrkit.show.figures.drawing import palette

_Columns = dict[str, Iterable[int] | NDArray[Any]]
_Visit = tuple[int, tuple[Action, ...]]
_SHADES = 32
_GROUPS = list(Group)


class _Numbering(dict[Any, int]):
    """Numbers its keys in the order that they are first asked for."""

    def __missing__(self, key: object) -> int:
        self[key] = number = len(self)
        return number


def pack(story: Story, texts: Mapping[str, str], inner_lines: Mapping[int, str]) -> bytes:
    """`texts` are the source files. `inner_lines` has, by pc, the "file:line" within a macro."""
    events, fault, body = story.events, story.fault, b""
    header: dict[str, Any] = {"chip": _chip(events.chip), "colours": _colours(), "lengths": {}}
    pcs = sorted({*np.unique(events.pc).tolist(), *([fault.pc] if fault else [])})
    if fault:
        header["fault"] = {"row": pcs.index(fault.pc), "hasRun": fault.has_run}
    # The browser steps by instruction. This has the instruction of each event, and then -1.
    owner = np.append(np.cumsum(events.column(lambda action: not action.continues)) - 1, -1)
    code = _code(events, pcs, texts, inner_lines)
    parts = (code, _steps(events, pcs, owner), _writes(story, owner), _rhombi(story, owner))
    for facts, columns in parts:
        header |= facts
        for name, values in columns.items():
            column = values if isinstance(values, np.ndarray) else np.fromiter(values, np.int64)
            header["lengths"][name] = len(column)
            # As differences, a byte at a time: the columns are regular, and so shrink far more.
            differences = np.diff(column.astype(np.int64), prepend=0).astype("<i4")
            body += differences.view(np.uint8).reshape(-1, 4).T.tobytes()
    text = json.dumps(header, separators=(",", ":")).encode()
    return zlib.compress(len(text).to_bytes(4, "little") + text + body, 3)


def _colours() -> dict[str, object]:
    shades = [palette.in_time(k / (_SHADES - 1)) for k in range(_SHADES)]
    return {
        "groups": [(group, palette.GROUPS[group]) for group in _GROUPS],
        "contents": palette.CONTENTS,
        "depths": [edge for _, edge in palette.DEPTHS],
        "time": shades,
        "inkOnTime": [palette.ink_on(shade) for shade in shades],
    }


def _chip(chip: Chip) -> dict[str, object]:
    return {
        "limb": chip.limb,
        "limbBytes": chip.limb_bytes,
        "cells": chip.cells(chip.ram).stop,
        "registers": chip.n_registers,
        "names": dict(chip.register_names),
        "pointers": dict(chip.pointers),
        "flags": dict(chip.flags),
        "flagBits": dict(zip(chip.flags, chip.flag_bits, strict=True)),
        "spIsFree": chip.sp_is_free,
    }


def _code(
    events: Events, pcs: list[int], texts: Mapping[str, str], inner: Mapping[int, str]
) -> tuple[dict[str, Any], _Columns]:
    """A row for each instruction that ran or was stopped, in the order of flash.

    A step's kind is its row's plus its `variant`, which is 0 unless its visits differ.
    """
    program, kinds, places, phases = events.program, _Numbering(), _Numbering(), _Numbering()
    visits, which = _visits(events, pcs)
    of_visits = [kinds[actions, program.quote(pc)] for pc, actions in visits]
    kind_at = {pc: number for (pc, _), number in zip(visits, of_visits, strict=True)}
    pc_of = {number: pc for (pc, _), number in zip(visits, of_visits, strict=True)}
    variants = [number - kind_at[pc] for (pc, _), number in zip(visits, of_visits, strict=True)]
    numbers = [kind_at[pc] for pc in pcs]
    columns: _Columns = {
        "variant": np.array(variants)[which],
        "codeAddress": [2 * pc for pc in pcs],
        "kind": numbers,
        "place": [places[inner.get(pc) or program.line(pc)] for pc in pcs],
        "outerPlace": [places[program.line(pc)] for pc in pcs],
        "phase": [phases[program.phase(pc)] for pc in pcs],
    }
    files = {place.rpartition(":")[0] for place in places}
    described = [
        {"text": text, "gloss": program.gloss(pc_of[number]), **_described(actions, events.chip)}
        for (actions, text), number in kinds.items()
    ]
    used = {name: text for name, text in texts.items() if name in files and text}
    facts = {"kinds": described, "places": list(places), "phases": list(phases), "sources": used}
    return facts, columns


def _visits(events: Events, pcs: list[int]) -> tuple[list[_Visit], NDArray[np.intp]]:
    """Each pc with the actions that it took on some visit, and which of those each visit was."""
    program = events.program
    if not events.by_step:
        return [(pc, (program.action(pc),)) for pc in pcs], np.searchsorted(pcs, events.pc)
    visits, at, actions = _Numbering(), events.pc.tolist(), events.actions
    spans = itertools.pairwise(events.starts.tolist())
    which = np.array(
        [visits[at[start], tuple(actions[start:stop])] for start, stop in spans], np.intp
    )
    stopped = [(pc, (program.action(pc),)) for pc in set(pcs).difference(at)]
    return [*visits, *stopped], which


def _described(actions: tuple[Action, ...], chip: Chip) -> dict[str, object]:
    action = as_one(actions, chip.register_names)
    return {
        "group": _GROUPS.index(action.group),
        # The cycles of other groups within it.
        "shares": [
            (_GROUPS.index(each.group), each.cycles)
            for each in actions
            if each.cycles and each.group is not action.group
        ],
        "multiplies": any(each.kind is Kind.PRODUCT for each in actions),
        "reads": [n for n in action.reads if n in chip.register_names],
        "writes": [n for n in action.writes if n in chip.register_names],
        "pointer": action.pointer,
        "flagsRead": action.flags_read,
        "flagsWritten": action.flags_written,
    }


def _steps(events: Events, pcs: list[int], owner: NDArray[Any]) -> tuple[dict[str, Any], _Columns]:
    """A row for each step; or, for what a step changes, one more for the start."""
    stack, z = events.stack, events.contract.result.name
    touched = events.cell[(events.cell >= stack.start) & (events.cell > events.sp)]
    spans = {**events.buffers, "static": events.static}
    # Static data is not worth showing if it is there only to give the buffers fixed addresses.
    fixed = {cell for span in events.buffers.values() for cell in span if cell in events.static}
    if fixed and not any(cell in events.static for cell in set(events.cell.tolist()) - fixed):
        del spans["static"]
    spans = dict(sorted(spans.items(), key=lambda item: item[0] == z))
    spans["stack"] = range(int(touched.min(initial=stack.stop)), stack.stop)
    for address, argument in events.layout.stacked.items():
        if (cell := address // events.chip.limb_bytes) in events.cell:
            spans[f"argument {argument.name}"] = range(cell, cell + 1)
    regions = [
        {"name": name, "start": span.start, "stop": span.stop}
        for name, span in spans.items()
        if span
    ]
    starts, accesses = events.starts, np.flatnonzero(events.cell)
    is_load = events.column(lambda action: action.kind in LOADS)
    is_store = events.column(lambda action: action.kind in STORES)
    return {"regions": regions, "resultRegisters": events.layout.placement.registers.get(z, ())}, {
        "row": np.searchsorted(pcs, events.pc[starts[:-1]]),
        "clock": events.clock[starts],
        "sp": np.concatenate(([events.first_sp], events.sp))[starts],
        "flags": np.concatenate(([events.start.sreg], events.flags))[starts],
        "accessStep": owner[accesses],
        "accessCell": events.cell[accesses],
        "accessKind": (is_load + 2 * is_store)[accesses],  # 0 for a call or a return.
    }


def _writes(story: Story, owner: NDArray[Any]) -> tuple[dict[str, Any], _Columns]:
    chip, meanings = story.events.chip, _Numbering()
    hidden = set(range(chip.n_registers)) - chip.register_names.keys()
    pairs = zip(story.replay.writes, story.meanings, strict=True)
    writes, meant = zip(*(pair for pair in pairs if pair[0].cell not in hidden), strict=True)
    # The caller is step -1, and also the step after the last.
    at = [*owner[:-1].tolist(), len(story.events.starts) - 1, -1]
    columns: _Columns = {
        "writeStep": (at[write.step] for write in writes),
        "writeCell": (write.cell for write in writes),
        "writeLimb": (write.limb for write in writes),
        "writeMeaning": [meanings[meaning] for meaning in meant],
        # The steps until a register's last read.
        "writeLife": (
            at[held.last_read] - at[held.written] if held and held.last_read is not None else 0
            for held in (write.holding for write in writes)
        ),
    }
    return {"meanings": list(meanings)}, columns


def _rhombi(story: Story, owner: NDArray[Any]) -> tuple[dict[str, Any], _Columns]:
    products, labelled, factors = story.products, story.products.labelled, _Numbering()
    places, seats = [product.place for product in labelled], products.seats()
    columns: _Columns = {
        "productStep": owner[[product.step for product in labelled]],
        "productPanel": [products.rhombi.index(product.rhombus) for product in labelled],
        "productI": [i for i, _ in places],
        "productJ": [j for _, j in places],
        "productSeat": [seat for seat, _ in seats],
        "productSeats": [count for _, count in seats],
        "productLeft": [factors[product.left] for product in labelled],
        "productRight": [factors[product.right] for product in labelled],
    }
    panels = [
        {
            "names": panel,
            "sides": products.sides(panel),
            "blocks": [block[:4] for block in with_siblings(products.blocks(panel))],
            "saved": _saved(products, panel),
        }
        for panel in products.rhombi
    ]
    facts = {"factors": list(map(str, factors)), "undrawn": len(products.undrawn), "panels": panels}
    return facts, columns


def _saved(products: Products, panel: Rhombus) -> list[Saving]:
    """The places that a middle product leaves empty."""
    if panel[0] == panel[1] or products.unlabelled:
        return []
    done = {product.place for product in products.labelled if product.rhombus == panel}
    return [
        saving
        for saving in filter(None, map(Block.saving, products.blocks(panel)))
        for i, j, rows, columns, _ in [saving]
        if done.isdisjoint(itertools.product(range(i, i + rows), range(j, j + columns)))
    ]
