"""GNU's text for an expression that still has names in it, which are mostly labels.

Atmel's code labels count words, and GNU's count bytes. Where the linker can finish an expression,
it is left to it, so that an export works at any address. Any other is computed from the distance
to the start of the label's segment.
"""

from dataclasses import dataclass, field

from avrkit.targets.avr.atmel.expressions import (
    COMPARISONS,
    FIELDS,
    Node,
    Refused,
    Tree,
    fold,
    leaves,
)
from avrkit.targets.avr.toolchain.mnemonics import IMMEDIATE


@dataclass(frozen=True)
class Segment:
    section: str
    unit_bytes: int
    origin: str  # A label for its start.


CODE = Segment(".text", 2, ".Lcseg")
DATA = Segment(".section .bss", 1, ".Ldseg")
EEPROM = Segment(".section .eeprom", 1, ".Leseg")

_PARTS = {(0, 0xFF): "lo8", (8, 0xFF): "hi8", (16, 0xFF): "hlo8", (24, 0xFF): "hhi8"}
_GNU_FUNCTIONS = ("lo8", "hi8", "hh8", "hlo8", "hhi8", "pm", "gs", "pm_lo8", "pm_hi8", "pm_hh8")
_MAX_CHARACTERS = 20_000


@dataclass
class Addresses:
    labels: dict[str, Segment] = field(default_factory=dict)
    origins: set[Segment] = field(default_factory=set)  # Those that the text has used.
    has_other_sections: bool = False  # Then a segment need not start where Atmel's does.
    ram_start: int = 0

    def start(self, segment: Segment) -> int:
        return self.ram_start if segment is DATA else 0

    def operand(self, word: str, tree: Tree) -> str:
        """The value of `tree`, for an instruction or directive."""
        if isinstance(tree, int):
            return write(tree)
        if word in (*IMMEDIATE, ".byte") and (text := self._byte_of(tree, word != ".byte")):
            return text
        if word in ("lds", "sts", ".word") and (text := self._linked(tree, word == ".word")):
            return text
        return write(self._absolute(tree))

    def target(self, tree: Tree) -> str:
        """The byte address in flash for a word address."""
        if self._slope(tree) == (CODE, 1):
            return self._from_anchor(tree, 2)
        if any(isinstance(each, str) and each not in self.labels for each in leaves(tree)):
            return write(tree)  # It is a library's function, GNU's `1f` or `.`, or undefined.
        return f"{self._origin(CODE)}+{self._scaled(tree, 2)}"

    def offset(self, tree: Tree, segment: Segment) -> str:
        """For `.org`."""
        if self._slope(tree) == (segment, 1):
            return self._from_anchor(tree, segment.unit_bytes)
        return self._scaled(Node("-", (tree, self.start(segment))), segment.unit_bytes)

    def _scaled(self, tree: Tree, factor: int) -> str:
        return write(fold(Node("*", (factor, self._absolute(tree))), str))

    def _byte_of(self, tree: Tree, in_instruction: bool) -> str:
        """The linker takes a byte of an address only as a whole operand."""
        match tree:
            case Node("+" | "-" as sign, (Node(name, (inner,)), int(step))) if name in FIELDS:
                if self._slope(inner) not in (None, (None, 0)):
                    inner = Node(sign, (inner, step << FIELDS[name][0]))
                    return self._byte_of(Node(name, (inner,)), in_instruction)
            case Node(name, (inner,)) if part := _PARTS.get(FIELDS.get(name, (0, 0))):
                segments = {self.labels.get(str(each)) for each in leaves(inner)} - {None}
                if not segments:
                    return f"{part}({write(inner)})"
                # Not the third byte, where the linker keeps the number of the address space.
                if part in ("lo8", "hi8") and (text := self._linked(inner, in_instruction)):
                    return f"{part}({text})"
                if part in ("lo8", "hi8") and in_instruction:
                    text = self._linked(Node("-", (0, inner)), True)
                    return f"{part}(-({text}))" if text else ""
        return ""

    def _linked(self, tree: Tree, may_halve: bool) -> str:
        slope = self._slope(tree)
        if slope == (CODE, 1) and may_halve:
            return f"pm({self._from_anchor(tree, 2)})"
        return self._from_anchor(tree, 1) if slope in ((CODE, 2), (DATA, 1), (EEPROM, 1)) else ""

    def _slope(self, tree: Tree) -> tuple[Segment | None, int] | None:
        """The segment of `tree`'s labels, and how much `tree` grows if that moves up by 1.

        `2*table` has slope 2, and `end - start` has (None, 0). None means that it is not linear.
        """
        if not isinstance(tree, Node) or tree.symbol in _GNU_FUNCTIONS:
            return (self.labels[str(tree)], 1) if tree in self.labels else (None, 0)
        slopes = [slope for each in tree.operands if (slope := self._slope(each))]
        segments = {segment for segment, _ in slopes if segment}
        if len(slopes) < len(tree.operands) or len(segments) > 1:
            return None
        rates = [rate for _, rate in slopes]
        match tree:
            case Node("+", _):
                rate = rates[0] + rates[1]
            case Node("-", _):
                rate = rates[0] - rates[1]
            case Node("*", (int(factor), _) | (_, int(factor))):
                rate = factor * sum(rates)
            case Node("<<", (_, int(places))) if 0 <= places < 64:
                rate = rates[0] << places
            case _ if any(rates):
                return None
            case _:
                rate = 0
        return (segments.pop(), rate) if rate else (None, 0)

    def _from_anchor(self, tree: Tree, factor: int) -> str:
        """`tree` as `label+offset`. The offset is `factor` times `tree` with that label at 0."""
        anchor = self._anchor(tree)
        rest = fold(Node("*", (factor, self._distances(tree, anchor))), str)
        return anchor + (f"{rest:+}" * bool(rest) if isinstance(rest, int) else f"+{write(rest)}")

    def _anchor(self, tree: Tree) -> str:
        if not isinstance(tree, Node):
            return str(tree)
        return self._anchor(next(each for each in tree.operands if self._slope(each) != (None, 0)))

    def _distances(self, tree: Tree, anchor: str) -> Tree:
        if self._slope(tree) == (None, 0):
            return self._absolute(tree)
        return self._moved(tree, anchor)

    def _moved(self, tree: Tree, anchor: str) -> Tree:
        if isinstance(tree, Node):
            return Node(tree.symbol, tuple(self._distances(each, anchor) for each in tree.operands))
        if tree == anchor:
            return 0
        return Node("/", (Node("-", (tree, anchor)), self.labels[anchor].unit_bytes))

    def _absolute(self, tree: Tree) -> Tree:
        """The same value in terms of distances between labels, which the assembler knows."""
        if isinstance(tree, Node):
            if tree.symbol in _GNU_FUNCTIONS:
                return tree
            slopes = [self._slope(each) for each in tree.operands]
            if self._slope(tree) == (None, 0) and any(slope != (None, 0) for slope in slopes):
                return self._moved(tree, self._anchor(tree))
            return Node(tree.symbol, tuple(map(self._absolute, tree.operands)))
        if isinstance(tree, int) or tree not in self.labels:
            return tree
        segment = self.labels[tree]
        distance = Node("-", (tree, self._origin(segment)))
        return Node("+", (Node("/", (distance, segment.unit_bytes)), self.start(segment)))

    def _origin(self, segment: Segment) -> str:
        if self.has_other_sections:
            raise Refused(
                "This needs a fixed address, which is unknown beside GNU's sections. "
                "Use only .cseg and .dseg, or only low() and high() of a label."
            )
        self.origins.add(segment)
        return segment.origin


def write(tree: Tree) -> str:
    """Text that GNU's assembler gives the value that Atmel's gives `tree`."""
    if not isinstance(tree, Node):
        return f"{tree:#x}" if isinstance(tree, int) and tree > 63 else str(tree)
    symbol, texts = tree.symbol, [write(each) for each in tree.operands]
    if sum(map(len, texts)) > _MAX_CHARACTERS:
        raise Refused("This expression is too long. Name its parts with .equ.")
    a, b, c = [*(f"({text})" if text[0] == "-" else text for text in texts), "", ""][:3]
    if symbol in FIELDS:
        return f"(({a}>>{FIELDS[symbol][0]})&{FIELDS[symbol][1]:#x})"
    if symbol == "log2":
        raise Refused("log2() needs a constant that .equ or .set gives. Name the value so.")
    if symbol in COMPARISONS:  # To GNU, true is -1.
        return f"(({a}{symbol}{b})&1)"
    if symbol == "-" and a == "0":
        return f"-({b})"
    return {
        ">>": f"(({a}&-(1<<{b}))/(1<<{b}))",  # GNU's own would shift in zeros.
        "?": f"((({a}!=0)&{b})|(({a}==0)&{c}))",
        "abs": f"({a}*(({a}<0)|1))",
        "exp2": f"(1<<{a})",
        "!": f"(({a}==0)&1)",
        "~": f"(~{a})",
    }.get(symbol, f"({a}{symbol}{b})" if b else f"{symbol}({texts[0]})")
