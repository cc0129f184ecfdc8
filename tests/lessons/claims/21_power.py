# ruff: noqa: F821

# Ones cost more than zeros
assert light.cycles == heavy.cycles

# One trace
for kernel, extra in ((branching, 7), (masked, 0)):
    fits, overflows = (kernel.run(*pair) for pair in sums.values())
    assert fits.correct
    assert overflows.correct
    assert overflows.cycles - fits.cycles == extra

# Many traces
assert best.index[0] == "0xb7"
assert best.iloc[0] > 1.2 * best.iloc[1]
assert 0.6 < best.iloc[0] < 0.8  # So the noise is about as large as the signal.
assert attack(0xB7).index[0] == "0xb7"

# Defences
assert after.iloc[0] < 1.2 * after.iloc[1]
assert "0xb7" not in after.index[:5]
