"""Times the first `./run` in a copy of this clone, with no tools fetched and empty caches.

The first command also compiles the shim and a kernel. The second shows what is left once set-up is
done, and the third adds the tools of the tests.
"""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

CHECKOUT = Path(__file__).resolve().parents[2]
COMMANDS = ("avrkit run opf_mul 3 5", "avrkit run opf_mul 3 5", "pytest --version")


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def megabytes(folder: Path) -> int:
    return sum(path.lstat().st_size for path in folder.rglob("*")) // 10**6


def path_without_avr_gcc(folder: Path) -> Path:
    """Links to the system's other programs, so that avr-gcc has to be fetched."""
    folder.mkdir()
    (folder / "python3").symlink_to(Path(sys.executable).resolve())
    for program in Path("/usr/bin").iterdir():
        if not program.name.startswith(("avr-", "python")):
            (folder / program.name).symlink_to(program)
    return folder


with tempfile.TemporaryDirectory() as temporary:
    home = Path(temporary)
    clone = home / "clone"
    shutil.copytree(CHECKOUT, clone, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    env = {name: value for name, value in os.environ.items() if name != "CONDA_PREFIX"}
    env["PATH"] = str(path_without_avr_gcc(home / "bin"))
    for name in ("AVRKIT_HOME", "AVRKIT_CACHE", "PIP_CACHE_DIR", "UV_CACHE_DIR"):
        env[name] = str(home / name)
    for command in COMMANDS:
        start, cpu_start = perf_counter(), cpu_seconds()
        subprocess.run(
            [clone / "run", *command.split()], env=env, check=True, stdout=subprocess.PIPE
        )
        print(
            f"./run {command}: {perf_counter() - start:.1f} s, {cpu_seconds() - cpu_start:.1f} s "
            f"of CPU; then {megabytes(clone / '.venv')} MB of Python packages and "
            f"{megabytes(home / 'AVRKIT_HOME')} MB of fetched tools",
            flush=True,
        )
