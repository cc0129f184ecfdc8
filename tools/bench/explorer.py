"""How quick the explorer is in JupyterLab on Chromium."""

import json
import sys
import tempfile
from pathlib import Path
from statistics import median, quantiles
from time import perf_counter

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests"))

from browser.lab import Lab, open_lab

KERNELS = (("karatsuba", 192), ("mont_hfips", 192), ("rps", 1024), ("mont_hfips", 1024))
_PRESSES = 60
# From a key's event until the frame that shows its effect has been painted.
_TIME_PRESSES = """async (explorer, [key, shiftKey, count]) => {
    const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    const readout = explorer.querySelector(".ax-readout");
    const times = [];
    await painted();
    while (times.length < count) {
        const [start, before] = [performance.now(), readout.textContent];
        explorer.dispatchEvent(new KeyboardEvent("keydown", {key, shiftKey, bubbles: true}));
        await painted();
        times.push(performance.now() - start);
        if (readout.textContent === before) throw new Error("The explorer did not move.");
    }
    return times;
}"""


def measure_explorer() -> dict[str, dict[str, float]]:
    """For each kernel: the seconds from running its cell to seeing it, and a step's milliseconds.

    Steps start three quarters of the way through. Going back a product redraws the whole rhombus.
    """
    with tempfile.TemporaryDirectory() as folder, open_lab(Path(folder)) as lab:
        lab.create("bench.ipynb")
        lab.open("bench.ipynb")
        lab.explore("bits=32")  # Imports, and builds the shim.
        return {f"{name}, {bits} bits": _measure(lab, name, bits) for name, bits in KERNELS}


def _measure(lab: Lab, name: str, bits: int) -> dict[str, float]:
    start = perf_counter()
    explorer = lab.explore(f"{name!r}, bits={bits}")
    figures = {"open_s": perf_counter() - start}
    scrubber = explorer.get_by_label("Cycle", exact=True)
    scrubber.fill(str(int(scrubber.get_attribute("max")) * 3 // 4))
    for move, keys in {"step": ["ArrowRight", False], "back_product": ["ArrowLeft", True]}.items():
        times = explorer.evaluate(_TIME_PRESSES, [*keys, _PRESSES])
        figures |= {f"{move}_ms": median(times), f"{move}_95th_ms": quantiles(times, n=20)[-1]}
    return {name: round(value, 1) for name, value in figures.items()}


if __name__ == "__main__":
    print(json.dumps(measure_explorer(), indent=2))
