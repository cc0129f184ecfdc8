"""Every figure of a run, the waste report and the explorer, on kernels of every kind."""

import json
import re
import subprocess
import zlib
from collections import Counter
from functools import cache

import pytest
from layout import faults
from small_msp430 import COLUMNS, F1611, F5529, IN_C, ROWS, WIDE, own
from support import SMALL_MUL, case, edited, load
from user_kernels import (
    BY_VALUE,
    IN_PLACE,
    IN_REGISTERS,
    OVER_A,
    Karatsuba,
    at_registers,
    folded,
    modelled,
    montgomery,
    split,
)

import avrkit
from avrkit.api.curves import sample_run
from avrkit.api.explorer.side import side_of
from avrkit.host import toolchain
from avrkit.machine.actions import Kind

DENSE = 0xD35E4721  # A modulus with no shape, and so with no folds.
SKIPS_A_ZERO = (
    "mul r23, r21\nmovw r24, r0\n",
    "clr r24\nclr r25\ntst r23\nbreq 1f\nmul r23, r21\nmovw r24, r0\n1:\n",
)
# With a loop, so that the same instruction multiplies a different number of times in each run.
SKIPS_AT_RANDOM = ("clr r1\n", "1: mul r22, r20\nlsr r22\nbrne 1b\nclr r1\n")
FAULTS_UNLESS_SMALL = ("clr r27\n", "cpi r23, 2\nbrlo 1f\nsts 0x40, r1\n1: clr r27\n")
FAULTS_ON_ZERO = ("clr r27\n", "tst r23\nbrne 1f\nsts 0x40, r1\n1: clr r27\n")


def small(*changes, **options):
    return avrkit.build(edited(*changes), "mul", 16, **options)


def from_elf(folder):
    source, path = folder / "mine.S", folder / "mine.elf"
    source.write_text(f".global mine\nmine:\n{SMALL_MUL}")
    options = ("-mmcu=atmega128", "-nostartfiles", source, "-o", path)
    subprocess.run([toolchain.avr_gcc().path, *options], check=True)
    return avrkit.build(path, "mul", 16, entry="mine")


# Each gives a kernel, or a run where the operands matter.
KINDS = {
    "catalogue": lambda: load("karatsuba", 48),
    "a catalogue's sum": lambda: load("p192_add"),
    "a catalogue's reduction": lambda: load("p192_reduce"),
    "a point doubling": lambda: load("ladder_point_double", 160),
    "C": lambda: split(Karatsuba((1, 1, 1)), 6),
    "8 bits": lambda: split(None, 1),
    "a model": lambda: modelled("two products").run(2**32 - 1, 0x12345678, 0x9ABCDEF0),
    "a model of one operand": lambda: modelled("tenfold"),
    "no multiplication": lambda: modelled("sum"),
    "registers": at_registers,
    "registers, z over a": lambda: at_registers(OVER_A, z="r19:r18:r21:r20"),
    "registers, wrong": lambda: at_registers(IN_REGISTERS.replace("adc r26", "add r26")),
    "addresses, z over a": lambda: avrkit.build(IN_PLACE, "mul", 8, at="a=left b=right z=left"),
    "by value": lambda: avrkit.build(BY_VALUE, "mul", 16, by_value=True),
    "a fold": lambda: folded(2**61 - 1, 8),
    "Montgomery": lambda: montgomery(DENSE, 4, 4),
    "wrong": lambda: small("adc r25, r27 ; first", "com r25"),
    "skips a zero": lambda: small(*SKIPS_A_ZERO).run(0x12, 0x3456),
    "differs from run to run": lambda: small(*SKIPS_AT_RANDOM),
    "faults on random operands": lambda: small(*FAULTS_UNLESS_SMALL).run(0x112, 0x3456),
    "faults on hard operands": lambda: small(*FAULTS_ON_ZERO),
    "a Mega": lambda: at_registers(chip="atmega2560"),
    "a Mega's C": lambda: avrkit.build(BY_VALUE, "mul", 16, by_value=True, chip="atmega2560"),
    "an MSP430's rows": lambda: own(ROWS),
    "an MSP430's columns, wrong": lambda: own(COLUMNS.replace("mov &RESHI, &RESLO", "nop")),
    "an MSP430's wide product": lambda: own(WIDE, chip=F5529),
    "an MSP430's C": lambda: avrkit.build(IN_C, "mul", 64, chip=F1611),
    "an MSP430's Karatsuba": lambda: load("karatsuba", 96, chip=F5529),
    "an MSP430's OPF": lambda: load("opf_sqr_unrolled", 160, chip=F1611),
}
QUICK = ("a model", "registers, wrong", "addresses, z over a", "faults on random operands")
QUICK += ("an MSP430's wide product",)
FIGURES = (
    avrkit.rhombus,
    avrkit.register_usage,
    avrkit.memory_traffic,
    avrkit.carry_ripple,
    avrkit.cycle_breakdown,
    lambda given: avrkit.waterfall(given, load("product_scanning", 32)),
    avrkit.profile,
    avrkit.leakage,
    avrkit.fold_diagram,
)


@cache
def of_kind(kind):
    return KINDS[kind]()


def as_run(given):
    return given if hasattr(given, "result") else sample_run(given)


def subtitle(figure):
    return figure._scene.subtitle


def view_of(given):
    kernel = as_run(given).internals.kernel
    view = side_of(given, kernel, kernel.name, True).view
    data = zlib.decompress(view["recording"])
    return view | json.loads(data[4 : 4 + int.from_bytes(data[:4], "little")])


def assert_all_are_drawn(given):
    run = as_run(given)
    kernel, kinds = run.internals.kernel, Counter(each.kind for each in run.trace.events.actions)
    products = kinds[Kind.PRODUCT]
    assert kernel.chip.startswith("msp430") or products == run.instructions.get("mul", 0)
    is_curve = kernel.internals.entry.is_curve
    figures = {}
    for draw in FIGURES:
        if is_curve and draw in (avrkit.rhombus, avrkit.fold_diagram):
            refusal = "makes many multiplications"
        elif draw is avrkit.fold_diagram and not kernel.modulus:
            refusal = "has no modulus"
        elif draw is avrkit.fold_diagram and kernel.name == "p192_add":
            refusal = "no double-length product"
        elif draw is avrkit.fold_diagram and (kernel.modulus == DENSE or "opf" in kernel.name):
            refusal = "is reduced by multiplying"
        else:
            figures[draw] = draw(given)
            assert faults(figures[draw]._scene) == []
            assert figures[draw].to_plotly().layout.title
            continue
        with pytest.raises(avrkit.InputError, match=refusal):
            draw(given)

    if rhombus := figures.get(avrkit.rhombus):
        undrawn = re.findall(r"; ([\d,]+) [^;]*\(not drawn\)", subtitle(rhombus))
        assert len(rhombus.data) + sum(int(x.replace(",", "")) for x in undrawn) == products
    stacked = kinds[Kind.PUSH] + kinds[Kind.POP]
    assert len(figures[avrkit.memory_traffic].data) == run.loads() + run.stores() + stacked
    assert figures[avrkit.cycle_breakdown].data.cycles.sum() == run.cycles
    assert figures[avrkit.leakage].data.cycles.sum() == run.cycles
    view = view_of(given)
    assert view["lengths"]["productStep"] + view["undrawn"] == products
    assert ("WRONG" not in view["verdict"]) == run.correct


@pytest.mark.parametrize("kind", [case(kind, is_quick=kind in QUICK) for kind in KINDS])
def test_every_figure_is_drawn_or_has_no_meaning(kind):
    assert_all_are_drawn(of_kind(kind))


@pytest.mark.parametrize(
    "kind", [case(kind, is_quick=kind in QUICK) for kind in KINDS if "MSP430" not in kind]
)
def test_waste_is_reported_unless_the_kernel_faults(kind):
    run = as_run(of_kind(kind))
    if kind.startswith("faults"):  # That comes first, and the error names its line.
        with pytest.raises(avrkit.KernelFault, match="sts 0x40"):
            run.internals.kernel.waste()
    else:
        assert 0 <= run.internals.kernel.waste().cycles < run.cycles


@pytest.mark.exhaustive
def test_an_elf_file_is_drawn(tmp_path):
    assert_all_are_drawn(from_elf(tmp_path))


@pytest.mark.parametrize("kind", ["skips a zero", "faults on random operands"])
def test_products_are_named_where_random_runs_do_not_match(kind):
    run = of_kind(kind)
    assert len(avrkit.rhombus(run).data) == run.instructions["mul"]


def test_runs_that_fault_are_left_out_of_the_carries_and_counted():
    figure = avrkit.carry_ripple(of_kind("faults on hard operands"))
    assert re.search(r"Not counted: \d+ runs that the guard stopped", subtitle(figure))


def test_a_third_operand_is_not_taken_for_a_constant():
    data = avrkit.register_usage(of_kind("a model")).data
    assert set(data.content[data.label == "c[0]"]) == {"from c"}


def test_a_load_from_under_z_is_of_the_operand():
    data = avrkit.memory_traffic(of_kind("addresses, z over a")).data
    assert list(map(" ".join, zip(data.access, data.buffer, strict=True))) == [
        *("load a", "load b", "store z", "store z")
    ]
    assert [each["name"] for each in view_of(of_kind("addresses, z over a"))["regions"]] == [*"abz"]


def test_the_explorer_is_told_which_registers_hold_a_wrong_result():
    view = view_of(of_kind("registers, wrong").run(0xFFFF, 0xFFFF))
    assert view["resultRegisters"] == [24, 25, 26, 27]
    assert view["wrongLimbs"] == [(26, 0xFE)]
