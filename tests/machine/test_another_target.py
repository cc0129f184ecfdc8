"""The analyses, the check, the figures and the explorer's recording, on a target that is no AVR."""

import json
import re
import zlib

import pytest
from machine.toy_target import TOY, ToyRoutine, product_scanning
from support import CHECKOUT, products_of

from avrkit.analysis.arithmetic.carries import carries
from avrkit.analysis.costs.cycles import breakdown
from avrkit.analysis.costs.traffic import traffic
from avrkit.analysis.values.dataflow import dataflow
from avrkit.analysis.values.liveness import liveness
from avrkit.api.explorer.stories import story_of
from avrkit.machine.actions import Group
from avrkit.show.figures.of_runs.memory_traffic import draw_traffic
from avrkit.show.figures.of_runs.register_usage import draw_registers
from avrkit.show.figures.of_runs.rhombus import draw_rhombus
from avrkit.show.figures.output.svg import to_svg
from avrkit.show.widgets.recording import pack
from avrkit.targets.avr.instructions import OPS
from avrkit.verify.check.verdicts import examine

TEXT = product_scanning(3)
A, B = 0x1234_5678_9ABC, 0xFEDC_BA98_7654


@pytest.fixture(scope="module")
def call():
    return ToyRoutine(TEXT, 48).call((A, B))


def report_on(old="leave", new="leave"):
    assert old in TEXT
    return examine(ToyRoutine(TEXT.replace(old, new, 1), 48), effort=0.02)


def test_its_products_are_of_words(call):
    found = products_of(call)
    assert call.result == A * B
    assert [each.place for each in found.labelled][:4] == [(0, 0), (0, 1), (1, 0), (0, 2)]
    assert (len(found.labelled), found.n_limbs) == (9, 3)
    assert breakdown(call.profile).cycles[Group.MULTIPLY] == 9 * 5


def test_each_named_word_has_the_value_of_its_name(call):
    told = story_of(call)
    held = {m.label: w.limb for w, m in zip(told.replay.writes, told.meanings, strict=True)}
    assert (held["a[1]"], held["hi a[2]·b[0]"]) == (0x5678, 0x1234 * 0x7654 >> 16)
    assert held["column 3"] == A * B >> 48 & 0xFFFF


def test_a_carry_travels_through_a_word_of_ones():
    text = "get 3 a 0\nget 4 a 1\nget 5 b 0\nzero 2\nplus 3 5\nplusc 4 2\nplusc 2 2\nleave"
    routine = ToyRoutine(text, 32)
    runs = (routine.call((a, 1)).events for a in (0xFFFF_FFFF, 0x00FF_FFFF))
    assert [carries(events).distance.tolist() for events in runs] == [[2], [1]]


def test_its_figures_speak_of_words_and_of_its_own_registers(call):
    drawings = (
        draw_rhombus(products_of(call), "toy"),
        draw_registers(liveness(dataflow(call.events)), "toy"),
        draw_traffic(traffic(call.events), {"z": 6}, call.cycles, "toy", TOY.limb),
    )
    rhombus, registers, memory = texts = [to_svg(each.scene) for each in drawings]
    assert "order of the word products" in rhombus
    assert "of 16 registers are used" in registers
    assert "18 loads, 6 stores" in memory
    assert not re.search(r"byte|r16", "".join(texts))


def test_the_recording_tells_the_browser_what_the_chip_is(call):
    data = zlib.decompress(pack(story_of(call), {}, {}))
    header = json.loads(data[4 : 4 + int.from_bytes(data[:4], "little")])
    assert (header["chip"]["registers"], header["chip"]["limbBytes"]) == (16, 2)
    assert [each["stop"] - each["start"] for each in header["regions"]] == [3, 3, 6]


def test_a_right_kernel_passes_the_check_without_a_proof():
    report = report_on()
    assert report.passed
    assert "through `leave`" in str(report)
    assert "no semantics" in report.proof.obligation


@pytest.mark.parametrize(
    ("old", "new", "topic", "words"),
    [
        (
            "put 8 z 1",
            "put 9 z 1",
            "result",
            "wrong word is z[1]: `put 9 z 1` at toy:25 stored 0x00",
        ),
        ("leave", "test 3\nleave", "constant_time", "the path of `test 3` depends on a."),
        ("zero 2\n", "", "unset", "reads r2"),
        ("plus 7 5", "plusc 7 5", "unset", "reads the C flag"),
        ("leave", "zero 1\nleave", "convention", "r1 is changed"),
    ],
)
def test_a_broken_kernel_fails_it(old, new, topic, words):
    assert words in " ".join(report_on(old, new).problems[topic])


def test_nothing_after_the_events_names_an_instruction():
    english = "add and or in out call push pop swap break sub mul dec"  # Or names of kernels.
    mnemonics = {op.mnemonic for op in OPS} - set(english.split()) | {"clr", "lsl", "rol", "SREG"}
    pattern = re.compile(rf"\b({'|'.join(mnemonics)})\b")
    assert pattern.search((CHECKOUT / "avrkit/targets/avr/lowering.py").read_text())
    for folder in ("analysis", "show"):
        for file in (CHECKOUT / "avrkit" / folder).rglob("*.*"):
            if file.suffix in (".py", ".js"):
                assert not pattern.search(file.read_text()), file
