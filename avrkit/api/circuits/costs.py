"""What one run of a circuit costs. A table of them takes seconds to simulate, so each is cached."""

import json
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from avrkit.api.circuits.circuit import CompiledCircuit, sample_run
from avrkit.host.cache import SEAL_BYTES, cached, identity
from avrkit.targets.fpga.design import Design


class Costs(NamedTuple):
    clocks: int
    products: int


def sample_costs(design: Design) -> Costs:
    def measure(work: Path) -> Path:
        run = sample_run(CompiledCircuit(design))
        (work / "costs").write_text(json.dumps([run.cycles, run.multiplications]), "utf-8")
        return work / "costs"

    folders = Path(__file__).parents[2] / "targets", Path(str(files("avrkit.kernels")))
    sources = sorted(path for folder in folders for path in (folder / "fpga").rglob("*.py"))
    what = design.circuit.component, design.title, design.modulus
    entry = cached((what, list(map(identity, sources))), ".costs", measure)
    return Costs(*json.loads(entry.read_bytes()[:-SEAL_BYTES]))
