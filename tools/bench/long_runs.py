"""Times the profile, the leakage view and the constant-time check on the longest runs.

Each is measured in a process of its own, so that the peak memory is its own, imports included.
"""

import resource
import subprocess
import sys
from collections.abc import Callable
from time import perf_counter, process_time

import avrkit
from avrkit.analysis.secrets.leakage import leaks
from avrkit.api.curves import CompiledCurve
from avrkit.api.run import Run
from avrkit.machine.taint import follow_secrets

KERNELS = {
    "p192_scalar_mul": ("p192_scalar_mul", 192, {}),
    "opf_ladder, 256 bits, rolled": ("opf_ladder", 256, {"field": "rolled"}),
    "opf_double_and_add, 256 bits, rolled": ("opf_double_and_add", 256, {"field": "rolled"}),
    "p192_scalar_mul, mul=c_schoolbook": ("p192_scalar_mul", 192, {"mul": "c_schoolbook"}),
}
JOBS: dict[str, Callable[[Run], object]] = {
    "profile": lambda run: avrkit.profile(run).to_svg(),
    "leakage": lambda run: avrkit.leakage(run).to_svg(),
    "constant-time check": lambda run: leaks(follow_secrets(run.internals.call)),
}


def measure(kernel: str, job: str) -> None:
    name, bits, parameters = KERNELS[kernel]
    loaded = avrkit.load(name, bits, **parameters)
    assert isinstance(loaded, CompiledCurve)
    run = loaded.run(loaded.order - 1)
    wall, cpu = perf_counter(), process_time()
    JOBS[job](run)
    wall, cpu = perf_counter() - wall, process_time() - cpu
    unit = 1 if sys.platform == "darwin" else 1024
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
    print(
        f"{job} of {kernel}, {run.cycles:,} cycles: "
        f"{wall:.2f} s ({cpu:.2f} s of CPU), {megabytes:.0f} MB"
    )


if sys.argv[1:]:
    measure(*sys.argv[1:])
else:
    for kernel in KERNELS:
        for job in JOBS:
            subprocess.run([sys.executable, __file__, kernel, job], check=True)
