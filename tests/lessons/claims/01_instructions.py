# ruff: noqa: F821

# The carry
assert 0x01C8 + 0x0264 == 0x042C == 4 * 256 + 44

# The price list
assert [price[line] for line in others] == [2] * len(others)

# From a snippet to a kernel
assert run.result == 156 * 256 + 64
assert run.cycles == 9 * price["mul r16, r17"]
