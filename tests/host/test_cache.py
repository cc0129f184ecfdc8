import subprocess
import sys

import pytest

from avrkit import SetupError
from avrkit.host import toolchain
from avrkit.host.cache import cached
from avrkit.host.native import load_native


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("AVRKIT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_an_entry_is_built_once_and_again_if_damaged(cache):
    builds = []

    def make(work):
        builds.append(work)
        (work / "out").write_bytes(b"built")
        return work / "out"

    entry = cached("one", ".elf", make)
    assert (cached("one", ".elf", make), len(builds)) == (entry, 1)
    assert (cached("two", ".elf", make) != entry, len(builds)) == (True, 2)
    for damage in (b"", entry.read_bytes()[:-1], b"B" + entry.read_bytes()[1:]):
        entry.write_bytes(damage)
        assert cached("one", ".elf", make).read_bytes().startswith(b"built")
    assert (len(builds), len(list(cache.iterdir()))) == (5, 2)


def test_processes_share_an_empty_cache(cache):
    command = [sys.executable, "-m", "avrkit", "run", "karatsuba", "3", "5"]
    racers = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(4)]
    assert len({racer.communicate()[0] for racer in racers}) == 1
    assert [racer.returncode for racer in racers] == [0] * 4
    # The kernel, its search for registers, the simulator's shim and the search's own library.
    assert sorted(path.suffix for path in cache.iterdir()) == [".built", ".registers", ".so", ".so"]


def test_an_unusable_cache_is_explained(cache):
    cache.write_text("a file is in the way")
    with pytest.raises(SetupError, match="AVRKIT_CACHE"):
        cached("one", ".elf", None)


def test_a_wrong_simavr_prefix_is_explained(tmp_path, monkeypatch):
    monkeypatch.setenv("AVRKIT_SIMAVR", str(tmp_path))
    with pytest.raises(SetupError, match="AVRKIT_SIMAVR"):
        toolchain.simavr()


def test_c_that_does_not_use_simavr_loads_without_it(tmp_path, monkeypatch):
    monkeypatch.setattr(toolchain, "find_simavr", lambda: None)
    (tmp_path / "plain.c").write_text("int answer(void) { return N; }")
    assert load_native(tmp_path / "plain.c", N=42).answer() == 42
