# ruff: noqa: F821

# Adding points
assert multiples[1] == (6, 3)
assert len(multiples) == 13
assert double_and_add(alice, from_bob) == double_and_add(bob, from_alice)

# On the chip
assert plain.run(scalar).result == double_and_add(scalar, plain.generator, plain.modulus)

# Putting off the divisions
assert double(*G, 1) == (-23 % 7, -11 % 7, 4) == (5, 3, 4)
assert affine(*eight_G) == multiples[8 - 1]

# A whole exchange
assert shared.result == p192.run(b, aG).result
cycles = figure.data.groupby("work").own.sum()
assert 0.85 < (cycles["multiplication"] + cycles["squaring"]) / shared.cycles < 0.95
assert 2.4 < alone["operand_scanning"] / alone["karatsuba"] < 2.6
assert 2 < seconds["operand_scanning"] / seconds["karatsuba"] < 2.4
assert min(seconds, key=seconds.get) == "p192_rsr_mul"

# The ladder
assert [ladder(k, G) for k in range(1, 14)] == multiples
assert short.cycles == long.cycles

# What does hiding cost?
assert multiples[3 - 1] == (2 * G[0], G[1])
assert runs[0].result == runs[2].result
assert runs[0].cycles > runs[1].cycles > runs[2].cycles
