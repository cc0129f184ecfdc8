"""What a rhombus says in words: its subtitle, its legend and its text alternative."""

from collections import Counter
from collections.abc import Iterator, Sequence

from avrkit.analysis.arithmetic.blocks import Block
from avrkit.analysis.arithmetic.factors import DIFFERENCE, SUM
from avrkit.analysis.arithmetic.numbers import folds, scale
from avrkit.analysis.arithmetic.products import Products
from avrkit.show.figures.drawing.text import counted

_DIFFERENCES = ("", "differences of halves", "differences of differences", "deeper differences")
_DEEPER = {2: "split twice", 3: "split more often"}
_MARKS = {DIFFERENCE: "differences of two digits", SUM: "sums of two digits"}
_LONGEST_CONSTANT = 40  # In bits, of one that is written out.


def summary(products: Products, group: int) -> str:
    """It accounts for every multiplication that ran."""
    if not (products.labelled or products.undrawn):
        return "This kernel multiplies nothing."
    counts, limb = Counter(each.rhombus for each in products.labelled), products.chip.limb
    main, full = counts[products.main], products.n_limbs**2
    unit = f"{limb} product" if products.are_made_together else "multiplication"
    text = f"{counted(main, unit)} for {' × '.join(products.main)}"
    is_of_operands = {each.name for each in products.contract.operands} >= set(products.main)
    if 0 < main < full and len(counts) == 1 and is_of_operands:
        text += f", where schoolbook takes {full:,}"
    others = {f"for {' × '.join(each)}": counts[each] for each in products.rhombi[1:]} | {
        "to find q (not drawn)": len(products.for_quotient),
        "by zero (not drawn)": len(products.by_zero),
        "by a constant (not drawn)": len(products.by_constant),
        "unlabelled (not drawn)": len(products.unlabelled),
    }
    text += "".join(f"; {count:,} {what}" for what, count in others.items() if count) + "."
    if products.are_made_together:
        started = counted(products.n_started, "multiplication")
        text += f" They take {started}."
    text += f" A dot is {group} × {group} {limb}s." * (group > 1)
    if is_of_operands and (side := products.sides(products.main)[0]) > products.n_limbs:
        text += f" Padded to {side} {limb}s."
    return " ".join((text, *_notes(products)))


def _notes(products: Products) -> Iterator[str]:
    names, contract = {name for each in products.rhombi for name in each}, products.contract
    for high, constant, bits in folds(contract):
        if high in names:
            yield f"{high} is the product's part above 2^{bits}."
        if constant in names and contract.modulus:
            yield f"{constant} is 2^{bits} mod p{_written(pow(2, bits, contract.modulus))}."
    if "k" in names:
        yield f"k is the model's constant{_written(scale(contract))}."
    if not all(each.has_column for each in products.labelled):
        yield "The product at a point is added to several columns, and drawn over one of them."


def _written(value: int) -> str:
    return f", or {value:,}" * (value.bit_length() <= _LONGEST_CONSTANT)


def name_of_blocks(blocks: Sequence[Block], depth: int) -> str:
    """The legend's name for the products that follow `depth` splits."""
    if not depth:
        return ""
    marks = {block.split.mark for block in blocks if block.split and block.depth <= depth}
    if depth > 1:
        return _DIFFERENCES[depth] if marks == {DIFFERENCE} else _DEEPER[depth]
    lowest = [block.siblings()[0] for block in blocks if block.depth == 1]
    if marks == {DIFFERENCE} and len(set(lowest)) == len(lowest):  # No part has two partners.
        return _DIFFERENCES[depth]
    return " or ".join(sorted({_MARKS.get(mark, "values at a point") for mark in marks}))


def alt(products: Products) -> str:
    if not products.labelled:
        return "An empty rhombus."
    first, last = products.labelled[0], products.labelled[-1]
    return (
        f"A dot for each {products.chip.limb} product, over its column, from dark for the first "
        f"({first.left} × {first.right}) to light for the last ({last.left} × {last.right})."
    )
