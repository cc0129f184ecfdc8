# ruff: noqa: F821

# The carry that chance misses
assert 700 < wrong[1] < 860
assert wrong[4] == 0
assert failures == 0
assert figure.data.query("uniform > 0").distance.max() <= 3
assert figure.data.query("hard > 0").distance.max() >= 24

# Aim at the result
assert caught > 10
assert not report.passed

# A proof by machine
assert proof.status == "proved"
assert rsr_proof.status == "proved"
assert refutation.status == "refuted"
assert not broken.run(*refutation.operands).correct
assert undecided.status == "unknown"
