import re

import pytest
from support import CHECKOUT, SMALL_MUL, load

import avrkit
from avrkit.host import programs, toolchain
from avrkit.spec.named_contracts import make_contract
from avrkit.targets.avr.program import AvrProgram
from avrkit.targets.avr.routine import AvrRoutine
from avrkit.targets.avr.toolchain.build import build

MIT = ["SPDX-License-Identifier: MIT"]
SKETCH = """
#include "karatsuba.h"
#include "mont_sos.h"
uint8_t setup(void) { uint8_t z[16], a[8] = {6}, b[8] = {7}; karatsuba(z, a, b); return z[0]; }
"""


def tool(folder, *command):
    done = programs.run(command, cwd=folder, env=toolchain.avr_gcc().env)
    assert (done.returncode, done.stderr) == (0, "")


def gcc(folder, *words):
    tool(folder, toolchain.avr_gcc().path, "-mmcu=atmega128", "-Os", "-Wall", "-Werror", *words)


def licences(paths):
    return {path.name: re.findall(r"GPL|SPDX-License.*: \w+", path.read_text()) for path in paths}


def status_of_main(folder, *more):
    """Build the folder as the manual says, with no help from avrkit, and run its main."""
    gcc(folder, *folder.glob("*.[Sc]"), *more)
    routine = AvrRoutine(
        AvrProgram((folder / "a.out").read_bytes()), "main", make_contract("mul", 16)
    )
    return routine.call((0, 0)).outcome.state.data[24]


@pytest.mark.parametrize("name", avrkit.sizes())
def test_an_export_builds_alone_and_c_can_call_it(name, tmp_path):
    kernel = load(name)
    paths = kernel.export(tmp_path / "new folder")
    assert (paths[0].stem, paths[-2].name, paths[-1].name) == (
        name,
        f"{name}.h",
        f"{name}_example.c",
    )
    assert status_of_main(tmp_path / "new folder") == 0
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
