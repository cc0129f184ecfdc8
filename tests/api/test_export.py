import re

import pytest
from exports import binutil, gcc, status_of_main, tool
from support import CHECKOUT, SMALL_MUL, case, load

import avrkit
from avrkit.api.load import catalogue
from avrkit.host import toolchain
from avrkit.targets.avr.toolchain.build import build

_KINDS = {(k.contract, k.is_c): name for name, k in catalogue().items() if not k.is_curve}
QUICK = {*_KINDS.values(), "opf_ladder", "p192_public_key"}
MIT = ["SPDX-License-Identifier: MIT"]
SKETCH = """
#include "karatsuba.h"
#include "mont_sos.h"
uint8_t setup(void) { uint8_t z[16], a[8] = {6}, b[8] = {7}; karatsuba(z, a, b); return z[0]; }
"""


def licences(paths):
    return {path.name: re.findall(r"GPL|SPDX-License.*: \w+", path.read_text()) for path in paths}


@pytest.mark.parametrize("name", [case(x, is_quick=x in QUICK) for x in catalogue()])
def test_an_export_builds_alone_with_no_data_or_bss_and_c_can_call_it(name, tmp_path):
    kernel = load(name)
    paths = kernel.export(tmp_path / "new folder")
    assert (paths[0].stem, paths[-2].name, paths[-1].name) == (
        name,
        f"{name}.h",
        f"{name}_example.c",
    )
    assert status_of_main(tmp_path / "new folder") == 0
    assert binutil(tmp_path / "new folder", "size", "a.out").split()[7:9] == ["0", "0"]
    assert licences(paths) == {path.name: MIT for path in paths}
    assert (
        build({path.name: path.read_text() for path in paths[:-2]}).flash
        == kernel.internals.routine.program.flash
    )


def test_the_example_notices_a_broken_kernel(tmp_path):
    source = load("product_scanning", 64).export(tmp_path)[0]
    source.write_text(source.read_text().replace("adc ", "add "))
    assert status_of_main(tmp_path) == 1


def test_two_exports_and_a_main_of_ones_own_build_together(tmp_path):
    for name in ("karatsuba", "opf_mul"):
        load(name).export(tmp_path)
    (tmp_path / "mine.c").write_text("int main(void) { return 7; }\n")
    assert status_of_main(tmp_path) == 7


def test_an_export_writes_nothing_if_a_file_was_edited(tmp_path):
    kernel = load("karatsuba", 96)
    source, header, _ = kernel.export(tmp_path)
    kernel.export(tmp_path)
    header.write_text("mine")
    source.unlink()
    with pytest.raises(avrkit.InputError, match=r"karatsuba\.h exists"):
        kernel.export(tmp_path)
    assert (header.read_text(), source.exists()) == ("mine", False)
    kernel.export(tmp_path, overwrite=True)
    assert "void karatsuba(uint8_t *z" in header.read_text()


@pytest.mark.parametrize("others", [(), pytest.param(avrkit.sizes(), marks=pytest.mark.exhaustive)])
def test_exports_beside_an_arduino_sketch_leave_its_main_alone(tmp_path, others):
    """As in the IDE: ARDUINO is defined, every source is compiled, and main is in an archive."""
    (tmp_path / "main.c").write_text("char setup(void); int main(void) { return setup(); }")
    gcc(tmp_path, "-c", "main.c")
    tool(tmp_path, toolchain.avr_gcc().ask("-print-prog-name=ar"), "rcs", "core.a", "main.o")
    sketch = tmp_path / "sketch"
    for name in {*others, "mont_sos"} - {"karatsuba"}:
        load(name).export(sketch / name)
    load("karatsuba", 64).export(sketch)
    for path in sorted(sketch.glob("*/*")):
        path.rename(sketch / path.name)
    (sketch / "sketch.c").write_text(SKETCH)
    unused = ("-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections")
    assert status_of_main(sketch, "-DARDUINO=10819", *unused, tmp_path / "core.a") == 42


def test_a_kernel_of_ones_own_gets_no_licence_line(tmp_path):
    def generated(asm, n):
        asm.emit("nop")

    (tmp_path / "mine.S").write_text(f'#include "avrkit.inc"\n{SMALL_MUL}')
    kernels = [
        avrkit.build(each, "mul", 16) for each in (SMALL_MUL, tmp_path / "mine.S", generated)
    ]
    kernels.append(avrkit.schedule([(0, 0), (0, 1), (1, 0), (1, 1)], 16))
    for number, kernel in enumerate(kernels):
        paths = kernel.export(tmp_path / str(number))
        assert licences(paths) == {path.name: [] for path in paths}


def test_nor_does_it_under_one_of_our_curves(tmp_path):
    mine = avrkit.build(load("p192_rsr_mul").assembly, "rsr_mul")
    found = licences(avrkit.load("p192_window", mul=mine).export(tmp_path))
    assert found.pop("p192_window_mul.S") == []
    assert found == dict.fromkeys(found, MIT)


def test_the_grant_covers_what_an_export_takes_from_outside_kernels():
    grant = (CHECKOUT / "kernels/LICENSE").read_text()
    assert all(
        words in grant for words in ("MIT License", "avrkit/targets/avr/avrkit.inc", "the builder")
    )


def header_of(kernel, folder):
    return " ".join(kernel.export(folder)[-2].read_text().split())


def test_a_header_states_what_a_run_on_its_chip_measures(tmp_path):
    kernel = avrkit.load("karatsuba_rps", 512, chip="atmega2560")
    run, header = kernel.run(3, 5), header_of(kernel, tmp_path)
    facts = f"Cycles {run.cycles},", f"Flash {kernel.flash_bytes} ", f"Stack {run.stack_bytes} "
    assert all(fact in header for fact in (*facts, "RAM 0 bytes", "ATmega2560", "3-byte return"))
    assert "deepest seen" not in header


def test_a_header_counts_static_data_and_owns_up_to_variable_time(tmp_path):
    text = "char t[9];\nvoid f(char *z, char *a) { for (char i = *a & 7; i--;) *z = t[+i]++; }"
    header = header_of(avrkit.build(text, "mul", 8), tmp_path)
    assert all(fact in header for fact in ("RAM 9 bytes", "NOT constant-time", "deepest seen"))


USER_OF_THE_GENERATOR = """
#include "opf_ladder.h"
int main() { uint8_t x[20]; opf_ladder_generator(x); return x[0] ^ x[19]; }
"""


def test_cpp_can_use_the_generator_and_pays_nothing_if_it_does_not(tmp_path):
    kernel = load("opf_ladder", 160)
    assert "opf_ladder_generator(point)" in kernel.export(tmp_path)[-1].read_text()
    (tmp_path / "user.cpp").write_text(USER_OF_THE_GENERATOR)
    assert status_of_main(tmp_path, "user.cpp") == kernel.generator & 255 ^ kernel.generator >> 152
    (tmp_path / "user.cpp").write_text('#include "opf_ladder.h"\n')
    gcc(tmp_path, "-c", "user.cpp")
    assert binutil(tmp_path, "size", "user.o").split()[6:9] == ["0", "0", "0"]


def test_constants_stay_within_reach_behind_large_tables(tmp_path):
    load("opf_glv", 160).export(tmp_path)
    (tmp_path / "a_table.S").write_text('.section .progmem.data, "a"\n.skip 100000\n')
    assert status_of_main(tmp_path, chip="atmega2560") == 0


def test_a_header_of_ones_own_that_is_named_as_the_function_is_kept(tmp_path):
    (tmp_path / "mul8.h").write_text("#define PRODUCT(a, b) ((unsigned)(a) * (b))\n")
    (tmp_path / "mul8.c").write_text(
        '#include "mul8.h"\n'
        "void mul8(unsigned *z, unsigned char *a, unsigned char *b) { *z = PRODUCT(*a, *b); }\n"
    )
    avrkit.build(tmp_path / "mul8.c", "mul", 8).export(tmp_path / "out")
    assert status_of_main(tmp_path / "out") == 0
