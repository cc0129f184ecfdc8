# ruff: noqa: F821

# A prime that is mostly zeros
assert [q for q in range(10) if (7006652 + q * 7453) % 10 == 0] == [6]
assert reduce(1234 * 5678, u=7, n=4, base=10) == 5845
assert 5845 * 10**4 % 7001 == 1234 * 5678 % 7001
assert avrkit.from_montgomery(run.result, p) == 1234 * 5678
assert run.instructions["mul"] == 144 + 2 * 12

# What is it worth?
assert slow.result == fast.result
assert general.run(3**100, 5**68).result == opf.run(3**100, 5**68).result
assert fast.cycles < 0.55 * slow.cycles
assert fast.cycles < 1.17 * bare.cycles
assert table.cycles.is_monotonic_decreasing
assert opf.flash_bytes == avrkit.load("opf_mul", bits=2048).flash_bytes < 1024

# Incomplete arithmetic
assert max(needed) == subtractions_needed(255, 255) == 2

# Finding a prime
assert opf.modulus == 52542 * 2**144 + 1
assert witness(52543, 144) is None
assert witness(52542, 144)
assert 0.8 < len(primes) / expected < 1.2
