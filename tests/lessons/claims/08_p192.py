# ruff: noqa: F821

# Folding
assert folded % p == a * b % p

# Two folds at once
assert folding.result % p == a * b % p
assert sum_words(a * b) % p == a * b % p
assert sorted(carries) == [0, 1, 2]
assert max(carries, key=carries.get) == 1
assert not any(fold(S) >> 192 for S in sums)
assert once >= 2**192 > fold(once)
assert len(lines) == 24 + 2 + 9

# Reduced enough
assert avrkit.load("p192_mul").run(p + 5, 1).result == p + 5

# The price
assert 0.08 < modular.cycles / plain.cycles - 1 < 0.12
assert modular.instructions["mul"] == plain.instructions["mul"]


def additions(run):
    return sum(run.instructions.get(name, 0) for name in ("add", "adc", "sub", "sbc"))


assert additions(modular) - additions(plain) < (modular.cycles - plain.cycles) / 2
assert modular.stack_bytes >= plain.stack_bytes + 48
