# ruff: noqa: F821

# Does the table add up?
assert (len(rows), len(odd)) == (14, 3)

# What was counted?
assert run.cycles - run.body == 18 * (2 + 2) + 3 + 1 + 4
assert run.body < same.published.item() < run.cycles


# Seo and Kim (2014)
def change(table, quantity="cycles"):
    """Ours over theirs, less one, in the rows where the method is the same."""
    same = table[(table.same == "method") & (table.quantity == quantity)]
    return same.measured / same.published - 1


assert change(survey).between(-0.15, 0).all()
assert (change(survey, "mul").abs() < 0.15).all()
assert all(len(redraw(figure).data) for figure in diagrams.values())
assert change(montgomery[montgomery.method.str.startswith("H")]).between(-0.05, 0).all()
assert (change(montgomery[montgomery.method.str.startswith("KCM")]) < -0.15).all()

# Liu, Großschädl and Wong (2014)
assert change(field[field.method == "multiplication"]).between(-0.03, 0).all()
assert (change(field[field.method != "multiplication"]) < -0.2).all()
assert change(curves).between(-0.25, -0.1).all()

# Liu, Seo, Großschädl and Kim (2015)
assert (claims.measured < claims.published).all()

# Park et al. (2021)
assert (change(park) < 0).all()
merged, separate = (
    park.query(f"kernel == '{name}'").iloc[0] for name in ("p192_rsr_mul", "p192_mul")
)
assert round(1 - merged.published / separate.published, 1) == 0.2
assert 1 - merged.measured / separate.measured < 0.1
tie = hutter[hutter.measured >= hutter.published].squeeze()
assert (tie.method, tie.bits, tie.measured) == ("Karatsuba, with branches", 80, tie.published)

# Other machines
counts = avrkit.reproduce("bluemel2005_complexity").query("method == 'pairwise'")
for n in (4, 8, 16):
    ours = avrkit.load("pairwise", bits=8 * n, d=1).run(1, 1).instructions["mul"]
    assert ours == counts[counts.quantity.str.contains(f" {n} ")].published.item()
