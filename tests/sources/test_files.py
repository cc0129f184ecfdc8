"""Entries, includes, and prebuilt files."""

import random
import re

import pytest

import avrkit
from avrkit.errors import AvrkitError, BuildError, InputError
from avrkit.host import programs, toolchain
from avrkit.targets.avr.program import AvrProgram
from avrkit.targets.avr.toolchain.build import build
from avrkit.targets.own.user_kernel import build_file, build_text

TWO = ".global a, b\na: ret\nb: ret\n"


@pytest.mark.parametrize(
    ("text", "options", "entry", "pc"),
    [
        (".global b\na: ret\nb: ret", {"likely": ["a"]}, "b", 1),
        (TWO, {"entry": "b"}, "b", 1),
        (TWO, {"likely": ["mul", "B"]}, "b", 1),
        ("f: nop\nloop: brne loop\nret", {}, "f", 0),
        ("helper: ret\nf: rcall helper\nret", {}, "f", 1),
        ("nop\nloop: brne loop\nret\ntable: .byte 1, 2", {}, "kernel", 0),
        (".byte 1, 2\nret ; if (a) {", {}, "kernel", 1),
        ('#include "avrkit.inc"\nfunction f\nend_function f', {}, "f", 0),
        ("long f(long a) { return a * a; }\nint main(void) { return 0; }", {}, "f", 0),
    ],
)
def test_the_entry_is_found(text, options, entry, pc):
    built = build_text(text, "cell", **options)
    assert (built.entry, built.program.entry(built.entry)) == (entry, pc)
    alone = build(built.source.standalone)
    assert (alone.flash, alone.entry(entry)) == (built.program.flash, pc)


def test_an_unclear_entry_is_refused_with_the_candidates():
    with pytest.raises(BuildError, match="several functions: a, b"):
        build_text(TWO, "cell")
    with pytest.raises(InputError, match=r"no function 'c'.*a, b"):
        build_text(TWO, "cell", entry="c")


def test_includes_are_cleaned_and_a_change_to_one_is_noticed(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "Body.S").write_bytes(
        '\r\nldi r16, $7\r\n.include "k.inc"'.encode("utf-16")
    )
    (tmp_path / "data.bin").write_bytes(b"\1\2\3\4")
    (tmp_path / "k.S").write_text('f: .include "LIB\\body.s"\nret\nt: .incbin "data.bin", 1, 2\n')
    for value in (1, 2):
        (tmp_path / "lib" / "k.inc").write_text(f"ldi r17, {value}")
        built = build_file(tmp_path / "k.S", confined=True)
        assert built.program.flash == bytes([7, 0xE0, 0x10 + value, 0xE0, 8, 0x95, 2, 3])
    assert [*built.program.line_starts.values()] == ["Body.S:2", "k.inc:1", "k.S:2"]
    assert [*built.source.written] == ["k.S", "Body.S", "k.inc"]
    assert build(built.source.standalone).flash == built.program.flash


def test_a_macro_may_name_a_file_in_the_folder(tmp_path):
    (tmp_path / "n.h").write_text("#define N 5\n")
    text = '#define FILE "n.h"\n#include FILE\nchar f(void) { return N; }'
    assert "ldi r24, 5" in build_text(text, "k.c", folder=tmp_path).program.disassembly()


@pytest.fixture(scope="module")
def prebuilt(tmp_path_factory):
    folder, gcc = tmp_path_factory.mktemp("prebuilt"), toolchain.avr_gcc()
    (folder / "k.c").write_text("long f(long a) { return a * a; }\nint main(void) { return 0; }\n")
    for options in ("-c -o k.o", "-o k.elf", "-s -o stripped.elf", "-mmcu=atmega2560 -c -o big.o"):
        chip = [] if "mmcu" in options else ["-mmcu=atmega128"]
        command = [gcc.path, *chip, "-Os", "-gdwarf-2", "k.c", *options.split()]
        assert programs.run(command, folder, gcc.env).returncode == 0
    return folder


@pytest.mark.parametrize("name", ["k.o", "k.elf"])
def test_objects_and_programs_are_loaded(prebuilt, name):
    built = build_file(prebuilt / name)
    assert (built.entry, built.source.standalone) == ("f", {})
    assert built.program.line(built.program.entry("f")) == "k.c:1"


@pytest.mark.parametrize(
    ("name", "change", "words"),
    [
        ("stripped.elf", bytes, "do not strip"),
        ("big.o", bytes, "Give --chip atmega2560"),
        ("k.o", lambda data: data[:18] + b"\x3e" + data[19:], "another processor"),
        ("k.elf", lambda data: data[:300], "cut short"),
        ("k.o", lambda data: data[:300], "k.o: "),
        ("k.elf", lambda data: b"", "not an ELF file"),
        ("k.c", lambda data: b"%PDF-1.7\n" + data, "a PDF document"),
        ("k.c", lambda data: bytes(range(256)), "not text"),
    ],
)
def test_other_files_get_a_plain_error(prebuilt, tmp_path, name, change, words):
    (tmp_path / name).write_bytes(change((prebuilt / name).read_bytes()))
    with pytest.raises(BuildError, match=words):
        build_file(tmp_path / name)


def test_a_damaged_program_is_loaded_or_refused(prebuilt, tmp_path):
    whole, chance, refused = (prebuilt / "k.elf").read_bytes(), random.Random(1), 0
    for _ in range(30):
        data = bytearray(whole)
        for _ in range(30):
            data[chance.randrange(len(data))] = chance.randrange(256)
        (tmp_path / "k.elf").write_bytes(data)
        try:
            assert build_file(tmp_path / "k.elf").program.line(0)
        except AvrkitError:
            refused += 1
    assert 0 < refused < 30


@pytest.mark.parametrize(("name", "words"), [("lost.S", "no such file"), ("", "is a folder")])
def test_an_unreadable_path_is_an_input_error(tmp_path, name, words):
    with pytest.raises(InputError, match=words):
        build_file(tmp_path / name)


def test_a_dense_switch_needs_no_table_in_flash():
    cases = "".join(f"case {n}: *z += {n * n} ^ z[{n}]; break;" for n in range(20))
    program = build_text(f"void f(char *z, char n) {{ switch (n) {{ {cases} }} }}", "k.c").program
    assert not re.search("lpm|ijmp", program.disassembly())


def test_the_command_in_an_export_gives_the_code_that_was_checked(tmp_path):
    cases = " ".join(f"case {n}: z[{n % 2}] ^= {n * n}; break;" for n in range(12))
    kernel = avrkit.build(f"void f(char *z, char *a) {{ switch (*a) {{ {cases} }} }}", bits=8)
    source, _, example = kernel.export(tmp_path)
    flags = re.search(r"avr-gcc (.*?) \*", example.read_text())[1].split()
    gcc = toolchain.avr_gcc()

    def flash(flags):
        programs.run([gcc.path, *flags, "-nostartfiles", source], tmp_path, gcc.env)
        return AvrProgram((tmp_path / "a.out").read_bytes()).flash

    assert flash(flags) == kernel.internals.routine.program.flash
    assert flash([flag for flag in flags if flag != "-fno-jump-tables"]) != flash(flags)
