# ruff: noqa: F821

# One column at a time
assert by_columns([200, 2], [100, 3]) == [32, 110, 9, 0]

# How big is the accumulator?
assert int.from_bytes(z, "little") == (2**32 - 1) ** 2

# What did it save?
assert rows.result == columns.result == a * b
assert (rows.stores(), rows.loads()) == (420, 800)
assert (columns.stores(), columns.loads(), columns.loads(of="z")) == (40, 800, 0)
assert round(columns.cycles / 400) == 2 * 2 + 5
assert 0.20 < 1 - columns.cycles / rows.cycles < 0.25
assert table.published.is_monotonic_decreasing

# Is there a better order still?
assert runs["snake"].cycles < runs["columns"].cycles < runs["rows"].cycles < runs["shuffled"].cycles

# Exercise 2: a lost carry
assert hasty.run(12345, 6789).correct
