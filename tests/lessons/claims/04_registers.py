# ruff: noqa: F821

# What have we to spend?
assert columns.loads() == 20 * 40

# The hybrid method
assert hybrid(3**100, 5**68, n=20, d=1) == (3**100 * 5**68, columns.loads())
assert hybrid(3**100, 5**68, n=20, d=4)[0] == 3**100 * 5**68
assert (blocks.result, blocks.loads()) == hybrid(a, b, n=20, d=4) == (a * b, 200)
assert 0.5 < (columns.cycles - blocks.cycles) / 1200 < 0.7
assert caught.run(a, b).cycles < blocks.cycles - 300

# Operand caching
for n, e in [(20, 10), (9, 3)]:  # No column of a row needs more than the cache holds.
    places = [(min(i, n - 1 - j) // e, i + j) for i in range(n) for j in range(n)]
    assert max(map(places.count, places)) <= e
assert cached.result == a * b
assert cached.loads(of="a") + cached.loads(of="b") == factor_loads(n=20, e=10)
assert (cached.loads(of="z"), cached.stores(), cached.loads()) == (20, 40 + 20, 800 // 10)
assert consecutive.result == a * b
assert (consecutive.loads(of="b"), consecutive.loads()) == (20, cached.loads() - 10)

# What is a register worth?
cycles = dict(zip(sweep.e, sweep.cycles, strict=True))
assert cycles[1] - cycles[2] > cycles[2] - cycles[10]
assert consecutive.cycles < cached.cycles < caught.run(a, b).cycles < columns.cycles
assert 2 * (consecutive.loads() + consecutive.stores()) < consecutive.cycles / 8
survey = table[table.source.str.startswith("Seo")]
assert ((survey.body / survey.published - 1).abs() < 0.05).all()
