import pytest
from support import load

import avrkit
from avrkit.arith.signatures import make_contract
from avrkit.host import programs, toolchain
from avrkit.machine.build import build
from avrkit.machine.program import Program
from avrkit.machine.routine import Routine


def status_of_main(folder):
    """Build the folder as the manual says, with no help from avrkit, and run its main."""
    gcc = toolchain.avr_gcc()
    command = [gcc.path, "-mmcu=atmega128", "-Os", "-Wall", "-Werror", *folder.glob("*.[Sc]")]
    done = programs.run(command, cwd=folder, env=gcc.env)
    assert (done.returncode, done.stderr) == (0, "")
    routine = Routine(Program((folder / "a.out").read_bytes()), "main", make_contract("mul", 16))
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
    assert (
        build({path.name: path.read_text() for path in paths[:-2]}).flash
        == kernel._routine.program.flash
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
