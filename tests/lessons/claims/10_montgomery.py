# ruff: noqa: F821

# Clear the wrong end
assert reduce(57 * 47, 83, n=2, base=10) == 16

# But that is the wrong answer!
assert answer == 57 * 47 % 83

# On the chip
assert avrkit.from_montgomery(run.result, p) == 1234 * 5678
assert run.instructions["mul"] == 16 + 16 + 4

# Many ways through two rhombi
fips = avrkit.load("mont_fips", bits=32).run(*run.operands)
assert fips.result == run.result
cycles = [run.cycles for run in runs.values()]
assert len({run.result for run in runs.values()}) == 1
assert len({avrkit.load(name, 160).run(3**100, 5**68).result for name in BYTEWISE}) == 1
assert min(runs, key=lambda name: runs[name].stores()) == "mont_fips"
assert max(cycles) < 1.4 * min(cycles)
_, hfips, kcm = kernels
assert hfips.run(1234, 5678).cycles < 0.6 * min(cycles)
assert kcm.flash_bytes > 5 * hfips.flash_bytes
