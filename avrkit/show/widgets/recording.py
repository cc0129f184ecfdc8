"""A story, packed for the browser. `browser/recording.js` unpacks it.

The bytes are deflated: the length of a JSON header, the header, then the columns that it lists.
"""

import itertools
import json
import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from avrkit.analysis.arithmetic.products import SQUARING, Block, Products
from avrkit.analysis.values.story import Story
from avrkit.machine.program import Program
from avrkit.machine.trace import Trace
from avrkit.show.figures.drawing import palette
from avrkit.sources.source import Source
from avrkit.targets.avr.decode import Instruction
from avrkit.targets.avr.glosses import gloss
from avrkit.targets.avr.instructions import Effect, Group
from avrkit.targets.avr.toolchain.macro_lines import macro_lines

_Columns = dict[str, Iterable[int] | NDArray[Any]]
_SHADES = 32
_GROUPS = list(Group)


class _Numbering(dict[Any, int]):
    """Numbers its keys in the order that they are first asked for."""

    def __missing__(self, key: object) -> int:
        self[key] = number = len(self)
        return number


def pack(story: Story, source: Source) -> bytes:
    header: dict[str, Any] = {"colours": _colours(), "lengths": {}}
    body = b""
    trace, fault = story.trace, story.fault
    code: dict[int, Instruction | None] = dict(trace.code)
    if fault:
        code = dict(sorted((code | {fault.pc: trace.program.instruction(fault.pc)}).items()))
        header["fault"] = {"row": list(code).index(fault.pc), "hasRun": fault.has_run}
    parts = (
        _code(trace.program, code, source),
        _steps(trace, list(code)),
        _writes(story),
        _rhombi(story),
    )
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


def _code(
    program: Program, code: dict[int, Instruction | None], source: Source
) -> tuple[dict[str, Any], _Columns]:
    """A row for each instruction that ran or was stopped, in the order of flash."""
    kinds, places, phases = _Numbering(), _Numbering(), _Numbering()
    inner = macro_lines(program, source)
    columns: _Columns = {
        "pc": list(code),
        "kind": [kinds[instruction, program.quote(pc)] for pc, instruction in code.items()],
        "place": [places[inner.get(pc) or program.line(pc)] for pc in code],
        "outerPlace": [places[program.line(pc)] for pc in code],
        "phase": [phases[program.phase(pc)] for pc in code],
    }
    files = {place.rpartition(":")[0] for place in places}
    described = [{"text": text, **_described(instruction)} for instruction, text in kinds]
    texts = {name: text for name, text in source.written.items() if name in files and text}
    facts = {"kinds": described, "places": list(places), "phases": list(phases), "sources": texts}
    return facts, columns


def _described(instruction: Instruction | None) -> dict[str, object]:
    if instruction is None:
        return {"gloss": "not an instruction", "group": 0, "reads": [], "flagsRead": ""}
    return {
        "gloss": gloss(instruction),
        "group": _GROUPS.index(instruction.group),
        "reads": instruction.reads,
        "writes": instruction.writes,
        "pointer": instruction.op.pointer,
        "flagsRead": instruction.flags_read,
        "flagsWritten": instruction.flags_written,
        "loads": instruction.op.effect in (Effect.LOAD, Effect.POP),
        "stores": instruction.op.effect in (Effect.STORE, Effect.PUSH),
    }


def _steps(trace: Trace, pcs: list[int]) -> tuple[dict[str, Any], _Columns]:
    """A row for each step; or, for what a step changes, one more for the start."""
    layout = trace.layout
    touched = trace.address[(trace.address >= layout.stack.start) & (trace.address > trace.sp)]
    spans = {**layout.buffers, "static": layout.static}
    spans = dict(sorted(spans.items(), key=lambda item: item[0] == layout.contract.result.name))
    spans["stack"] = range(int(touched.min(initial=layout.stack.stop)), layout.stack.stop)
    regions = [
        {"name": name, "start": span.start, "stop": span.stop}
        for name, span in spans.items()
        if span
    ]
    return {"regions": regions}, {
        "row": np.searchsorted(pcs, trace.pc),
        "address": trace.address,
        "clock": trace.clock,
        "sp": np.concatenate(([trace.start.sp], trace.sp)),
        "sreg": np.concatenate(([trace.start.sreg], trace.sreg)),
    }


def _writes(story: Story) -> tuple[dict[str, Any], _Columns]:
    writes, meanings = story.replay.writes, _Numbering()
    columns: _Columns = {
        "writeStep": (write.step for write in writes),
        "writeAddress": (write.address for write in writes),
        "writeByte": (write.byte for write in writes),
        "writeMeaning": [meanings[meaning] for meaning in story.meanings],
        # The steps until a register's last read.
        "writeLife": (
            held.last_read - held.written if held and held.last_read is not None else 0
            for held in (write.holding for write in writes)
        ),
    }
    return {"meanings": list(meanings)}, columns


def _rhombi(story: Story) -> tuple[dict[str, Any], _Columns]:
    products, labelled = story.products, story.products.labelled
    panels, factors = _Numbering({products.main: 0}), _Numbering()
    places = [product.place for product in labelled]
    columns: _Columns = {
        "productStep": [product.step for product in labelled],
        "productPanel": [panels[product.rhombus] for product in labelled],
        "productI": [i for i, _ in places],
        "productJ": [j for _, j in places],
        "productLeft": [factors[product.left] for product in labelled],
        "productRight": [factors[product.right] for product in labelled],
    }
    outlines = {panel: _outlines(products, panel) for panel in panels}
    reaches = (block.i + block.size for blocks in outlines.values() for block in blocks)
    return {
        "side": max([products.n_bytes, *reaches]),
        "factors": list(map(str, factors)),
        "undrawn": len(products.for_quotient) + len(products.unlabelled),
        "panels": [
            {"names": panel, "blocks": [it[:4] for it in blocks], "saved": _saved(products, panel)}
            for panel, blocks in outlines.items()
        ],
    }, columns


def _outlines(products: Products, panel: tuple[str, str]) -> list[Block]:
    """Karatsuba's middle products, and the low and high ones beside them."""
    blocks = products.blocks(panel)
    beside = [sibling for block in blocks for sibling in block.siblings()[:2]]
    return list(dict.fromkeys([*blocks, *beside]))


def _saved(products: Products, panel: tuple[str, str]) -> list[tuple[int, int, int]]:
    """The squares of products that a middle product makes needless."""
    if panel == SQUARING or products.unlabelled:
        return []
    done = {product.place for product in products.labelled if product.rhombus == panel}
    squares = (block.siblings()[2][:3] for block in products.blocks(panel))
    return [
        (i, j, size)
        for i, j, size in squares
        if max(i, j) + size <= products.n_bytes
        and done.isdisjoint(itertools.product(range(i, i + size), range(j, j + size)))
    ]
