# ruff: noqa: F821

# Move the point to the middle
assert merged.result * V % p == X * Y % p
assert 6 + 6 * 999899 == 10 * (600000 - 60)
assert 80 * 101 + 779853 + 376000 - 37 - (600000 - 60) == merged_sum(123456, 654321, t=10) == 563956

# The sum that is used twice
assert merged_sum(123456, 654321, t=10) * 1000 % 999899 == 123456 * 654321 % 999899
assert merged_sum(X, Y, t=2**32) * V % p == X * Y % p
assert sorted(carries) == [-1, 0, 1, 2, 3]

# From the formula to the kernel
assert divmod(123 * 654 + 456 * 321 // 1000, 1000) == (80, 588)
by_phase = avrkit.cycle_breakdown(merged, by="phase").data.groupby("phase").cycles.sum()
assert {"differences", "sum T", "merge", "fold"} < set(by_phase.index)
assert by_phase[["M", "L", "H"]].sum() > merged.cycles / 2
assert all(line.split()[0] in ("add", "adc") for line in lines)

# What does it save?
assert separate.instructions["mul"] == merged.instructions["mul"]
assert 0.85 < (separate.cycles - merged.cycles) / (separate.cycles - plain.cycles) < 1
transport = 2 * (separate.loads() + separate.stores() - merged.loads() - merged.stores())
assert transport > (separate.cycles - merged.cycles) / 2
assert merged.cycles < 1.02 * plain.cycles
assert (table.cycles < table.published).all()
