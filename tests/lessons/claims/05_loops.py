# ruff: noqa: F821

# The other bill
for n in (8, 16, 32, 64):
    assert avrkit.load("product_scanning", 8 * n).flash_bytes > 12 * n**2
assert 5 < 12 * (2048 // 8) ** 2 / 2**17 <= 6

# A loop
cycles = {k: kernel.run(a, b).cycles for k, kernel in adders.items()}
assert all(kernel.run(3**121, 5**82).result == plus(3**121, 5**82) for kernel in adders.values())
assert cycles[1] - cycles[4] == 3 * 24 * 3 / 4

# Rolling up a multiplication
# No carry out of P is lost, even in the worst case.
assert (256 * 255 * 255 + 255 + 2 * 255 * 255) // 256 < 256**2
assert add_group([0, 0, 0, 0], [200, 2], [100, 3]) == [32, 110, 9, 0, 0]
assert 256 * 255**2 + 2 * 255**2 + 255 == 256**3 - 511
assert rolled.result == unrolled.result == a * b
assert 1 < rolled.cycles / unrolled.cycles < 1.08
assert hybrid.flash_bytes > 5 * rps.flash_bytes

# Two costs at once
cost = at_192.set_index("kernel")[["cycles", "flash"]]
assert (cost.loc["rps"] < cost.loc["product_scanning"]).all()
assert by_size.flash.nunique() == 1
assert by_size.flash.max() < 1024
