"""What each limb that a run writes stands for: "a[3]", "column 7", "caller's r2"."""

from typing import NamedTuple

from avrkit.analysis.arithmetic.columns import MIXED, columns
from avrkit.analysis.arithmetic.factors import Factor
from avrkit.analysis.arithmetic.numbers import CONSTANTS
from avrkit.analysis.arithmetic.products import Products
from avrkit.analysis.values.dataflow import CALLER, UNSET, Value
from avrkit.analysis.values.liveness import IN_MULTIPLIER, OF_OPERANDS, Content
from avrkit.analysis.values.replay import Replay, Write
from avrkit.machine.actions import Action, Kind
from avrkit.machine.events import Events


class Meaning(NamedTuple):
    content: Content | None  # None for what nobody set.
    label: str


def meanings(replay: Replay, products: Products) -> list[Meaning]:
    """One for each of the replay's writes."""
    events = replay.flow.events
    operands = [operand.name for operand in events.contract.operands]
    column_of, factor_of = columns(replay, products), _factors(replay, products, set(operands))
    product_at = {product.step: product for product in products.labelled}

    def of_origin(index: int, write: Write) -> Meaning:
        if write.step < 0 and not write.holding:
            return _given(events, write.cell, operands)
        if not write.holding and events.actions[write.step].is_byte:
            return Meaning(found[replay.inputs[write.step][0]].content, "two bytes")
        if not write.holding:
            return Meaning(Content.CALLER, "return address")
        if write.holding.reaches_multiplier:
            return Meaning(Content.POINTER, IN_MULTIPLIER)
        value = write.holding.value
        if (factor := factor_of.get(index)) and not value.copy_of:
            return Meaning(_content({factor.name}, operands, Content.SUM), str(factor))
        if value.is_product:
            product = product_at.get(write.step)
            half = "lo" if write.cell == events.actions[write.step].writes[0] else "hi"
            name = f"{product.left}·{product.right}" if product else "product"
            return Meaning(Content.PRODUCT, f"{half} {name}")
        if index in column_of:
            column = column_of[index]
            return Meaning(Content.SUM, "sum" if column == MIXED else f"column {column}")
        action = events.actions[write.step] if write.step >= 0 else None
        return _by_sources(value, write.limb, action, operands)

    found: list[Meaning] = []
    for index, write in enumerate(replay.writes):
        found.append(of_origin(index, write) if write.origin == index else found[write.origin])
    return found


def _given(events: Events, cell: int, operands: list[str]) -> Meaning:
    for name, span in reversed(events.buffers.items()):  # An operand before a z in its place.
        if cell in span:
            return Meaning(
                _content({name}, operands, Content.PUBLIC), f"{name}[{cell - span.start}]"
            )
    if argument := events.layout.stacked.get(cell * events.chip.limb_bytes):
        if argument.name in events.buffers:
            return Meaning(Content.POINTER, f"address in {argument.name}")
        return Meaning(Content.PUBLIC, argument.name)
    return Meaning(Content.PUBLIC, "static")


def _content(sources: set[str], operands: list[str], otherwise: Content) -> Content:
    """The operands have the colours of a, b and c in turn, whatever their names."""
    hues = zip(operands, OF_OPERANDS.values(), strict=False)
    found = [content for name, content in hues if name in sources]
    return found[0] if len(found) == 1 else Content.SUM if found else otherwise


def _by_sources(value: Value, limb: int, action: Action | None, operands: list[str]) -> Meaning:
    sources = set(value.sources)
    content = _content(sources, operands, Content.PUBLIC)
    if value.copy_of:
        name, index = value.copy_of
        if name == CALLER:
            return Meaning(Content.CALLER, f"caller's r{index}")
        if not name.startswith("&"):
            return Meaning(content, f"{name}[{index}]" if name != "words" else name)
    if action and action.kind is Kind.READ_FLAGS:
        return Meaning(content, "flags")
    if action and action.takes_carry and not action.reads:
        return Meaning(content, "carry mask")
    if secrets := [name for name in operands if name in sources]:
        return Meaning(content, f"from {', '.join(secrets)}")
    if buffers := sorted(source[1:] for source in sources if source.startswith("&")):
        return Meaning(Content.POINTER, f"address in {' or '.join(buffers)}")
    if UNSET in sources or CALLER in sources:
        return Meaning(None, "unset")
    if action and action.reads:
        public = ", ".join(sorted(sources - {"words"}))
        return Meaning(content, f"from {public}" if public else "counter")
    return Meaning(content, "constant" if limb else "zero")


def _factors(replay: Replay, products: Products, operands: set[str]) -> dict[int, Factor]:
    """For each multiplied limb, the one name that its sources and all of its products allow."""
    allowed: dict[int, set[Factor]] = {}
    for product in products.labelled:
        held = replay.flow.reads[product.step]
        for origin, holding in zip(replay.inputs[product.step], held, strict=True):
            if origin not in allowed:
                secrets = holding.value.sources & operands
                pair = (product.left, product.right)
                allowed[origin] = {x for x in pair if _may_be(x.name, secrets, operands)}
            allowed[origin] &= {product.left, product.right}
    return {origin: min(names) for origin, names in allowed.items() if len(names) == 1}


def _may_be(name: str, secrets: frozenset[str], operands: set[str]) -> bool:
    if name in operands:
        return name in secrets
    return not secrets if name in CONSTANTS else bool(secrets)
