# ruff: noqa: F821

# One row at a time
assert int.from_bytes(z, "little") == (200 + 2 * 256) * (100 + 3 * 256)

# What the compiler makes of it
assert compiled.result == a * b
assert compiled.instructions["mul"] == 400
assert compiled.cycles > 16 * 400

# The same method in assembly
assert rows.result == a * b
assert round(rows.cycles / 400) == 4 * 2 + 4 * 1
assert (table.body < table.published).all()

# What assembly cannot mend
assert round(rows.cycles / (2 * 400)) == 6
assert 0.48 < 2 * (rows.loads() + rows.stores()) / rows.cycles < 0.52
assert rows.loads() + rows.stores() > 1000
