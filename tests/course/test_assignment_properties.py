"""The assignment parser, on seeded random input."""

import json
import math
import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from avrkit import InputError
from avrkit.course.assignment import parse_assignment, read_assignment
from avrkit.course.handouts import assignment_files
from avrkit.course.magic import read_options
from avrkit.sources.flags import read_flags
from avrkit.spec.named_contracts import (
    contract_parameters,
    contract_sizes,
    make_contract,
    number_contracts,
)
from avrkit.targets.avr.chips import CHIPS
from avrkit.targets.chips import find_chip
from avrkit.targets.placements import read_at

REMEDY = re.compile(r"\b(Give|Write|Choose|Use|Update|Merge|Shorten|Remove|Text needs|give) ")
SMALLEST = 'contract = "mul"\nbits = 16\nseed = 1\n[marks]\ncorrect = 5\n'
KINDS = ("correct", "convention", "constant_time")
KEYS = (
    *("format", "title", "task", "contract", "bits", "parameters", "entry", "seed", "marks"),
    *("cycles", "at_most", "u", "modulus", "name", *KINDS),
    *("chip", "at", "by_value", "define", "shift", "a", "z", "r18"),
)
MARKS = st.integers(0, 100) | st.floats(0, 100)
PLACES = ({}, {"a": 0x300, "z": "answer+2"}, {"a": "[X]", "r2": 8}, {"z": "0x400"})
DEFINED = st.integers(-9, 2**40) | st.text("aZ1 \"'#;=-()", max_size=6)
VALUES = st.recursive(
    st.one_of(
        st.integers(),
        st.sampled_from([0, 1, 64, 10**400, "mul", "opf_mul", "montgomery", "0xff", "scalar_mul"]),
        st.sampled_from(["field_mul", "2^61-1", "atmega2560", "r19:r18", "a=0x200", "[X]", "N={"]),
        st.floats(),
        st.booleans(),
        st.text(max_size=5),
        st.dates(),
    ),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=4,
)


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    if isinstance(value, str | bool):
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    return str(value)


def written(table):
    """As the manual has it: plain keys, then [tables] and [[cycles]]."""

    def lines(pairs):
        return "".join(f"{key} = {toml(value)}\n" for key, value in pairs.items())

    text = lines({k: v for k, v in table.items() if not isinstance(v, dict | list)})
    text += "".join(f"[{k}]\n{lines(v)}" for k, v in table.items() if isinstance(v, dict))
    return text + "".join(f"[[cycles]]\n{lines(row)}" for row in table["cycles"])


def inline(table):
    return "".join(f"{key} = {toml(value)}\n" for key, value in table.items())


@st.composite
def assignments(draw):
    name = draw(st.sampled_from(number_contracts()))
    bits = draw(st.sampled_from([size for size in contract_sizes(name) if 96 <= size <= 256]))
    values = {"u": st.integers(2**15, 2**16 - 1), "modulus": st.integers(2**bits // 2, 2**bits - 1)}
    values["shift"] = st.integers(0, bits)
    parameters = {
        key: draw(st.sampled_from([int, str, hex]))(draw(values[key]) | 1)
        for key in contract_parameters(name)
        if (key == "modulus" and name.startswith("field_")) or draw(st.booleans())
    }
    if "modulus" in parameters and draw(st.booleans()):
        parameters["modulus"] = f"2^{bits} - {draw(st.integers(0, 999)) | 1}"
    limits = draw(st.lists(st.integers(0, 10**6), unique=True, max_size=3))
    required = {
        "seed": st.integers(0, 2**63 - 1),
        "marks": st.dictionaries(st.sampled_from(KINDS), MARKS, min_size=not limits),
    }
    optional = {
        "format": st.just(1),
        "title": st.text(),
        "task": st.text(),
        "entry": st.sampled_from(["k", "_mul_32", "Square"]),
        "chip": st.sampled_from([*CHIPS, "ATmega328P"]),
        "at": st.sampled_from(PLACES),
        "define": st.dictionaries(st.sampled_from(["N", "FAST", "_x1"]), DEFINED, max_size=2),
    }
    return draw(st.fixed_dictionaries(required, optional=optional)) | {
        "contract": name,
        "bits": bits,
        "parameters": parameters,
        "cycles": [{"at_most": limit, "marks": draw(MARKS)} for limit in limits],
    }


@settings(max_examples=60)
@given(table=assignments(), style=st.sampled_from([written, inline]))
def test_an_assignment_reads_back_as_it_was_written(table, style):
    found = parse_assignment(style(table), "task.toml")
    name, bits = table["contract"], table["bits"]
    assert found.contract == make_contract(name, bits, **table["parameters"])
    assert (found.title, found.task) == (table.get("title", "task"), table.get("task", ""))
    assert (found.entry, found.seed) == (table.get("entry", f"{name}{bits}"), table["seed"])
    timed = {f"at_most_{row['at_most']}": row["marks"] for row in table["cycles"]}
    assert {each.name: each.marks for each in found.criteria} == table["marks"] | timed
    assert found.needs_constant_time == ("constant_time" in table["marks"])

    cell = read_options(found.magic.removeprefix("%%avr"))
    assert make_contract(cell.contract, int(cell.bits), **cell.settings) == found.contract
    assert find_chip(cell.chip) is find_chip(table.get("chip")) is found.calling.chip
    assert read_at(cell.at) == read_at(table.get("at")) == found.calling.at
    assert read_flags(cell.define) == read_flags(table.get("define")) == found.calling.flags


@given(bits=st.integers(1, 9), by_value=st.booleans())
def test_by_value_is_read_if_c_has_an_integer_for_the_product(bits, by_value):
    text = f"by_value = {toml(by_value)}\n" + SMALLEST.replace("16", str(8 * bits))
    if by_value and bits > 4:
        with pytest.raises(InputError, match="longest integer has 64"):
            parse_assignment(text, "task.toml")
    else:
        assert read_options(parse_assignment(text, "task.toml").magic[5:]).by_value == by_value


@settings(max_examples=25)
@given(
    table=assignments(),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    newline=st.sampled_from(["\n", "\r\n"]),
)
def test_any_way_of_saving_it_gives_the_same(tmp_path_factory, table, encoding, newline):
    path = tmp_path_factory.getbasetemp() / "task.toml"
    text = written(table | {"title": "Großschädl’s “OPF”", "task": ""})  # noqa: RUF001
    path.write_text(text, encoding, newline=newline)
    assert read_assignment(path) == parse_assignment(text, path.name)


def assert_read_or_refused(text):
    try:
        outcome = parse_assignment(text, "task.toml")
    except InputError as error:
        outcome = str(error)
    if isinstance(outcome, str):
        assert outcome.startswith("task.toml")
        assert REMEDY.search(outcome)
        assert len(outcome) < 600
    else:
        assert math.isfinite(outcome.full_marks)
        assert outcome.magic.startswith("%%avr")


@settings(max_examples=150)
@given(table=assignments(), data=st.data())
def test_any_value_under_any_key_is_read_or_refused_with_a_remedy(table, data):
    places = [table, table["parameters"], table["marks"], *table["cycles"]]
    table |= {key: dict(table[key]) for key in ("at", "define") if key in table}
    places += (table[key] for key in ("at", "define") if key in table)
    place = data.draw(st.sampled_from(places))
    place[data.draw(st.sampled_from([*place, *KEYS]))] = data.draw(VALUES)
    assert_read_or_refused(inline(table))


@settings(max_examples=200)
@given(at=st.integers(0, len(SMALLEST)), cut=st.integers(0, 9), typed=st.text(max_size=5))
def test_any_slip_of_the_keyboard_is_read_or_refused_with_a_remedy(at, cut, typed):
    assert_read_or_refused(SMALLEST[:at] + typed + SMALLEST[at + cut :])


@given(st.text())
@example("task = " + "[" * 5000)
@example("seed = " + "9" * 5000)
@example("format = 0x" + "f" * 5000)
@example("contract = [0x" + "f" * 5000 + "]")
@example(SMALLEST.replace("bits = 16", "bits = 0x" + "f" * 5000))
@example(SMALLEST.replace("seed = 1", "seed = 0x" + "f" * 5000))
@example(SMALLEST.replace("5", "1" + "0" * 400))
@example(SMALLEST.replace("5", "1e308\nconvention = 1e308"))
@example(SMALLEST + "[[cycles]]\nmarks = 1\nat_most = 0x" + "f" * 5000)
@example(SMALLEST + "[parameters]\nbits = 16")
def test_any_text_is_read_or_refused_with_a_remedy(text):
    assert_read_or_refused(text)


def test_a_long_file_is_read_whole_or_refused_but_never_cut_short(tmp_path):
    path, comment = tmp_path / "task.toml", "#" * 99 + "\n"
    path.write_text(SMALLEST + comment * 2000 + "convention = 2\n")
    path.with_suffix(".S").write_text("        nop\n" * 20_000 + "the_end: ret\n")
    assert read_assignment(path).full_marks == 7
    assert any("the_end" in text for text in assignment_files(str(path), tmp_path).values())
    path.write_text(SMALLEST + comment * 30_000)
    with pytest.raises(InputError, match="past the limit of 2 MB"):
        read_assignment(path)
