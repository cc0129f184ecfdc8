"""What the assembler's words mean, as far as the guards must know."""

from avrkit.targets.msp430.instructions import OPS, Form


def _of(*forms: Form) -> frozenset[str]:
    return frozenset(op.mnemonic for op in OPS if op.form in forms)


TWO_OPERANDS = _of(Form.DOUBLE) | {"dadd"}
IN_PLACE, SOURCE_ONLY = _of(Form.SINGLE), _of(Form.STACK) | {"br"}
COUNTED = _of(Form.MULTIPLE, Form.SHIFT)  # The MSP430X's, which LLVM lacks.
JUMPS = _of(Form.JUMP) | {"jnz", "jz", "jlo", "jhs"}
NO_OPERAND = frozenset(
    ["ret", "reti", "nop", "clrc", "setc", "clrz", "setz", "clrn", "setn", "dint", "eint"]
)
WORD_ONLY = frozenset(("swpb", "sxt", "call", "br", *COUNTED, *JUMPS, *NO_OPERAND))
# Each stands for an instruction of two operands. {} is its own operand.
EMULATED = {
    "adc": ("addc", "#0", "{}"),
    "dadc": ("dadd", "#0", "{}"),
    "sbc": ("subc", "#0", "{}"),
    "clr": ("mov", "#0", "{}"),
    "tst": ("cmp", "#0", "{}"),
    "inc": ("add", "#1", "{}"),
    "incd": ("add", "#2", "{}"),
    "dec": ("sub", "#1", "{}"),
    "decd": ("sub", "#2", "{}"),
    "inv": ("xor", "#-1", "{}"),
    "rla": ("add", "{}", "{}"),
    "rlc": ("addc", "{}", "{}"),
    "pop": ("mov", "@sp+", "{}"),
    "br": ("mov", "{}", "pc"),
}
MNEMONICS = TWO_OPERANDS.union(IN_PLACE, SOURCE_ONLY, COUNTED, JUMPS, NO_OPERAND, EMULATED)
# What to write for an instruction that other processors have.
ABSENT = {
    **dict.fromkeys(
        ("mul", "muls", "mpy", "mac"),
        "Its multiplier is a peripheral: move one factor to &MPY and the other to &OP2, and then "
        "read &RESLO and &RESHI.",
    ),
    **dict.fromkeys(("ld", "ldd", "lds"), "Load with mov, as in `mov 2(r13), r11`."),
    **dict.fromkeys(("st", "std", "sts"), "Store with mov, as in `mov r11, 2(r12)`."),
    "ldi": "Load a constant with mov, as in `mov #5, r11`.",
    "movw": "Each register has 16 bits, so use mov. Its source comes first.",
    **dict.fromkeys(("or", "ori"), "Use bis, which leaves the flags alone."),
    **dict.fromkeys(("lsl", "shl"), "Use rla."),
    **dict.fromkeys(("lsr", "shr"), "Use clrc and then rrc."),
    **dict.fromkeys(("com", "not"), "Use inv."),
    "rol": "Use rlc.",
    "ror": "Use rrc.",
    "eor": "Use xor.",
    "neg": "Use inv and then inc.",
    "div": "The chip cannot divide: shift and subtract.",
}

DATA_BITS = {".byte": 8, ".word": 16, ".short": 16, ".hword": 16, ".2byte": 16, ".int": 16}
DATA_BITS |= {".long": 32, ".4byte": 32}
# These go to the assembler as they are. None of them can read a file or define a macro.
DIRECTIVES = frozenset(
    [
        ".text",
        ".data",
        ".bss",
        ".section",
        ".pushsection",
        ".popsection",
        ".previous",
        ".global",
        ".globl",
        ".local",
        ".weak",
        ".hidden",
        ".type",
        ".size",
        ".comm",
        ".lcomm",
        ".align",
        ".balign",
        ".p2align",
        ".skip",
        ".space",
        ".zero",
        ".fill",
        ".org",
        ".quad",
        ".8byte",
        ".ascii",
        ".asciz",
        ".string",
        ".file",
        ".loc",
        ".ident",
        ".uleb128",
        ".sleb128",
    ]
)
IGNORED = frozenset(
    [
        ".extern",
        ".func",
        ".endfunc",
        ".list",
        ".nolist",
        ".arch",
        ".cpu",
        ".addrsig",
        ".addrsig_sym",
    ]
)
