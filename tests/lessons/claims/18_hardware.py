# ruff: noqa: F821

# A multiplier is rows of adders
assert serial_product(13, 11, 1) == [13, 39, 39, 143]
assert serial_product(13, 11, 4) == [143]

# A cheap multiplier
assert all(run.correct for run in (example, montgomery, ahead))
assert (ahead.multiplications, montgomery.multiplications) == (167, 210)
assert round(montgomery.multiplications / montgomery.cycles, 1) == 0.8
assert 0.5 < ahead.multiplications / ahead.cycles < 0.55

# The crossover
assert (ahead.cycles - 167) - (montgomery.cycles - 210) == 96
for name, first in (("mont_fips", montgomery), ("look_ahead", ahead)):
    rows = built[built.kernel == name]
    assert set(rows.cycles - rows.clocks_per_product * rows["mul"]) == {
        first.cycles - first.multiplications
    }
clocks = race.pivot(index="clocks_per_product", columns="kernel", values="cycles")
assert list(clocks.look_ahead < clocks.mont_fips) == [False, False, True, True]
short = avrkit.look_ahead_model(1, 1, 2**64 - 1, 16)
assert short.multiplications > short.montgomery_multiplications

# Count the area too
costs = built.set_index(["kernel", "clocks_per_product"])
slow, serial, quick = (
    costs.loc[key] for key in (("look_ahead", 16), ("mont_fips", 16), ("mont_fips", 1))
)
assert round(1 / (1 - slow.cycles / serial.cycles)) == 6
assert round(1 - slow.microseconds / serial.microseconds, 2) == 0.06
assert slow.mhz < serial.mhz
assert 2.8 < slow.cells / serial.cells < 3
assert quick.cells < slow.cells
assert 5 * quick.microseconds < slow.microseconds

# Beside the slides
assert (ratios.measured / ratios.published).between(0.95, 1.05).all()
assert ratios.measured.is_monotonic_increasing
