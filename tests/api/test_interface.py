"""The public interface. What is pinned here is promised to users: add to it, never change it."""

import inspect
import subprocess
import sys

import gmpy2
import jedi
import pytest
from support import CHECKOUT, SMALL_MUL, load

import avrkit
from avrkit import builder

SIGNATURES = {
    "build": "source contract='mul' bits=None entry=None name=None chip=None at=None "
    "by_value=False define=None include=None **parameters",
    "carry_ripple": "*runs names=None",
    "clock_timeline": "run start=0 clocks=320",
    "cycles_against_flash": "*measured",
    "excerpt": "kernel part *more",
    "exercise": "",
    "explore": "kernel='product_scanning' other=None bits=None chip=None",
    "field_plan": "modulus bits=None shift=None",
    "fold_diagram": "run",
    "leakage": "*runs names=None",
    "memory_traffic": "run",
    "power_trace": "*runs model='weight' noise=1 seed=0 names=None",
    "profile": "run",
    "published_beside_measured": "table quantity='cycles'",
    "save_table": "table path overwrite=False",
    "schedule": "order bits=192 registers=24 name='schedule' chip=None",
    "size_sweep": "*measured x='bits' y='cycles' log=None",
    "snippet": "source carry=0 memory=None chip=None **registers",
    "vary": "function **choices",
    "waterfall": "*runs by='class'",
    "compare": "*kernels",
    "cycle_breakdown": "*runs by=None",
    "from_montgomery": "x modulus bits=None",
    "from_rsr": "x",
    "load": "name bits=None chip=None **parameters",
    "find_opf_u": "bits",
    "reproduce": "table",
    "sweep": "names=None bits=None executor=None progress=True **parameters",
    "look_ahead_model": "x y modulus digit_bits",
    "look_ahead_ratios": "digit_bits=16",
    "register_usage": "run",
    "rhombus": "run",
    "sizes": "chip=None",
    "to_montgomery": "x modulus bits=None",
    "to_rsr": "x",
}
ERRORS = ["AvrkitError", "BuildError", "CheckFailed", "InputError", "KernelFault", "SetupError"]


def public(thing):
    return " ".join(name for name in dir(thing) if not name.startswith("_"))


def test_the_public_names_and_arguments():
    assert dir(avrkit) == sorted([*SIGNATURES, *ERRORS])
    for name, expected in SIGNATURES.items():
        parameters = inspect.signature(getattr(avrkit, name)).parameters.values()
        assert " ".join(str(p.replace(annotation=p.empty)) for p in parameters) == expected
    kernel = load("karatsuba", 96)
    assert public(kernel) == (
        "assembly bits built_with check chip contract export flash_bytes from_stored modulus name "
        "prove run shift to_stored waste"
    )
    assert public(avrkit.field_plan("2^64 - 59")) == (
        "bits conversion_factor cycles method modulus product reason rejected shape shift"
    )
    assert public(kernel.check()) == "cycles passed verdicts"
    assert public(kernel.waste()) == "cycles findings"
    assert public(kernel.prove()) == "obligation operands status"
    assert public(avrkit.snippet("nop")) == "cycles flags memory registers"
    assert " ".join(builder.__all__) == (
        "R0 R1 Asm Term add call carry_mask close_frame fold karatsuba load load_byte "
        "masked multiply negate_if open_frame point push seek square store store_byte subtract"
    )
    assert public(kernel.run(1, 1)) == (
        "body correct cycles instructions loads operands result stack_bytes stores trace"
    )
    assert public(avrkit.rhombus(kernel)) == "data provenance save to_plotly to_svg"


def test_a_star_import_and_an_editor_see_every_public_name():
    imported = {}
    exec("from avrkit import *", imported)
    assert imported.keys() - {"__builtins__"} == {*SIGNATURES, *ERRORS}
    script = jedi.Script("import avrkit\navrkit.", project=jedi.Project(CHECKOUT))
    assert {each.name for each in script.complete()} >= {*SIGNATURES, *ERRORS}


def test_a_public_name_is_imported_only_when_it_is_used():
    script = "import sys, avrkit; avrkit.InputError; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-S", "-c", script], cwd=CHECKOUT, text=True)
    assert sorted(name for name in loaded.split() if "avrkit" in name) == [
        "avrkit",
        "avrkit.errors",
    ]
    with pytest.raises(AttributeError, match="no attribute 'lode'"):
        _ = avrkit.lode


def test_operands_may_be_int_mpz_or_text():
    kernel = load("product_scanning", 32)
    runs = [kernel.run(a, 1000) for a in (255, gmpy2.mpz(255), "255", "0xff")]
    assert {(run.result, type(run.result), run.correct) for run in runs} == {(255_000, int, True)}


@pytest.mark.parametrize(
    ("mistake", "complaint"),
    [
        (lambda: avrkit.load("karatsuber"), "Did you mean 'karatsuba'? Choose from: c_schoolbook"),
        (lambda: avrkit.load(192), "no kernel 192"),
        (lambda: avrkit.load("karatsuba", 100), "100-bit version. Choose bits from: 32, 48"),
        (lambda: avrkit.load("opf_mul", 100), "64 to 2048 in steps of 32"),
        (lambda: avrkit.load("opf_mul", 64.0), "64 to 2048"),
        (lambda: avrkit.load("opf_mul", -64), "64 to 2048"),
        (lambda: avrkit.load("opf_mul", u=7), "32768 to 65535"),
        (lambda: avrkit.load("karatsuba", size=96), "parameter 'size'. Choose from: bits"),
        (lambda: load("karatsuba").run(1), "Give 2 operands, a and b"),
        (lambda: load("karatsuba").run(1, -1), "b is negative"),
        (lambda: load("karatsuba").run(2**192, 1), "a has 193 bits"),
        (lambda: load("karatsuba").run(1, 1, max_cycles=-1), "max_cycles is negative"),
        (lambda: load("karatsuba").run(1, 1).stores(to="c"), "Choose from: z, a, b, stack"),
        (lambda: avrkit.rhombus("karatsuba"), "Cannot draw a str"),
        (lambda: avrkit.register_usage(load("opf_inv", 1024)), "Choose a smaller size"),
        (lambda: load("opf_inv").run(0), "no inverse"),
        (lambda: load("look_ahead").run(2**192 - 1, 1), "below the modulus"),
        (lambda: load("sqr_rps").run(1, 2), "Give 1 operand, a"),
        (lambda: avrkit.load("mont_fips", modulus=10), "odd modulus"),
        (lambda: avrkit.load("mont_fips", 32, modulus=2**32 + 1), "only 32 fit"),
        (lambda: avrkit.load("hybrid", d=1.5), "d is a float"),
        (lambda: avrkit.cycle_breakdown(), "one or more runs"),
        (lambda: avrkit.cycle_breakdown(load("karatsuba"), by="x"), "phase, kernel"),
        (lambda: avrkit.compare("karatsuba"), "avrkit.load"),
    ],
)
def test_a_mistake_is_answered_with_the_valid_choices(mistake, complaint):
    with pytest.raises(avrkit.InputError) as caught:
        mistake()
    assert complaint in str(caught.value)


def test_kernels_and_runs_display_their_measurements():
    kernel = load("opf_mul", 160)
    run = kernel.run(3, 5)
    for text in (str(kernel), kernel._repr_html_(), str(run), run._repr_html_()):
        assert f"{run.cycles:,}" in text
        assert "52542 * 2^144 + 1" in text
    assert f"{run.result:x}" in str(run)


def test_a_wrong_result_says_so():
    run = avrkit.build(SMALL_MUL.replace("adc r25, r27 ; second", ""), "mul", 16).run(
        0xFFFF, 0xFFFF
    )
    assert not run.correct
    assert "DOES NOT HOLD" in str(run)


def test_published_figures_stand_beside_ours_and_never_for_them():
    known, unknown = load("opf_mul", 160), load("opf_mul", 64)
    table = avrkit.compare(known, unknown)
    assert list(table.cycles) == [known.run(1, 1).cycles, unknown.run(1, 1).cycles]
    assert list(table.iloc[0])[4:] == [
        3237,
        "cycles",
        "Liu et al. (2014), Table 1",
        "multiplication",
    ]
    assert list(table.published.isna()) == [False, True]


def test_a_c_kernel_shows_what_it_compiled_to():
    lines = load("c_schoolbook").assembly.splitlines()
    assert lines[0] == "c_schoolbook:"
    assert any(line.split()[0] == "mul" and "c_schoolbook.c:" in line for line in lines)
