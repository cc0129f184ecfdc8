"""Exports under Icarus Verilog, and the stored results of synthesis."""

import pytest
from circuits import BREAKS, NAMES, changed, circuit
from support import case

import avrkit
from avrkit.host.circuit_tools import IVERILOG, VVP, run_tool, try_tool
from avrkit.targets.fpga.synthesis import synthesise
from avrkit.targets.fpga.synthesis_table import stored_synthesis


def under_icarus(paths):
    folder = paths[0].parent
    assert run_tool(IVERILOG, ["-o", "test", *(path.name for path in paths)], folder) == ""
    return try_tool(VVP, ["test"], folder)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    ("bits", "clocks", "parameters"),
    [
        case(48, 1, {}, is_quick=True),
        case(112, 1, {}, is_quick=False),
        case(160, 16, {}, is_quick=False),
        case(256, 4, {"modulus": "2^255 - 19"}, is_quick=False),
        case(72, 14, {"digit_bits": 13}, is_quick=False),
    ],
)
def test_an_export_passes_its_testbench(name, bits, clocks, parameters, tmp_path):
    loaded = circuit(name, bits, clocks, **parameters)
    paths = loaded.export(tmp_path)
    assert [path.name for path in paths] == [f"{name}.v", f"{name}_tb.v"]
    done = under_icarus(paths)
    assert (done.returncode, done.stdout[:4]) == (0, "PASS")
    assert f"took {loaded.run(3**20, 5**15).cycles} clocks" in done.stdout  # As in Amaranth.


@pytest.mark.parametrize(
    "fault", [case(name, is_quick=name == "ignores the top carry") for name in BREAKS]
)
def test_the_testbench_fails_on_a_broken_circuit(fault, tmp_path):
    done = under_icarus(changed(*BREAKS[fault]).export(tmp_path, name="broken"))
    assert done.returncode
    assert "FAIL" in done.stdout
    assert "PASS" not in done.stdout


@pytest.mark.exhaustive
def test_an_export_is_repeatable_and_keeps_an_edited_file(tmp_path):
    montgomery = circuit("mont_fips")
    verilog, _ = montgomery.export(tmp_path)
    montgomery.export(tmp_path)
    verilog.write_text("mine")
    with pytest.raises(avrkit.InputError, match="overwrite=True"):
        montgomery.export(tmp_path)
    assert verilog.read_text() == "mine"


@pytest.mark.parametrize("name", ["module", "../up", "2x", "a b", "", 5])
def test_a_name_that_verilog_cannot_take_is_refused(name, tmp_path):
    with pytest.raises(avrkit.InputError, match="Verilog"):
        circuit("mont_fips").export(tmp_path, name=name)


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", NAMES)
def test_the_stored_table_is_of_these_circuits(name):
    design = circuit(name, 160, 16).internals
    stored, found = stored_synthesis(design), synthesise(design, seeds=[1])
    if found.tools != stored.tools:
        pytest.skip(f"The table is by {stored.tools}.")
    assert found.cells == stored.cells, "run ./run bench synthesis"
