# ruff: noqa: F821

# Step 1: Python that writes assembly
assert adder.run(0x01C8, 0x0264).result == 0x042C

# Step 4: make it fast
slow, rival, fast, best = (each.run(1, 1) for each in (first, caching, second, ours))
assert slow.instructions["mul"] == fast.instructions["mul"] == 48
assert 290 < sum(fast.instructions.values()) < 320
assert slow.cycles > rival.cycles > fast.cycles
assert 0.2 < 1 - fast.cycles / slow.cycles < 0.3
assert abs(fast.cycles - best.cycles) < 0.04 * best.cycles
by_phase = avrkit.cycle_breakdown(first, by="phase").data.groupby("phase").cycles.sum()
assert by_phase.idxmax() == "combine"
assert 26_42_66_66 + 26_42_00 - 100 * (82 - 47) * (13 - 56) == 4782 * 5613
assert second.prove().status == "proved"
