# ruff: noqa: F821

# How much is there to gain?
assert tiny.run(0x0102, 0x0304).result == 0x0102 * 0x0304
assert tiny.plan.cycles.sum() == tiny.run(1, 1).cycles == 51

# An order of your own
assert before.cycles - after.cycles == 2 * (before.loads() - after.loads()) == 24
assert after.cycles < avrkit.load("product_scanning", bits=64).run(1, 1).cycles

# Before you claim a result
assert proof.status == "proved"
assert avrkit.load("karatsuba").run(1, 1).cycles < 5 * 576
assert avrkit.load("p192_scalar_mul", mul=mine).run(3**90).correct
assert avrkit.load("p192_scalar_mul", mul="operand_caching").run(3**90).correct
