"""What goes wrong with the computer is a SetupError, for a BuildError costs a student marks."""

import errno
import os
from dataclasses import replace

import pytest

from avrkit.errors import BuildError, SetupError
from avrkit.host import health, toolchain
from avrkit.sources import limits
from avrkit.targets.avr.toolchain.build import build
from avrkit.targets.own.user_kernel import build_text

FULL = os.strerror(errno.ENOSPC)


@pytest.fixture
def break_gcc(tmp_path, monkeypatch):
    """Puts a shell command before each run of avr-gcc that has a given argument."""
    real = toolchain.avr_gcc()
    monkeypatch.setenv("AVRKIT_CACHE", str(tmp_path / "cache"))

    def install(argument, command):
        script = tmp_path / "avr-gcc"
        script.write_text(
            f'#!/bin/sh\ncase " $* " in *" {argument} "*) {command};; esac\n'
            f'exec "{real.path}" "$@"\n'
        )
        script.chmod(0o755)
        monkeypatch.setattr(toolchain, "avr_gcc", lambda: toolchain.AvrGcc(script, real.env))

    return install


@pytest.mark.parametrize(
    ("argument", "command", "words"),
    [
        ("-E", f"echo 'k.S:1:1: fatal error: when writing: {FULL}' >&2; exit 1", "has room"),
        ("+0.o", "exit 1", "disk space"),
        ("+0.o", "kill -9 $$", "memory"),
        ("-o", "echo 'error trying to exec cc1' >&2; exit 1", "even an empty program"),
        ("-o", "kill -SEGV $$", "even an empty program"),
        ("-E", "exit 127", "Cannot start"),
    ],
)
def test_a_tool_that_fails_on_right_code(break_gcc, argument, command, words):
    break_gcc(argument, command)
    with pytest.raises(SetupError, match=words):
        build_text("ret", "k.S")


def test_a_tool_that_waits(break_gcc, monkeypatch):
    break_gcc("-E", "sleep 60")
    monkeypatch.setattr(limits, "TOOLS", replace(limits.TOOLS, clock_seconds=0.1))
    with pytest.raises(SetupError, match="less busy"):
        build_text("ret", "k.S")


def test_our_own_kernels_are_not_blamed_either(break_gcc):
    break_gcc("-o", "exit 1")
    with pytest.raises(SetupError, match="even an empty program"):
        build({"k.S": "ret\n"})


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_that_cut_the_log_short(break_gcc, monkeypatch):
    break_gcc("-E", "echo 'k.S:1:1: error: wri' >&2; exit 1")
    monkeypatch.setattr(health, "tempfile", type("Full", (), {"TemporaryFile": full_file}))
    with pytest.raises(SetupError, match=f"{FULL}.*Free some space"):
        build_text("ret", "k.S")


def full_file(dir):
    return open("/dev/full", "wb")


def test_a_source_cannot_pass_for_a_full_disk():
    with pytest.raises(BuildError, match=FULL):
        build_text(f'.error "{FULL}"', "k.S")
