"""The blocks of avrkit.builder, used as docs/builder.md says."""

import ast
import random
import re
import subprocess
from functools import cache

import pytest
from support import CHECKOUT, case, load

import avrkit
from avrkit import builder
from avrkit.builder import (
    Term,
    call,
    close_frame,
    fold,
    karatsuba,
    multiply,
    open_frame,
    point,
    push,
    seek,
    square,
    store,
)
from avrkit.host import toolchain

PAGE = (CHECKOUT / "docs/builder.md").read_text(encoding="utf-8")
P224_TEXT = next(text for text in re.findall(r"(?s)```python\n(.*?)```", PAGE) if "P224" in text)
PRIMES = {
    "goldilocks": 2**64 - 2**32 + 1,
    "mersenne": 2**127 - 1,
    "secp160r1": 2**160 - 2**31 - 1,
    "p192": 2**192 - 2**64 - 1,
    "25519": 2**255 - 19,
    "p256": 2**256 - 2**224 + 2**192 + 2**96 - 1,
    "secp256k1": 2**256 - 2**32 - 977,
}


@cache
def p224():
    names = {}
    exec(P224_TEXT, names)
    return names["kernel"]


def test_the_p224_example_is_short_and_quick():
    assert (p224().contract, p224().modulus) == ("field_mul", 2**224 - 2**96 + 1)
    assert len(P224_TEXT.splitlines()) < 60
    assert p224().run(3, 5).cycles <= 1.25 * load("karatsuba", 224).run(3, 5).cycles


@pytest.mark.exhaustive
def test_the_p224_example_is_proved():
    assert p224().prove().status == "proved"


def field_mul(asm, n):
    a, b = point(asm, "X", "a").cells(n), point(asm, "Z", "b").cells(n)
    product = open_frame(asm, "Y", 2 * n)
    z_address = push(asm, asm.arguments["z"])
    asm.keep_zero()
    low, high = karatsuba(asm, product, a, b)
    z = point(asm, "Z", "z", z_address).cells(n)
    fold(asm, z, asm.contract.modulus, Term(low + high, at=-asm.contract.shift // 8))
    close_frame(asm, product)


@pytest.mark.parametrize(
    ("name", "shift"),
    [case(name, 0, is_quick=name == "goldilocks") for name in PRIMES]
    + [case("p256", 128, is_quick=False)],
)
def test_a_folded_product_is_proved(name, shift):
    kernel = avrkit.build(field_mul, "field_mul", modulus=PRIMES[name], shift=shift)
    assert kernel.prove().status == "proved"


@pytest.mark.parametrize("seed", [case(seed, is_quick=seed < 3) for seed in range(60)])
def test_any_terms_fold_behind_any_pointers(seed):
    rng = random.Random(seed)
    n = rng.choice([5, 8, 13, 17, 32, 48, 66])
    middle = rng.choice([0, 1, -1, 5]) << rng.randrange(10, 8 * n - 26)
    p = 256**n - abs(middle + rng.choice([1, -1, 19, 189, 977]))
    times, at = rng.choice([1, -1, 2, -38, 121666]), rng.choice([0, 1, n - 1, n])
    letters, n_loaded = rng.sample("XYZ", 3), rng.choice([0, 3, min(n, 8)])

    def generator(asm, n):
        z, a, b = (point(asm, *pair).cells(n) for pair in zip(letters, "zab", strict=True))
        asm.keep_zero()
        loaded = builder.load(asm, "b", b[:n_loaded])
        fold(asm, z, p, a, Term(loaded + b[n_loaded:], times, at))
        assert asm.pool.free_registers == 23

    kernel = avrkit.build(generator, "field_add", 8 * n, modulus=p)
    edges = [0, 1, p - 1, p, 256**n - 1, rng.getrandbits(8 * n)]
    for b in edges:
        term = times * b * 256**at
        # Those of the second kind aim at the results for which a fold overflows.
        for a in edges + [(target - term) % p for target in (0, -1, 256**n, 256**n - 1)]:
            assert kernel.run(a, b).result % p == (a + term) % p


@pytest.mark.parametrize(
    ("n", "keep"), [case(n, k, is_quick=(n, k) == (8, 3)) for n in range(4, 33, 4) for k in (3, 32)]
)
def test_the_halves_make_up_the_product(n, keep):
    def finish(asm, z, low, high):
        assert low == z[:n]
        assert 0 < sum(byte != cell for byte, cell in zip(high, z[n:], strict=True)) <= keep
        store(asm, z[n:], high)

    def product(asm, n):
        z, a, b = (point(asm, *pair).cells(2 * n) for pair in ("Yz", "Xa", "Zb"))
        asm.keep_zero()
        finish(asm, z, *karatsuba(asm, z, a[:n], b[:n], keep=keep))

    def squaring(asm, n):
        z, a = point(asm, "Z", "z").cells(2 * n), point(asm, "Y", "a").cells(n)
        asm.keep_zero()
        finish(asm, z, *square(asm, z, a, keep=keep))

    for x in (256**n - 1, 3 ** (5 * n)):
        assert avrkit.build(product, "mul", 8 * n).run(x, x // 7).correct
        assert avrkit.build(squaring, "sqr", 8 * n).run(x).correct


def calling(name, chip=None):
    def through_a_frame(asm, n):
        frame = open_frame(asm, "Y", 2 * n + 1)
        call(asm, load(name, 64), frame[1:], "b", "a")  # The two addresses change places.
        seek(asm, frame)
        store(asm, point(asm, "X", "z").cells(2 * n), frame[1:])
        close_frame(asm, frame)

    return avrkit.build(through_a_frame, "mul", 64, chip=chip)


@pytest.mark.parametrize(
    ("name", "chip"),
    [
        case(name, chip, is_quick=(name, chip) == ("rps", "atmega2560"))
        for name in ("karatsuba", "rps")
        for chip in ("atmega128", "atmega328p", "atmega2560")
    ],
)
def test_a_call_is_proved(name, chip):
    assert calling(name, chip).prove().status == "proved"


def test_a_callee_is_drawn_and_exported_with_its_caller(tmp_path):
    kernel = calling("karatsuba")
    trace = kernel.run(3, 5).trace
    step = next(s for s in range(len(trace)) if trace.instruction(s).mnemonic == "mul")
    assert trace.phase(step) == ("karatsuba", "low product")
    assert "rows.py:" in trace.line(step)
    assert len(avrkit.rhombus(kernel).data) == len(avrkit.rhombus(load("karatsuba", 64)).data)
    assert kernel.assembly.count(".global") == 1
    sources = [path for path in kernel.export(tmp_path) if path.suffix != ".h"]
    gcc = toolchain.avr_gcc()
    command = [gcc.path, "-mmcu=atmega128", *sources, "-o", tmp_path / "example.elf"]
    subprocess.run(command, env=gcc.env, check=True)


def test_a_block_has_its_callers_line_unless_the_kernel_is_ours():
    def files(kernel):
        trace = kernel.run(3, 5).trace
        return {trace.line(step).split(":")[0] for step in range(len(trace))}

    own = avrkit.build(field_mul, "field_mul", modulus=PRIMES["goldilocks"])
    assert files(own) == {"test_blocks.py"}
    assert {"karatsuba.py", "one_level.py", "rows.py"} <= files(load("karatsuba", 64))


MISTAKES = {
    "give it that many cells": lambda asm, z, a, b: karatsuba(asm, z[:9], a, b),
    "no 7-byte form": lambda asm, z, a, b: karatsuba(asm, z[:14], a[:7], b[:7]),
    "must be behind X": lambda asm, z, a, b: karatsuba(asm, z, b, a),
    r"Release, store or push: r\d+=x": lambda asm, z, a, b: (
        asm.take_one("x") and karatsuba(asm, z, a, b)
    ),
    "X was released": lambda asm, z, a, b: karatsuba(asm, z, a, b) and store(asm, z[:8], a),
    "8 bytes in 16 cells": lambda asm, z, a, b: store(asm, z, a),
    "y must be in registers": lambda asm, z, a, b: multiply(asm, a, b),
    "window has 3 bytes": lambda asm, z, a, b: multiply(asm, a, asm.take("y", 2), asm.take("w", 3)),
    "give its cells": lambda asm, z, a, b: builder.load(asm, "a", a[0].pointer),
    "has left its registers": lambda asm, z, a, b: call(asm, load("karatsuba", 64), z, "a", b),
    r"give avrkit.load\('rps'": lambda asm, z, a, b: call(asm, "rps", z, a, b),
    "z has 16 bytes, but is given 8": lambda asm, z, a, b: call(asm, load("rps", 64), b, a, a),
    "z overlaps its b": lambda asm, z, a, b: call(asm, load("rps", 64), z, a, z[8:]),
    "is no frame": lambda asm, z, a, b: close_frame(asm, z),
    "Give it back with close_frame": lambda asm, z, a, b: (
        asm.release(*b[0].pointer.registers) or open_frame(asm, "Z", 4)
    ),
    "use Montgomery": lambda asm, z, a, b: fold(asm, z[:8], 3**40, a + b),
    "an odd modulus": lambda asm, z, a, b: fold(asm, z[:8], a, b),
    r"store z over z\[8\]": lambda asm, z, a, b: fold(asm, z[8:], PRIMES["goldilocks"], z),
    "needs 7 free registers": lambda asm, z, a, b: (
        asm.take("x", 20) and fold(asm, z[:8], PRIMES["goldilocks"], a, b)
    ),
}


@pytest.mark.parametrize("complaint", MISTAKES)
def test_misuse_is_named_at_the_generators_line(complaint):
    def generator(asm, n):
        z, a, b = (point(asm, *pair).cells(2 * n) for pair in ("Yz", "Xa", "Zb"))
        asm.keep_zero()
        MISTAKES[complaint](asm, z, a[:n], b[:n])

    with pytest.raises(avrkit.BuildError, match=complaint) as caught:
        avrkit.build(generator, "mul", 64)
    line = int(re.match(r"test_blocks.py:(\d+): ", str(caught.value))[1])
    assert line - MISTAKES[complaint].__code__.co_firstlineno in (0, 1)


def test_the_page_has_every_public_name():
    assert [name for name in builder.__all__ if not re.search(rf"`{name}[`(]", PAGE)] == []


def test_our_generators_take_the_public_names_from_the_public_module():
    for path in CHECKOUT.glob("kernels/**/*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and "avr.builder" in (node.module or ""):
                assert not {each.name for each in node.names} & set(builder.__all__), path
