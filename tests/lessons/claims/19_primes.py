# ruff: noqa: F821

# Two ends to work from
assert (from_the_top, from_the_bottom) == (1554, 5196)
assert from_the_top % 997 == product % 997
assert from_the_bottom * 100 % 599 == product % 599

# Five primes
assert all(gmpy2.is_prime(each) for each in (*primes.values(), 5 * 2**248 - 1))
ratios = {shape: plan.cycles / plain.cycles for shape, plan in plans.items()}
assert list(ratios) == sorted(ratios, key=ratios.get)
assert 1.05 < ratios["Mersenne"] < ratios["sparse"] < 1.16
assert ratios["no shape"] > 2
assert shapeless.run(3, 5).instructions["mul"] >= plain.instructions["mul"] + 16 * 16

# Reading a plan
from_top = avrkit.field_plan(primes["sparse"], shift=0).cycles
assert from_top - plain.cycles > 1.5 * (plans["sparse"].cycles - plain.cycles)

# The price of a shift
assert mul.shift == add.shift > 0
assert add.from_stored(stored) == 48

# Searching
one_byte = {cycles for c, cycles in by_offset.items() if c < 256}
assert len(one_byte) == 1
assert min(cycles for c, cycles in by_offset.items() if c > 256) > max(one_byte)

# Try it
assert "Karatsuba" not in show_plan("2^130 - 5").product

# A real exchange
assert "one pass" in avrkit.field_plan(2**255 - 19).reason
assert alice_secret == bob_secret != bytes(32)
