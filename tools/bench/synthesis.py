"""Synthesises, places and routes both circuits, and rewrites data/synthesis.csv.

yosys and nextpnr are fetched if they are missing. Afterwards, run `./run refresh`.
"""

from itertools import product
from pathlib import Path

from avrkit.api.circuits.catalogue import circuits
from avrkit.targets.fpga.synthesis import synthesise
from avrkit.targets.fpga.synthesis_table import as_table

TABLE = Path(__file__).parents[2] / "data" / "synthesis.csv"
# Bits, and clocks for a product. The size sets only the width of counters and addresses.
SETTINGS = (160, 1), (160, 2), (160, 4), (160, 8), (160, 16), (256, 16)

results = {}
for (bits, clocks), circuit in product(SETTINGS, circuits().values()):
    design = circuit.configure(bits, clocks_per_product=clocks)
    found = results[design] = synthesise(design)
    print(f"{design.title}: {found.cells} cells, MHz by seed {found.mhz_by_seed}", flush=True)
TABLE.write_text(as_table(results), encoding="utf-8")
