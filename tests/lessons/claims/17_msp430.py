# ruff: noqa: F821


def cycles_of(*lines):
    return avrkit.snippet("\n".join(lines), chip=CHIP, r11=0x13C).cycles


# Multiplying by moving
assert divmod(300 * 1000, 2**16) == (4, 37856)
assert cycles_of("mov r4, &MPY", "mov r5, &OP2", "mov &RESLO, r6", "mov &RESHI, r7") == 14
assert [
    cycles_of(f"add {source}, {target}")
    for source in ("r4", "@r11", "&RESLO")
    for target in ("r5", "&MPY")
] == [1, 4, 2, 5, 3, 6]
assert cycles_of("mov r4, &MPY", "mov r8, &OP2", "add &RESLO, r6", "addc @r11, r7") == 4 + 9

# Columns, with MAC
assert avr.result == columns.result == rows.result == a * b
assert 2.4 < avr.cycles / columns.cycles < 2.7
assert round(avr.cycles / 400) == 9
assert cycles_of("mov &RESLO, &MPY", "mov &RESHI, &RESLO", "mov r4, &RESHI") == 16

# Rows come back
assert avrkit.excerpt(kernel, "strip from word 0: row 2").count("add ") == 2
assert 0.08 < 1 - rows.cycles / columns.cycles < 0.13
on_avr, on_msp430 = cycles["atmega128"], cycles[CHIP]
assert 0.27 < on_avr.operand_scanning / on_avr.product_scanning - 1 < 1 / 3

# All the methods, on both chips
assert on_avr.operand_caching < 0.7 * on_avr.product_scanning
assert on_msp430.operand_caching > on_msp430.product_scanning
assert on_avr.idxmin() == on_msp430.idxmin() == "karatsuba"

# Beside the survey
assert (survey.measured < survey.published).all()

# Exercises
assert 0.28 < 1 - 46341 / 2**16 < 0.3
