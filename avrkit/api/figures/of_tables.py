"""The figures that are drawn from a table of measurements."""

from collections.abc import Iterable, Sequence
from functools import partial
from math import isfinite
from numbers import Real
from typing import TYPE_CHECKING, Any

from avrkit.api.circuits.circuit import CompiledCircuit
from avrkit.api.figures.subjects import figure_about
from avrkit.api.kernel import CompiledKernel
from avrkit.api.published import published_tables
from avrkit.api.sweep import sweep
from avrkit.errors import InputError, unknown
from avrkit.machine.chip import Chip
from avrkit.show.figures.drawing.axes import CIRCUIT_TITLES, COLUMN_TITLES
from avrkit.show.figures.drawing.palette import MOST_SERIES
from avrkit.show.figures.drawing.scene import Point
from avrkit.show.figures.figure import Figure
from avrkit.show.figures.of_tables.cycles_against_flash import Cost, draw_tradeoff
from avrkit.show.figures.of_tables.published_beside_measured import Pair, draw_published
from avrkit.show.figures.of_tables.size_sweep import draw_sweep
from avrkit.spec.moduli import modulus_text
from avrkit.targets.chips import find_chip, is_circuit
from avrkit.targets.fpga.chips import ICE40

if TYPE_CHECKING:
    import pandas

_Record = dict[str, Any]
_LARGEST = 2**53  # Beyond this, floats run neighbours together.
_LONGEST_MODULUS = 20  # In characters.
_LIMB_BITS = {"byte": 8, "word": 16}
_SWEPT = "Give a table from avrkit.sweep, or kernels."


def size_sweep(
    *measured: "pandas.DataFrame | CompiledKernel",
    x: str = "bits",
    y: str = "cycles",
    log: bool | None = None,
) -> Figure:
    """A line for each kernel in `avrkit.sweep`'s tables, with the crossovers marked.

    `x` and `y` name columns. `y` may end in " per byte product", which divides it by (bits / 8)²,
    or in " per word product", for (bits / 16)².
    `log` forces logarithmic axes on or off.
    """
    if not isinstance(x, str) or not isinstance(y, str) or x == y:
        raise InputError("x and y are the names of two columns, such as 'bits' and 'cycles'.")
    limb = next((each for each in _LIMB_BITS if y.endswith(f" per {each} product")), "")
    records, column = _measurements(measured), y.removesuffix(f" per {limb} product")
    records = _having(records, (x, column))
    series: dict[str, dict[float, float]] = {}
    for record, name in zip(records, _names(records, x), strict=True):
        value = record[column]
        value = value / (record["bits"] / _LIMB_BITS[limb]) ** 2 if limb else value
        if series.setdefault(name, {}).setdefault(record[x], value) != value:
            raise InputError(f"{name} has two values at {x} = {record[x]}. Keep one of those rows.")
    if log and min(value for line in series.values() for value in line.values()) <= 0:
        raise InputError(f"A logarithmic axis cannot show {y} of 0. Leave out log=True.")
    lines: dict[str, list[Point]] = {name: sorted(line.items()) for name, line in series.items()}
    sizes = {record["bits"] for record in records}
    detail = f"At {min(sizes)} bits." * (x != "bits" and len(sizes) == 1)
    detail += f" Operands of n {limb}s have n^2 {limb} products." * bool(limb)
    chips = _chips(records)
    titles = CIRCUIT_TITLES if ICE40 in chips else COLUMN_TITLES
    draw = partial(draw_sweep, lines, x, y, log, detail, titles)
    return figure_about(draw, chips, _facts(records))


def cycles_against_flash(*measured: "pandas.DataFrame | CompiledKernel") -> Figure:
    """A dot for each kernel, or each row of `avrkit.sweep`'s tables, and the best trade-offs."""
    records = _having(_measurements(measured), ("flash", "cycles"))
    costs = [
        Cost(name, record["bits"], record["flash"], record["cycles"])
        for record, name in zip(records, _names(records, "bits"), strict=True)
    ]
    return figure_about(
        partial(draw_tradeoff, list(dict.fromkeys(costs))), _chips(records), _facts(records)
    )


def published_beside_measured(table: "pandas.DataFrame", quantity: str = "cycles") -> Figure:
    """The rows of `avrkit.reproduce` for one quantity, or those of `avrkit.compare`."""
    advice = "Give a table from avrkit.reproduce or avrkit.compare."
    records = _records(table, advice)
    if {"compare with", "kernel", "source", "cycles", "body"} <= records[0].keys():
        records = [_as_reproduced(record) for record in records if record["source"]]
    elif not {"method", "bits", "quantity", "counted as", "measured"} <= records[0].keys():
        raise InputError(f"This table has no published figures with ours beside them. {advice}")
    ours = dict.fromkeys(each["quantity"] for each in records if _is_number(each["measured"]))
    if not ours:
        raise InputError("No published figure here has ours beside it. Show the table itself.")
    if not isinstance(quantity, str) or quantity not in ours:
        raise unknown("measured quantity", quantity, ours)
    records = _having([each for each in records if each["quantity"] == quantity], ("published",))
    sizes = {record["bits"] for record in records if _is_number(record["bits"])}
    pairs = [
        Pair(
            each["method"] + f", {each['bits']} bits" * (len(sizes) > 1 and each["bits"] in sizes),
            each["published"],
            each["measured"] if _is_number(each["measured"]) else None,
            each["counted as"],
            each.get("same") == "job",
            bool(each.get("erratum")),
        )
        for each in records
    ]
    detail = f", {min(sizes)} bits" if len(sizes) == 1 else ""
    kernels = [record for record in records if record.get("kernel")]
    sources = _sources(records)
    source = f"From {sources[0]}. " if len(sources) == 1 else ""
    facts = _facts(kernels) | {"published in": "; ".join(sources)}
    return figure_about(
        partial(draw_published, pairs, quantity, detail, source), _chips(kernels), facts
    )


def _sources(records: Sequence[_Record]) -> list[str]:
    if "source" in records[0]:
        return list(dict.fromkeys(record["source"] for record in records))
    drawn = {(record["method"], record["quantity"], record["published"]) for record in records}
    rows = (row for table in published_tables().values() for row in table)
    return list(dict.fromkeys(r.citation for r in rows if (r.method, r.quantity, r.value) in drawn))


def _as_reproduced(record: _Record) -> _Record:
    """A row of `compare`, under the names of `reproduce`."""
    return record | {
        "method": f"{record['kernel']}: {record['method' if record.get('our best') else 'source']}",
        "quantity": "cycles",
        "measured": record.get(record["compare with"].split()[0]),
        "counted as": record["compare with"],
    }


def _records(table: object, advice: str) -> list[_Record]:
    import pandas

    if not isinstance(table, pandas.DataFrame):
        raise InputError(f"Cannot draw a {type(table).__name__}. {advice}")
    if table.empty:
        raise InputError(f"The table has no rows. {advice}")
    return list(table.to_dict("records"))


def _measurements(given: Iterable[object]) -> list[_Record]:
    records: list[_Record] = []
    for each in given:
        if isinstance(each, list | tuple):
            records += _measurements(each)
        elif isinstance(each, CompiledKernel | CompiledCircuit):
            records += _records(sweep(each, progress=False), _SWEPT)
        else:
            records += _records(each, _SWEPT)
    if not records:
        raise InputError(f"There is nothing to draw. {_SWEPT}")
    if not all("kernel" in r and _is_number(r.get("bits")) and r["bits"] > 0 for r in records):
        raise InputError(f"Each row needs a 'kernel' and its 'bits'. {_SWEPT}")
    return records


def _is_number(value: object) -> bool:
    return isinstance(value, int) or (isinstance(value, Real) and isfinite(value))


def _having(records: Sequence[_Record], columns: Sequence[str]) -> list[_Record]:
    """The rows that have a number in each of these columns."""
    for column in columns:
        numeric = dict.fromkeys(str(k) for r in records for k, x in r.items() if _is_number(x))
        if column not in numeric:
            raise unknown("column of numbers", column, numeric)
        records = [record for record in records if _is_number(record.get(column))]
        if any(abs(record[column]) > _LARGEST for record in records):
            raise InputError(f"The numbers in {column!r} are too large to plot. Choose another.")
    return list(records)


def _settings(record: _Record) -> dict[str, int | str]:
    """The size, and the parameters, which a sweep puts between that and the cycles."""
    names = list(record)
    between = names[names.index("bits") + 1 : names.index("cycles")] if "cycles" in names else []
    given = {name: record[name] for name in ("bits", *between)}
    return {
        name: value if isinstance(value, str) else int(value)
        for name, value in given.items()
        if isinstance(value, str) or _is_number(value)
    }


def _names(records: Sequence[_Record], along: str) -> list[str]:
    """Each row's kernel, with the settings that tell it from the others, except `along`."""
    settings = list(map(_settings, records))
    keys = dict.fromkeys(key for each in settings for key in each if key != along)
    # Every row has its bits, and a circuit's has all its settings, so those may tell nothing.
    stated = keys if all(is_circuit(each.get("chip")) for each in settings) else ("bits",)
    telling = [k for k in keys if k not in stated or len({each.get(k) for each in settings}) > 1]
    names = [
        ", ".join([str(record["kernel"]), *(_setting(k, each[k]) for k in telling if k in each)])
        for record, each in zip(records, settings, strict=True)
    ]
    if len(set(names)) > MOST_SERIES:
        raise InputError(
            f"{len(set(names))} kernels are too many to tell apart. Choose {MOST_SERIES} or fewer."
        )
    return names


def _setting(name: str, value: int | str) -> str:
    if name == "bits":
        return f"{value} bits"
    if isinstance(value, str):
        return value if name == "chip" else f"{name}={value}"
    if name == "modulus" and len(modulus_text(value)) <= _LONGEST_MODULUS:
        return f"p = {modulus_text(value)}"
    return f"{name}={value}" if value < 2**32 else f"{name}={hex(value)[:6]}…{hex(value)[-4:]}"


def _facts(records: Sequence[_Record]) -> dict[str, str]:
    kernels = dict.fromkeys(
        " ".join([str(record["kernel"]), *(f"{k}={x}" for k, x in _settings(record).items())])
        for record in records
    )
    operands = "fixed random ones; a variable-time kernel has the mean of several runs"
    return {"kernels": "; ".join(kernels), "operands": operands}


def _chips(records: Sequence[_Record]) -> list[Chip]:
    """A table has a column of chips only if some are not the default."""
    names = [record.get("chip") for record in records] or [None]
    return [ICE40 if is_circuit(x) else find_chip(x if isinstance(x, str) else None) for x in names]
