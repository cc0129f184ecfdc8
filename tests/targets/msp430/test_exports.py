"""Exports are built by plain clang and lld, with none of avrkit's guards, and then run."""

import pytest
from msp430_sources import F1611, F5529, MUL16, build
from support import case

import avrkit
from avrkit.host import programs
from avrkit.host.llvm import llvm
from avrkit.spec.named_contracts import make_contract
from avrkit.targets.chips import find_chip
from avrkit.targets.msp430.program import Msp430Program
from avrkit.targets.msp430.routine import Msp430Routine


def clang(folder, *words):
    command = [llvm().clang, "--target=msp430", "-O2", "-ffreestanding", "-Wall", "-Werror", "-c"]
    return programs.run([*command, *words], folder, llvm().env)


def linked(folder, chip):
    done = clang(folder, *sorted(folder.glob("*.[Sc]")))
    assert (done.returncode, done.stderr) == (0, "")
    chip = find_chip(chip)
    options = ("--nmagic", f"-Ttext={chip.flash.start:#x}", "--section-start=.rodata=0xF000")
    command = [llvm().lld, *options, "--entry=main", *sorted(folder.glob("*.o"))]
    assert programs.run(command, folder, llvm().env).stderr == ""
    return Msp430Program((folder / "a.out").read_bytes(), chip)


def status_of_main(program):
    state = Msp430Routine(program, "main", make_contract("mul", 16)).call((0, 0)).outcome.state
    return program.chip.limbs(state.data)[12]


def requests():
    quick = ("product_scanning", F5529, 32)
    for chip, multiplier in ((F1611, 16), (F5529, 32)):
        for name in avrkit.sizes(chip=chip):
            yield case(name, chip, multiplier, is_quick=(name, chip, multiplier) == quick)


@pytest.mark.parametrize(("name", "chip", "multiplier"), list(requests()))
def test_an_export_builds_alone_and_takes_the_cycles_of_its_header(
    name, chip, multiplier, tmp_path
):
    kernel = avrkit.load(name, 96, chip=chip, multiplier=multiplier)
    paths = kernel.export(tmp_path)
    assert [path.name for path in paths] == [f"{name}.S", f"{name}.h", f"{name}_example.c"]
    program, sample = linked(tmp_path, chip), kernel.internals.sample
    assert status_of_main(program) == 0
    again = Msp430Routine(program, name, kernel.internals.contract).call(sample.operands)
    assert (again.result, again.cycles) == (sample.result, sample.cycles)
    assert f"Cycles  {again.cycles}," in paths[1].read_text()
    assert all("SPDX" in path.read_text() for path in paths)


@pytest.mark.exhaustive
def test_the_example_notices_a_wrong_result_and_the_large_model_is_refused(tmp_path):
    source = build(MUL16).export(tmp_path)[0]
    assert "SPDX" not in source.read_text()
    assert "small memory model" in clang(tmp_path, "-D__MSP430X_LARGE__", source).stderr
    source.write_text(source.read_text().replace("&RESHI", "&RESLO"))
    assert status_of_main(linked(tmp_path, F1611)) == 1


@pytest.mark.exhaustive
def test_renamed_exports_of_c_and_macros_link_together(tmp_path):
    in_c = "void f(unsigned long *z, unsigned *a, unsigned *b) { *z = (unsigned long)*a * *b; }"
    with_macros = f'#include "avrkit.inc"\nfunction f, r4\njmp add\nadd:\n{MUL16}'
    kernels = {
        "first": build(in_c),
        "second": build(in_c),
        "add": build(with_macros.replace("ret", "end_function f, r4")),
    }
    for name, kernel in kernels.items():
        kernel.export(tmp_path, name=name)
    assert (tmp_path / "first_mspabi_mpyl.S").exists()
    program = linked(tmp_path, F1611)
    for name, kernel in kernels.items():
        call = Msp430Routine(program, name, kernel.internals.contract).call((0xBEEF, 0xCAFE))
        assert (call.result, call.cycles) == (0xBEEF * 0xCAFE, kernel.internals.cycles)


@pytest.mark.parametrize(
    "name", ["sp", "R12", "a/b", "int", "expected", case("MPY", is_quick=False)]
)
def test_a_name_that_cannot_work_is_refused(name, tmp_path):
    with pytest.raises(avrkit.InputError, match="The name"):
        build(MUL16).export(tmp_path, name=name)
    assert not list(tmp_path.iterdir())
