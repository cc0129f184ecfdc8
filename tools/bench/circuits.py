"""Times the first run of each circuit at 160 bits, with the import of the simulator."""

from time import perf_counter

import avrkit

for name in avrkit.sizes(chip="ice40"):
    for clocks in (1, 16):
        start = perf_counter()
        run = avrkit.load(name, 160, chip="ice40", clocks_per_product=clocks).run(3**100, 5**68)
        print(f"{name}, {run.cycles} clocks at {clocks} a product: {perf_counter() - start:.2f} s")
