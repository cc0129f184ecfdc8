import json

import pytest
from support import CHECKOUT, SMALL_MUL, load

import avrkit
from avrkit.cli import bench, lab, speed
from avrkit.cli.main import main


@pytest.fixture
def cli(capsys):
    def call(*words):
        status = main([str(word) for word in words])
        return status, *capsys.readouterr()

    return call


def test_list(cli):
    assert all(name in cli("list")[1] for name in avrkit.sizes())
    listed = json.loads(cli("list", "--json")[1])["kernels"]
    assert {row["name"]: tuple(row["bits"]) for row in listed} == avrkit.sizes()


def test_run(cli):
    status, out, _ = cli("run", "karatsuba", "--bits", 96, "0xff", 1000, "--json")
    report = json.loads(out)
    assert (status, int(report["result"], 16)) == (0, 255_000)
    assert report["cycles"] == load("karatsuba", 96).run(255, 1000).cycles
    assert (
        "65356 * 2^144 + 1: holds" in cli("run", "opf_mul", 3, 5, "--bits=160", "--set=u=0xff4c")[1]
    )


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("run nothing 1 2", "Choose from: c_schoolbook"),
        ("run karatsuba --bits 100 1 2", "160, 192"),
        ("run karatsuba --bits many 1 2", "160, 192"),
        ("run karatsuba -5 2", "a is negative"),
        ("run karatsuba 2 -0x5", "b is negative"),
        ("run karatsuba 010 2", "ambiguous"),
        ("run karatsuba 1", "Give 2 operands"),
        ("run karatsuba --set u 1 2", "NAME=VALUE"),
        ("run karatsuba --bits 96 --set bits=96 1 2", "once"),
        ("run karatsuba --set u=40000 1 2", "no karatsuba parameter 'u'"),
    ],
)
def test_bad_usage_exits_with_2_and_one_line(cli, words, complaint):
    status, out, err = cli(*words.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert complaint in err


def test_export(cli, tmp_path):
    words = ("export", "karatsuba", "-o", tmp_path)
    assert cli(*words, "--bits", 96)[0] == 0
    status, _, err = cli(*words)
    assert (status, "--force" in err) == (2, True)
    assert len(json.loads(cli(*words, "--force", "--json")[1])["files"]) == 3
    assert "Cannot write" in cli("export", "karatsuba", "-o", tmp_path / "karatsuba.h")[2]


def test_bench(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(speed, "_ROUNDS", 1)
    monkeypatch.setattr(bench, "_BITS", (48,))
    status, out, _ = cli("bench", "--json", "-o", tmp_path / "table.csv")
    assert status == 0
    written = (tmp_path / "table.csv").read_text().splitlines()
    assert len(written) == len(json.loads(out)["kernels"]) + 1
    assert set(written) < set((CHECKOUT / "data/measured.csv").read_text().splitlines())
    assert {"count_share", "trace_share", "cold_build_and_run_s"} < json.loads(out)["speed"].keys()


def test_the_msp430s_kernels_are_listed_by_multiplier(cli):
    chip = ("--chip", "msp430f5529", "--set", "multiplier=16")
    listed = json.loads(cli("list", *chip, "--json")[1])["kernels"]
    assert "product_scanning" in [row["name"] for row in listed]
    assert cli("list", "--chip", "msp430f1611", "--set", "multiplier=32")[0] == 2


@pytest.mark.exhaustive
def test_an_msp430_kernel_is_run_exported_checked_and_proved(cli, tmp_path):
    chip = ("--chip", "msp430f5529", "--set", "multiplier=16")
    ran = json.loads(cli("run", "product_scanning", "--bits", 32, *chip, 6, 7, "--json")[1])
    assert cli("export", "product_scanning", "--bits", 32, *chip, "-o", tmp_path)[0] == 0
    file = (tmp_path / "product_scanning.S", "--as", "mul", "--bits", 32, *chip, "--json")
    checked, proved = (json.loads(cli(command, *file)[1]) for command in ("check", "prove"))
    assert (ran["result"], checked["passed"], proved["status"]) == ("0x2a", True, "proved")
    assert checked["cycles"] == ran["cycles"]


def test_doctor_misses_the_msp430s_tools_only_if_asked_about_it(cli, monkeypatch):
    assert cli("doctor", "--chip", "msp430f1611")[0] == 0
    monkeypatch.setattr("avrkit.host.setup.find_llvm", lambda: None)
    status, out, _ = cli("doctor")
    assert (status, "absent   clang" in out) == (0, True)
    status, out, _ = cli("doctor", "--chip", "msp430f1611")
    assert (status, "MISSING  ld.lld" in out, "avr-gcc" in out) == (1, True, False)


def test_doctor_misses_yosys_only_if_asked_about_the_fpga(cli, monkeypatch):
    status, out, _ = cli("doctor", "--chip", "ICE40")
    assert (status, "Yosys" in out) == (0, True)
    monkeypatch.setattr("avrkit.host.setup.find_tool", lambda tool: None)
    status, out, _ = cli("doctor")
    assert (status, "absent   yosys" in out) == (0, True)
    status, out, _ = cli("doctor", "--chip", "ice40")
    assert (status, "MISSING  yosys" in out, "avr-gcc" in out) == (1, True, False)


def test_doctor_and_setup_on_a_finished_computer(cli):
    status, out, _ = cli("doctor", "--json")
    assert (status, json.loads(out)["ok"]) == (0, True)
    status, out, err = cli("setup")
    assert (status, out, "fetching" in err) == (0, "", False)


@pytest.mark.parametrize(
    ("system", "release", "advice"),
    [
        ("Linux", "6.1.0", "avrkit setup (no root needed)"),
        ("Linux", "5.15-microsoft-standard-WSL2", "not tried on WSL"),
        ("Darwin", "23.0", "brew install avr-gcc (not tried on macOS)"),
        ("Windows", "11", "wsl --install"),
    ],
)
def test_doctor_says_how_to_get_what_is_missing(cli, monkeypatch, system, release, advice):
    monkeypatch.setattr("avrkit.host.toolchain.find_avr_gcc", lambda: None)
    monkeypatch.setattr("avrkit.host.debian.has_apt", lambda: system == "Linux")
    monkeypatch.setattr("platform.system", lambda: system)
    monkeypatch.setattr("platform.release", lambda: release)
    status, out, _ = cli("doctor")
    assert (status, "MISSING  avr-gcc" in out, advice in out) == (1, True, True)
    status, _, err = cli("run", "karatsuba", 1, 2)
    assert (status, "Run `avrkit setup`" in err) == (1, True)


def test_lab_copies_the_course_but_keeps_edits(cli, tmp_path, monkeypatch):
    started = []
    monkeypatch.setattr(lab.os, "execv", lambda _, command: started.append(command))
    monkeypatch.setattr(lab.os, "environ", dict(lab.os.environ))
    tour = tmp_path / "my course/00_tour.ipynb"
    cli("lab", tour.parent, "--no-browser")
    assert tour.read_bytes() == (CHECKOUT / "notebooks" / tour.name).read_bytes()
    assert {"jupyterlab", f"--ServerApp.root_dir={tour.parent}", "--no-browser"} < set(started[0])
    tour.write_text("my answers")
    assert "kept your" in cli("lab", tour.parent)[2]
    assert tour.read_text() == "my answers"


def test_check(cli, tmp_path):
    def check(text, *options):
        (tmp_path / "k.S").write_text(text)
        return cli("check", tmp_path / "k.S", "--as", "mul", "--bits", 16, *options)

    status, out, _ = check(SMALL_MUL, "--json")
    assert (status, json.loads(out)["cycles"], json.loads(out)["passed"]) == (0, 41, True)
    status, out, _ = check(SMALL_MUL, "--max-cycles", 40, "--json")
    assert (status, list(json.loads(out)["problems"])) == (1, ["cycles"])
    status, out, _ = check("mull r1, r2", "--json")
    assert (status, json.loads(out)["cycles"]) == (1, None)
    assert check(SMALL_MUL, "--set", "u=3")[0] == 2
    assert cli("check", tmp_path / "none.S", "--as", "mul")[0] == 2


def test_check_lists_waste(cli, tmp_path):
    (tmp_path / "k.S").write_text("ldi r26, 1\n" + SMALL_MUL)
    out = cli("check", tmp_path / "k.S", "--as=mul", "--bits=16", "--waste", "--json")[1]
    assert json.loads(out)["waste"]["findings"][0]["line"] == "k.S:1"


def test_prove(cli, tmp_path):
    def prove(text, *options):
        (tmp_path / "k.S").write_text(text)
        return cli("prove", tmp_path / "k.S", "--bits", 16, *options)

    assert cli("prove", "product_scanning", "--bits", 32)[0] == 0
    assert cli("prove", "product_scanning", "--as", "sqr")[0] == 2
    assert prove(SMALL_MUL, "--as=mul")[0] == 0
    status, out, _ = prove(SMALL_MUL.replace("adc r25, r27 ; second", ""), "--as=mul", "--json")
    assert (status, json.loads(out)["status"]) == (1, "refuted")
    branching = SMALL_MUL.replace("adc r25, r27 ; first", "brcc 1f\ninc r25\n1:")
    assert prove(branching, "--as=mul")[0] == 3
    assert prove(SMALL_MUL)[0] == prove("mull r1, r2", "--as=mul")[0] == 2
