"""Answers to the exercises, other than those that the lessons show."""

import ast

# By a name that the stub sets: changes to the stub, and then changes to the solution.
LAZY = {
    "products": [("n * n", "n * n * 3 // 4")],
    "cube": [("kernel.run(square, x).result", "avrkit.from_rsr(kernel.run(square, x).result)")],
    "double": [("add  r16, r16", "add r16, r16\nadd r17, r17\nadd r18, r18")],
    "guest": [("        ret", "clr r1\nret")],
    "x": [("x = ", "x = 255  # ")],
    "lazy_square": [("carry + sum", "carry + 2 * sum")],
    "L": [("..., ..., ...", "714, 672, 770")],
    "additive": [("times(a_A, b_B) + times(a_B, b_A)", "times(a_A * b_B + a_B * b_A, 1)")],
    "fold_224": [("rest + over", "x % (2**224 - 2**96 + 1)"), ("+ over", "+ over * 2**96 + over")],
    "INTO": [("V, V", "V * V, 1"), ("V, V", "1, 2**64 + 1")],
    "unshifted_sum": [
        ("L + (L + H - M) * V + H * V**2", f"(L + (L + H - M) * V + H * V**2) % {modulus}")
        for modulus in ("p", "(t**6 - t**2 - 1)", "(3 * (t**6 - t**2 - 1))")
    ],
    "power": [("z % m", "mont(z, 1) % m")],
    "u": [("2**15", "next(avrkit.find_opf_u(128))")],
    "pair_sum": [("times(a_i + a_j, b_i + b_j) - D_i - D_j", "times(a_i, b_j) + a_j * b_i")],
    "steal": [("k = 2 * k", "k = 2 * k + 1")],
    "needless": [("[]", "catchers[:2]"), ("[]", "[0, 1]"), ("[]", "catchers[:1] * 2")],
    "bottom_step": [
        ("high + low", "5 * high + low"),
        ("high + low", "x * pow(2, -248, 5 * 2**248 - 1) % (5 * 2**248 - 1)"),
    ],
    "my_prime": [("2**159 + 3**50", "2**127"), ("gmpy2.next_prime(2**159 + 3**50)", "2**160 - 1")],
    "factor": [("2**mul.shift % mul.modulus", "pow(2, -mul.shift, mul.modulus)")],
    "crossover": [("16", "3"), ("16", "2.5"), ("16", "8")],
    "per_millisecond": [("1000 /", "7680 / cells * 1000 /")],
    "body": [("80", "16")],
    "spills": [("...", "2**15"), ("...", "2**16 - 1")],
    "merge": [("    return S", "    add(asm, S[2:], T)\n    return S")],
    "my_negate_if": [("    return", "    asm.eor(number[1], mask)\n    return")],
}
SLIPS = {
    "double": [("add  r16, r16", "adc  r16, r16")],
    "add16": [("adc  r19, r21", "add  r19, r21")],
    "one_step": [("clr  r19", "")],
    "one_row": [("st   Z, r19", "st   Z, r0")],
    "quick16": [("adc  r22, r1 ", "add  r22, r1 ")],
    "slide": [("        ld   r20, X+\n", "ld r20, X\nld r20, X+\n")],
    "doubler": [("clc", "")],
    "row": [("24 / 4\nagain:\n.rept 4", f"24 / {k}\nagain:\n.rept {k}") for k in (3, 6)],
    "square16": [("adc  r23, r24       ;", ";")],
    "square32": [("st   Z, r23", "nop\n" * 20 + "st   Z, r23")],
    "apart": [("sbc  r19, r22", "sub  r19, r22")],
    "small": [("adc  r20, r1        ;", ";")],
    "one_byte": [("add  r18, r0 ", "clc ")],
    "plus": [("adc  r20, r1 ", "")],
    "swap": [("sbc  r20, r20", "")],
    "quick": [("clr  r30 ", "")],
    "rows32": [
        ("adc  r11 ", ""),
        ("addc &RESHI, r15", "add  &RESHI, r15"),
        ("ret", "nop\n" * 5 + "ret"),
    ],
    "step": [("    add(asm, t, q)\n", "")],
    "finish": [("subtract(asm, upper, M)", "subtract(asm, upper[:8], M)")],
}
# One more than a sorting key gives the same order, and one more than these operands still serves.
_STILL_RIGHT_PLUS_ONE = {"key", "my_key", "big_X"}

_QUICK24 = r"""
.macro  accumulate x, y, low, mid, top
        mul  \x, \y
        add  \low, r0
        adc  \mid, r1
        adc  \top, r25
.endm
        movw r30, r22
        movw r26, r20
        ld   r18, Z+
        ld   r19, Z+
        ld   r20, Z+
        ld   r21, X+
        ld   r22, X+
        ld   r23, X+
        movw r30, r24
        clr  r24
        clr  r25
        mul  r18, r21
        movw r26, r0
        st   Z+, r26
        clr  r26
        accumulate r19, r21, r27, r24, r26
        accumulate r18, r22, r27, r24, r26
        st   Z+, r27
        clr  r27
        accumulate r20, r21, r24, r26, r27
        accumulate r19, r22, r24, r26, r27
        accumulate r18, r23, r24, r26, r27
        st   Z+, r24
        clr  r24
        accumulate r20, r22, r26, r27, r24
        accumulate r19, r23, r26, r27, r24
        st   Z+, r26
        mul  r20, r23
        add  r27, r0
        adc  r24, r1
        st   Z+, r27
        st   Z+, r24
        clr  r1
        ret
"""
_SQUARE64 = r"""
.irp saved, r14, r15, r16, r17
        push \saved
.endr
        movw r30, r24
        movw r26, r22
.irp i, 0, 1, 2, 3, 4, 5, 6, 7
        ld   14 + \i, X+
.endr
        clr  r24
        clr  r25
        movw r22, r24
.irp k, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
  .irp i, 0, 1, 2, 3, 4, 5, 6, 7
    .if \i <= \k - \i && \k - \i < 8
        mul  14 + \i, 14 + \k - \i
      .rept 1 - (\i < \k - \i)
        add  r22, r0
        adc  r23, r1
        adc  r24, r25
      .endr
    .endif
  .endr
        st   Z+, r22
        mov  r22, r23
        mov  r23, r24
        clr  r24
.endr
.irp saved, r17, r16, r15, r14
        pop  \saved
.endr
        clr  r1
        ret
"""
# By a name that the stub sets: a cell that follows a hint, or advice given after the solution.
# `%%avr` alone stands for the first line that the lesson tells the student to use.
FURTHER = {
    "quick16": "%%avr" + _QUICK24,
    "square32": "%%avr" + _SQUARE64,
    "guest": """%%avr guest --as mul --bits 8 --no-check
        push r16 \n push r17 \n push r28 \n push r29
        movw r28, r22 \n ld r16, Y \n movw r28, r20 \n ld r17, Y
        mul r16, r17 \n movw r28, r24 \n std Y+0, r0 \n std Y+1, r1 \n clr r1
        pop r29 \n pop r28 \n pop r17 \n pop r16 \n ret""",
    "key": "avrkit.schedule(sorted(pairs, key=lambda p: (p[0] // 4, sum(p))), 128, registers=12)",
    "u": 'assert avrkit.load("opf_mul", bits=128, u=u).run(2, 3).correct',
    "merge": "assert mine.prove().status == 'proved' and avrkit.fold_diagram(mine).to_svg()",
    "step": "assert mine.prove().status == 'proved' and avrkit.rhombus(mine).to_svg()",
    "per_millisecond": "built.assign(rate=per_millisecond(built.cells, built.microseconds))",
    "break_even": "assert break_even(montgomery, ahead) > 2",
    "additive": "assert sum(min(pair) > 255 for pair in factors) == 1",
}


def wrong_answers(exercise, names):
    """Each with a name for it. `names` are those that the stub sets."""
    for table, source in ((LAZY, exercise.stub), (SLIPS, exercise.solution)):
        for old, new in (change for name in names for change in table.get(name, ())):
            assert old in source
            yield f"{old} -> {new}", source.replace(old, new, 1)
    if not exercise.stub.startswith("%%"):
        yield "None", _giving(exercise.stub, "None")
        yield "a constant", _giving(exercise.stub, "1")
        if not names & _STILL_RIGHT_PLUS_ONE:
            yield "off by one", _giving(exercise.solution, "({}) + 1")


def _giving(source, pattern):
    """The same cell, with a change to what its last function returns or its last line sets."""
    tree = ast.parse(source)
    last = tree.body[-1]
    last = last.body[-1] if isinstance(last, ast.FunctionDef) else last
    parts = last.value.elts if isinstance(last.value, ast.Tuple) else [last.value]
    changed = ", ".join(pattern.format(ast.unparse(part)) for part in parts)
    last.value = ast.parse(changed, mode="eval").body
    return ast.unparse(tree)
