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
from avrkit.machine.actions import LOADS, STORES, Action, Group
from avrkit.machine.chip import Chip
from avrkit.machine.events import Events
from avrkit.machine.program import Program
from avrkit.show.figures.drawing import palette

_Columns = dict[str, Iterable[int] | NDArray[Any]]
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
    code = _code(events.program, pcs, texts, inner_lines)
    parts = (code, _steps(events, pcs), _writes(story), _rhombi(story))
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
        "pointers": dict(chip.pointers),
        "flags": dict(chip.flags),
    }


def _code(
    program: Program, pcs: list[int], texts: Mapping[str, str], inner: Mapping[int, str]
) -> tuple[dict[str, Any], _Columns]:
    """A row for each instruction that ran or was stopped, in the order of flash."""
    kinds, places, phases = _Numbering(), _Numbering(), _Numbering()
    numbers = [kinds[program.action(pc), program.quote(pc)] for pc in pcs]
    columns: _Columns = {
        "codeAddress": [2 * pc for pc in pcs],
        "kind": numbers,
        "place": [places[inner.get(pc) or program.line(pc)] for pc in pcs],
        "outerPlace": [places[program.line(pc)] for pc in pcs],
        "phase": [phases[program.phase(pc)] for pc in pcs],
    }
    files, pc_of = (
        {place.rpartition(":")[0] for place in places},
        dict(zip(numbers, pcs, strict=True)),
    )
    described = [
        {"text": text, "gloss": program.gloss(pc_of[number]), **_described(action)}
        for (action, text), number in kinds.items()
    ]
    used = {name: text for name, text in texts.items() if name in files and text}
    facts = {"kinds": described, "places": list(places), "phases": list(phases), "sources": used}
    return facts, columns


def _described(action: Action) -> dict[str, object]:
    return {
        "group": _GROUPS.index(action.group),
        "reads": action.reads,
        "writes": action.writes,
        "pointer": action.pointer,
        "flagsRead": action.flags_read,
        "flagsWritten": action.flags_written,
        "loads": action.kind in LOADS,
        "stores": action.kind in STORES,
    }


def _steps(events: Events, pcs: list[int]) -> tuple[dict[str, Any], _Columns]:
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
    regions = [
        {"name": name, "start": span.start, "stop": span.stop}
        for name, span in spans.items()
        if span
    ]
    return {"regions": regions, "resultRegisters": events.layout.placement.registers.get(z, ())}, {
        "row": np.searchsorted(pcs, events.pc),
        "cell": events.cell,
        "clock": events.clock,
        "sp": np.concatenate(([events.first_sp], events.sp)),
        "flags": np.concatenate(([events.start.sreg], events.flags)),
    }


def _writes(story: Story) -> tuple[dict[str, Any], _Columns]:
    writes, meanings = story.replay.writes, _Numbering()
    columns: _Columns = {
        "writeStep": (write.step for write in writes),
        "writeCell": (write.cell for write in writes),
        "writeLimb": (write.limb for write in writes),
        "writeMeaning": [meanings[meaning] for meaning in story.meanings],
        # The steps until a register's last read.
        "writeLife": (
            held.last_read - held.written if held and held.last_read is not None else 0
            for held in (write.holding for write in writes)
        ),
    }
    return {"meanings": list(meanings)}, columns


def _rhombi(story: Story) -> tuple[dict[str, Any], _Columns]:
    products, labelled, factors = story.products, story.products.labelled, _Numbering()
    places, seats = [product.place for product in labelled], products.seats()
    columns: _Columns = {
        "productStep": [product.step for product in labelled],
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
