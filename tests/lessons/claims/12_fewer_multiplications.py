# ruff: noqa: F821

# Products come in pairs
assert pairwise([3, 2, 1], [6, 5, 4], base=10) == 123 * 456
assert avrkit.load("pairwise", bits=64, d=1).run(3**40, 5**27).correct
assert small.instructions["mul"] == 8 * 9 // 2

# The ninth bit
assert sum(line.startswith(" ") for line in one_pair.splitlines()) == 23
assert [run.instructions["mul"] for run in widths] == [78, 84, 90, 96]
assert sorted(widths, key=lambda run: -run.cycles) == widths
assert (cached.instructions["mul"], paired.instructions["mul"]) == (400, 240)
assert paired.loads() > 3 * cached.loads()
assert 1.1 < paired.cycles / cached.cycles < 1.15

# How slow must the multiplier be?
for cost in (2, 3, 4, 8, 32):
    assert (cycles_if(paired, cost) < cycles_if(cached, cost)) == (cost >= 4)

# Looking ahead
for model in models:
    assert model.result == X * Y % P
    assert model.multiplications == model.digits**2 + 7 * model.digits - 3
assert (ratios["FPGA predicted"] - ratios["FPGA published"]).abs().max() < 0.03
assert round(1 / (1 - ratios["AVR predicted"][256])) == 7
assert ratios["AVR measured"].min() > 1.5
assert ahead.result == operands[0] * operands[1] % modulus
assert ahead.instructions["mul"] < montgomery.instructions["mul"]
assert 2 * montgomery.instructions["mul"] < ahead.cycles - montgomery.cycles
