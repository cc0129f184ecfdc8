"""A circuit's area and clock rate on an iCE40 HX8K, by yosys and nextpnr."""

import json
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from avrkit.host.circuit_tools import NEXTPNR, YOSYS, run_tool
from avrkit.targets.fpga.design import Design
from avrkit.targets.fpga.synthesis_table import Synthesis
from avrkit.targets.fpga.verilog import verilog

# nextpnr aims at this rate. No circuit reaches it, so each is made as fast as it can be.
_PLACING = "--hx8k --package ct256 --freq 200 --timing-allow-fail --json top.json --report top.out"


def synthesise(design: Design, seeds: Sequence[int] = (1, 2, 3)) -> Synthesis:
    """Synthesise the Verilog that `export` writes, then place and route it once for each seed."""
    with tempfile.TemporaryDirectory() as folder:
        work, rates = Path(folder), []
        (work / "top.v").write_text(verilog(design, "top"), encoding="utf-8")
        run_tool(YOSYS, ["-q", "-p", "read_verilog top.v; synth_ice40 -json top.json"], work)
        for seed in seeds:
            run_tool(NEXTPNR, ["-q", *_PLACING.split(), "--seed", str(seed)], work)
            report = json.loads((work / "top.out").read_text(encoding="utf-8"))
            (clock,) = report["fmax"].values()
            rates.append(round(clock["achieved"], 1))
        tools = ", ".join(
            f"{tool.program} {_version(run_tool(tool, ['-V'], work))}" for tool in (YOSYS, NEXTPNR)
        )
    cells, rams = (report["utilization"][f"ICESTORM_{kind}"]["used"] for kind in ("LC", "RAM"))
    return Synthesis(cells, rams, tuple(rates), tools)


def _version(printed: str) -> str:
    found = re.search(r"\d+\.\d+", printed)
    return found[0] if found else "of an unstated version"
