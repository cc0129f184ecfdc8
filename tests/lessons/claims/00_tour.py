# ruff: noqa: F821

# Schoolbook, small enough to check by hand
assert run.result == 8 + 10 * 256 + 3 * 256**2

# What do columns save?
assert columns.result == rows.result
assert (rows.stores(to="z"), columns.stores(to="z")) == (4 * 5, 8)
assert schoolbook.result == comba.result == 1234 * 5678
assert 2 * comba.instructions["mul"] < comba.cycles / 4
assert comba.loads() == 2 * comba.instructions["mul"]

# Can we skip some of the products?
assert (tens, 100 * hundreds + 10 * tens + units) == (64, 47 * 82)
assert karatsuba.result == 1234 * 5678
assert karatsuba.instructions["mul"] == 24 * 24 * (3 / 4) ** 2
assert karatsuba.loads() < comba.loads() / 4

# What does reducing modulo a prime cost?
assert avrkit.from_rsr(rsr.result) == a * b % (2**192 - 2**64 - 1)
assert rsr.cycles < 1.05 * karatsuba.cycles

# And if the code must be small?
assert 706_266 + 4 * 7001 == 734_270
assert avrkit.from_montgomery(montgomery.result, p) == a * b % p
assert montgomery.instructions["mul"] == 24 * 24 + 2 * 24
assert montgomery.cycles > rsr.cycles
assert opf.flash_bytes < unrolled.flash_bytes / 5

# How do these compare with the papers?
assert table.query("kernel == 'p192_rsr_mul'").published.item() > rsr.cycles

# Watch one run
assert len({unrolled.run(x, y).cycles for x, y in tried}) == 1
