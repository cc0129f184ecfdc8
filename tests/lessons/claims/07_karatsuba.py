# ruff: noqa: F821

# Four products for the price of three
assert all(karatsuba(x, y, 16, depth)[0] == x * y for depth in range(5))

# Where is the crossover?
cycles = sweep.pivot_table(index="bits", columns="kernel", values="cycles")
ratio = cycles.karatsuba / cycles.operand_caching
assert list(ratio < 1) == [bits >= 48 for bits in ratio.index]
assert 0.75 < ratio[192] < 0.8
assert cached.result == split.result == a * b
assert split.instructions["mul"] == cached.instructions["mul"] * 9 / 16

# How deep?
assert [run.instructions["mul"] for run in depths] == [192, 144, 108, 81]
assert sorted(depths, key=lambda run: run.cycles) == depths
assert depths[3].cycles > 2 * depths[0].cycles

# Long numbers
cycles = long.pivot_table(index="bits", columns="kernel", values="cycles")
growth = cycles.loc[2048] / cycles.loc[1024]
assert (round(growth.rps), round(growth.karatsuba_rps)) == (4, 3)
