"""Limits and confinement, on files that each test makes."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from avrkit.errors import BuildError, InputError
from avrkit.host import programs
from avrkit.sources import limits
from avrkit.targets.own.user_kernel import build_file, build_text


@pytest.fixture
def folder(tmp_path):
    """A submission's folder, beside a file that builds and one that draws errors."""
    (tmp_path / "solution.inc").write_text("ldi r16, 42\n")
    (tmp_path / "notes.txt").write_text("hidden_words\n#error hidden_words\n")
    (tmp_path / "own").mkdir()
    for name in ("solution.inc", "notes.txt"):
        (tmp_path / "own" / f"link_{name}").symlink_to(tmp_path / name)
    return tmp_path / "own"


@pytest.mark.parametrize("target", ["solution.inc", "notes.txt"])
@pytest.mark.parametrize(
    "text",
    [
        '#include "{path}"\nret',
        '.include "../{name}"\nret',
        'ret\n.incbin "link_{name}"',
        '#define F "{path}"\n#include F\nret',
        '#define F "link_{name}"\n#include F\nret',
        "#include <../../../../../../../../../../../../../..{path}>\nret",
        '.macro m how\n.\\how "{path}"\n.endm\nret\nm include',
        'ret\n.irp how, bin\n.inc\\how "{path}"\n.endr',
        'void f(void) {{ asm(".incbin \\"{path}\\""); }}',
        'void f(void) {{\n#inc\\\nlude "{path}"\n}}',
        '#line 1 "{path}"\nvoid f(void) {{ wrong }}',
    ],
)
def test_a_submission_reads_nothing_outside_its_folder(folder, text, target):
    text = text.format(path=folder.parent / target, name=target)
    with pytest.raises(BuildError) as caught:
        build_text(text, "cell", folder=folder, confined=True)
    assert "hidden_words" not in str(caught.value)
    assert "r16" not in str(caught.value)


def test_the_same_include_works_unconfined_and_leaves_nothing_in_the_cache_to_use(folder):
    text = '#include "../solution.inc"\n'
    assert build_text(text, "k.S", folder=folder).program.flash == b"\x0a\xe2"
    messages = set()
    for _ in ("it exists", "it does not"):
        with pytest.raises(BuildError, match=r"k\.S:1: .*only files in its own folder") as caught:
            build_text(text, "k.S", folder=folder, confined=True)
        messages.add(str(caught.value))
        (folder.parent / "solution.inc").unlink(missing_ok=True)
    assert len(messages) == 1


def test_with_no_folder_only_the_toolchain_and_the_prelude_are_in_reach(folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    text = '#include <avr/io.h>\n#include "avrkit.inc"\n#if 0\n#include "../a.h"\n#endif\nret\n'
    assert build_text(text, "cell", confined=True).program.flash == b"\x08\x95"
    with pytest.raises(BuildError, match=r"no file solution\.inc"):
        build_text('#include "solution.inc"', "cell", confined=True)


def test_a_submission_that_is_a_link_to_the_outside_is_refused(folder):
    with pytest.raises(InputError, match="link to a file outside"):
        build_file(folder / "link_notes.txt", confined=True)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        pytest.param(";" * 2_000_001, "2,000,000 bytes", id="bytes"),
        pytest.param("\n" * 100_001, "100,000 lines", id="lines"),
        pytest.param("nop $ " * 1000, "4,000 characters", id="line"),
        (".rept 1000000000\nnop\n.endr", "512 MB of memory"),
        (".rept 9999\n.rept 9999\n.rept 9999\n.endr\n.endr\n.endr", "1 s of CPU time"),
        (".skip 2000000000", "16 MB of output"),
        (".macro m\nm\n.endm\nm", "cell:4: A macro calls itself"),
        ('#include "pipe"', "cell:1: .*not a regular file"),
        ('#include "self.inc"', "include each other"),
    ],
)
def test_what_is_too_big_or_endless_is_refused_in_a_thread(tmp_path, monkeypatch, text, words):
    monkeypatch.setattr(limits, "TOOLS", replace(limits.TOOLS, cpu_seconds=1))
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "self.inc").write_text('#include "self.inc"\n')
    with ThreadPoolExecutor() as pool, pytest.raises(BuildError, match=words):
        pool.submit(build_text, text, "cell", folder=tmp_path).result()


def test_reading_has_a_limit_too(monkeypatch):
    monkeypatch.setattr(limits, "READING_CPU_SECONDS", 0)
    with pytest.raises(BuildError, match="Reading it takes more"):
        build_text("nop\n" * 2000, "cell")


def test_a_tool_that_waits_is_ended_with_its_children(tmp_path):
    os.mkfifo(tmp_path / "held")
    reader = os.open(tmp_path / "held", os.O_RDONLY | os.O_NONBLOCK)
    allowed = programs.Limits(1, 0.3, 10**9, 10**6)
    done = programs.run_limited(["sh", "-c", "sleep 600 >held & wait"], tmp_path, {}, allowed)
    assert done.timed_out
    os.set_blocking(reader, True)
    assert os.read(reader, 1) == b""  # This returns once the child has let go of the pipe.
    os.close(reader)
