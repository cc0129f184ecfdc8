"""Kernels in several files, with -D and -I."""

import subprocess

import pytest

import avrkit
from avrkit.cli.main import main
from avrkit.course.magic import run_cell
from avrkit.errors import BuildError, InputError
from avrkit.host import toolchain
from avrkit.sources.files import given_file
from avrkit.sources.flags import read_flags
from avrkit.targets.avr.toolchain.build import build
from avrkit.targets.avr.toolchain.macro_lines import macro_lines
from avrkit.targets.own.user_kernel import build_files

STORE = "movw r30, r24\nst Z+, r0\nst Z, r1\nclr r1\nret\n"
FETCH = ".macro fetch reg, from\nmovw r30, \\from\nld \\reg, Z\n.endm\n"
TOP = f'#include "fetch.inc"\n.global top\ntop:\nfetch r18, r22\nrcall core\n{STORE}'
CORE = '#include "fetch.inc"\n.global core\ncore:\nfetch r19, r20\nmul r18, r19\nret\n'
ATMEL_TOP = f".def a = r18\ntop: movw r30, r22\nld a, Z\nrcall CORE\n{STORE}"
ATMEL_CORE = ".def b = r19\ncore: movw r30, r20\nld b, Z\nmul r18, b\nret\n"
IN_C = """#include "top.h"
void top(unsigned *z, unsigned char *a, unsigned char *b) { *z = TIMES(*a, *b); }
"""
FILES = {
    "top.S": TOP,
    "core.S": CORE,
    "fetch.inc": FETCH,
    "top.asm": ATMEL_TOP,
    "core.asm": ATMEL_CORE,
    "joined.asm": ATMEL_TOP + '.include "core.asm"\n',
    "top.c": IN_C,
    "include/top.h": "unsigned TIMES(unsigned char, unsigned char);\n",
    "times.s": ".global times\ntimes: mul r24, r22\nmovw r24, r0\nclr r1\nret\n",
    "a/k.S": TOP,
    "a/fetch.inc": FETCH,
    "b/k.S": CORE.replace("fetch r", "get r"),
    "b/fetch.inc": FETCH.replace("fetch", "get"),
    "local.S": CORE.replace(".global core", ""),
    "static.c": "static void core(void) {}\nvoid (*p)(void) = core;\n",
    "maybe.S": f"#if WIDTH == 8\n{CORE}#endif\n",
    "table.asm": ".def b = r19\ncore: .db 1, 2\n",
    "reader.asm": "top: ldi r30, low(core)\nret\n",
}
C_FLAGS = {"define": "TIMES=times", "include": "include"}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def gcc(*words):
    tool = toolchain.avr_gcc()
    subprocess.run([tool.path, "-mmcu=atmega128", "-Os", *words], env=tool.env, check=True)


@pytest.mark.parametrize(
    ("files", "flags"),
    [
        ("top.S core.S", {}),
        ("core.S fetch.inc top.S ./top.S", {}),
        ("core.asm top.asm", {}),
        ("top.S core.asm", {}),
        ("core.asm joined.asm", {}),
        ("a/k.S b/k.S", {}),
        ("times.s top.c include/top.h", C_FLAGS),
    ],
)
def test_files_are_linked_and_their_export_builds_alone(project, files, flags):
    kernel = avrkit.build(files.split(), "mul", 8, **flags)
    assert (kernel.name, kernel.run(200, 100).result) == ("top", 20_000)
    assert not kernel.internals.warnings
    kernel.export("out")
    gcc(*(project / "out").glob("*.[Sc]"), "-o", "out.elf")
    assert avrkit.build("out.elf", "mul", 8, entry="top").run(7, 9).result == 63


def test_an_object_file_may_hold_the_entry_or_what_it_calls():
    gcc("-c", "top.S", "core.S")
    for files in (["top.o", "core.S"], ["core.o", "top.S"], ["core.o", "top.o"]):
        assert avrkit.build(files, "mul", 8).run(7, 9).result == 63
    with pytest.raises(BuildError, match=r"core\.o: `core` is defined twice: also at core\.S:4"):
        avrkit.build(["top.S", "core.S", "core.o"], "mul", 8)
    gcc("-nostartfiles", "core.o", "-o", "core.elf")
    with pytest.raises(InputError, match=r"core\.elf is a linked program"):
        avrkit.build(["top.S", "core.elf"], "mul", 8)


def test_files_of_one_name_keep_their_folders(project):
    inner = avrkit.build(["a/k.S", "b/k.S"], "mul", 8).internals
    program = inner.routine.program
    assert program.cite(program.entry("core") + 2) == "`mul r18, r19` at b/k.S:5"
    assert macro_lines(program, inner.source)[program.entry("core")] == "b/fetch.inc:2"
    (project / "b/fetch.inc").write_text(FILES["b/fetch.inc"].replace("ld ", "lb "))
    with pytest.raises(BuildError, match=r"(?s)^b/k\.S:4: .*at b/fetch\.inc:3"):
        avrkit.build(["a/k.S", "b/k.S"], "mul", 8)


def test_the_assembly_is_the_whole_kernel():
    kernel = avrkit.build(["top.S", "maybe.S"], "mul", 8, define={"WIDTH": 8})
    assert "fetch r19, r20" in kernel.assembly
    again = build({"k.S": kernel.assembly})
    assert again.flash == kernel.internals.routine.program.flash


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ("top.S", r"top\.S:5: `core` is not defined.*give the file that defines it too"),
        ("top.S local.S", r"top\.S:5: `core` is in local\.S, but is not global"),
        ("top.S static.c", r"`core` is static in static\.c"),
        ("top.S core.S b/k.S", r"^k\.S:4: `core` is defined twice: also at core\.S:4"),
        ("include/top.h", r"^top\.h is a header\. Give the source"),
        ("maybe.S", r"no instructions.*try -D WIDTH"),
        ("top.S maybe.S", r"`core` is not defined.*try -D WIDTH"),
        ("top.c times.s", r"top\.c:1: There is no file top\.h.* with -I"),
        ("top.S core.S times.s", r"several functions: top, times\."),
        ("reader.asm table.asm", r"reader\.asm:1: .*Join the two files with \.include"),
    ],
)
def test_advice(files, words):
    with pytest.raises(BuildError, match=words):
        avrkit.build(files.split(), "mul", 8)


def test_what_had_no_effect_gets_a_warning():
    kernel = avrkit.build(["times.s", "include/top.h"], "mul", 8, include="nowhere")
    folder, header = kernel.internals.warnings
    assert folder == "-I nowhere: There is no such folder."
    assert header.startswith("top.h: Nothing includes this header")


def loaded(text, **flags):
    """The constant of the first instruction, which is an `ldi`."""
    program = avrkit.build(f"{text}\nret", "mul", 8, **flags).internals.routine.program
    return program.instruction(0).fields["k"]


@pytest.mark.parametrize(
    ("text", "define", "value"),
    [
        ("ldi r16, N", "N", 1),
        ("ldi r16, N", ["N=2", "N=3"], 3),
        ("ldi r16, N 4", "N=", 4),
        ("ldi r16, F(2)", "F(x)=x + 3", 5),
        ("# if N == 0\nldi r16, 6\n# endif", {"N": False}, 6),
        (".def a = r16\n.ifndef n\n.equ n = 1\n.endif\nldi a, n + N", "N=4", 8),
        (".def a = r16\n.ifdef N\n.if defined(N) && N == 0\nldi a, 9\n.endif\n.endif", "N=0", 9),
        (".def a = r16\n#ifdef N\nldi a, N\n#endif", "N=$0A", 10),
    ],
)
def test_definitions(text, define, value):
    assert loaded(text, define=define) == value


def test_gnus_ifdef_does_not_see_a_definition():
    with pytest.raises(BuildError, match="Test it with #ifdef"):
        loaded(".ifdef N\n.endif", define="N")


def test_folders_are_searched_in_order_and_the_cache_sees_what_is_in_them(project):
    for value, folder in enumerate("ab"):
        (project / folder / "n.h").write_text(f"#define N {value}\n")
    assert loaded("#include <n.h>\nldi r16, N", include=["a", "b"]) == 0
    assert loaded("#include H\nldi r16, N", define='H="n.h"', include=["b", "a"]) == 1
    (project / "a/n.h").write_text("#define N 2\n")
    assert loaded("#include <n.h>\nldi r16, N", include=["a", "b"]) == 2


@pytest.mark.parametrize(
    "define",
    ["", "-o x", "A B", "1A", "A=1\nnop", "A=\\", "A=/*", {"A": 1.5}, [3], "A=" + "1" * 5000],
)
def test_a_definition_is_one_line_with_a_name(define):
    with pytest.raises(InputError, match=r"-D|define"):
        read_flags(define)


def test_a_value_is_never_an_option(project):
    assert loaded("ldi r16, 1", define=f"A=1 -o {project / 'made'} -include missing.h") == 1
    assert not (project / "made").exists()


def test_flags_open_no_way_out_of_a_submission(project):
    (project / "a/in.S").write_text('#include H\n#include "top.h"\nret\n')
    for flags in (read_flags('H="../core.S"'), read_flags('H="fetch.inc"', project / "include")):
        with pytest.raises(BuildError, match="only files in its own folder"):
            build_files([given_file(project / "a/in.S")], flags=flags, confined=True)


def test_the_command_and_the_magic(capsys):
    words = ["top.c", "-DTIMES=times", "--as", "mul", "times.s", "--bits", "8", "-I", "include"]
    assert main(["prove", *words]) == 0
    assert main(["check", *words[:4], *words[5:]]) == 1
    assert "`times` is not defined" in capsys.readouterr().out
    namespace = {}
    run_cell("k times.s --as mul --bits 8 -D TIMES=times -Iinclude --no-check", IN_C, namespace)
    assert namespace["k"].run(7, 9).result == 63


WIDE = "unsigned long f(unsigned a, unsigned b) { return (unsigned long) a * b; }"


def test_c_by_value_is_proved():
    assert avrkit.build(WIDE, "mul", 16, by_value=True).prove().status == "proved"


def test_libgccs_routine_is_found_or_linked(project):
    (project / "f.c").write_text(WIDE)
    gcc("-nostartfiles", "f.c", "-o", "f.elf")
    for source in ("f.c", "f.elf", "; __umulhisi3", []):
        kernel = avrkit.build(source, "mul", 16, entry="__umulhisi3", by_value=True)
        assert kernel.run(65535, 3).result == 3 * 65535
    with pytest.raises(InputError, match="or in libgcc"):
        avrkit.build([], "mul", 16, entry="__umulhisi4", by_value=True)
