"""The instructions as an author writes them: the table's, and the assembler's aliases for them."""

from avrkit.targets.avr.instructions import EXTENDED_OPS, OPS, Effect

_CONDITIONS = "cs cc lo sh eq ne mi pl vs vc lt ge hs hc ts tc ie id"

# The kind of each operand: d and r are registers, and P is a pointer.
OPERANDS: dict[str, tuple[str, ...]] = {
    **{
        op.mnemonic: tuple("P" if set(o) & set("XYZ") else o for o in op.operands.split(",") if o)
        for op in (*OPS, *EXTENDED_OPS)
    },
    **dict.fromkeys(("clr", "ser", "lsl", "rol", "tst"), ("d",)),
    **dict.fromkeys(("sbr", "cbr"), ("d", "k")),
    **{f"br{condition}": ("k",) for condition in _CONDITIONS.split()},
    **{verb + flag: () for verb in ("se", "cl") for flag in "cznvshti"},
}
BRANCHES = tuple(word for word in OPERANDS if word.startswith("br") and word != "break")
JUMPS = (
    *BRANCHES,
    *(op.mnemonic for op in OPS if op.effect in (Effect.JUMP, Effect.CALL) and op.operands),
)
IMMEDIATE = ("ldi", "subi", "sbci", "cpi", "andi", "ori", "sbr", "cbr")


def example(word: str) -> str:
    """A correct use of an instruction."""
    pointer = "Z+1" if word in ("ldd", "std") else "Z+"
    samples = {"d": "r24", "r": "r22", "P": pointer, "A": "0x3f"}
    if word in (*JUMPS, "lds", "sts"):
        samples["k"] = "label"
    if "mul" in word:
        samples["d"] = "r20"
    return f"{word} {', '.join(samples.get(kind, '1') for kind in OPERANDS[word])}".strip()
