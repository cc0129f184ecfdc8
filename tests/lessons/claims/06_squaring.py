# ruff: noqa: F821

# Every product turns up twice
assert square([3, 2, 1], base=10) == 15129
assert square([0xEF, 0xBE, 0xAD, 0xDE]) == 0xDEADBEEF**2
assert run.result == 12345**2
assert run.instructions["mul"] == 6 + 4

# The race
rows, catcher, lazy, sliding = runs
assert all(run.result == a * a and run.instructions["mul"] == 210 for run in runs)
assert rows.cycles > general.cycles > catcher.cycles > max(lazy.cycles, sliding.cycles)
assert sliding.stores() > lazy.stores() == 40
assert table.published.idxmin() == "sqr_sliding_block"
assert table.body.idxmin() == "sqr_lazy_doubling"

# Why not half?
assert lazy.loads() == 20
assert (share > 0.5).all()
assert share[256] < share[32]
