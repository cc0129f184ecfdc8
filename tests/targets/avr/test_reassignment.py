"""The search for other registers: what it saves, and all that it must leave alone."""

from random import Random

import pytest

import avrkit
from avrkit.builder import R0, R1, load, point, store
from avrkit.targets.avr.builder.reassignment import search
from avrkit.targets.listing import Line


def reassigned(text, registers=range(2, 32)):
    lines = [Line(f"        {each.strip()}", (), "k.py", 1) for each in text.split("|")]
    return [" ".join(line.text.split()) for line in search.reassigned(lines, registers)]


def mnemonics(lines):
    return [line.split()[0] for line in lines]


PARKED = "mul r24, r25 | mov r19, r0 | mov r22, r1"
SPLIT = f"{PARKED} | push r19 | push r22"


def test_two_movs_become_one_movw():
    product, copy, low, high = reassigned(SPLIT)
    even = int(low.removeprefix("push r"))
    assert (product, copy, high) == ("mul r24, r25", f"movw r{even}, r0", f"push r{even + 1}")


def test_it_uses_only_the_registers_that_it_is_given():
    assert mnemonics(reassigned(SPLIT, [19, 22, 24])).count("mov") == 2
    assert "movw r22, r0" in reassigned(SPLIT, [19, 22, 23])


def test_a_constant_keeps_its_byte_in_the_upper_registers():
    assert "movw r2, r0" in reassigned(SPLIT, [2, 3, 19, 22])
    code = reassigned(f"{PARKED} | subi r19, 1 | push r19 | push r22", [2, 3, 19, 22])
    assert "movw" not in mnemonics(code)


@pytest.mark.parametrize("use", ["st X+, r0", "ld r0, -X", "adiw r26, 1"])
def test_a_pointer_keeps_its_registers(use):
    code = reassigned(
        f"pop r26 | pop r27 | {PARKED} | {use} | push r19 | push r22", [19, 22, 26, 27]
    )
    assert code[:2] == ["pop r26", "pop r27"]
    assert "movw" not in mnemonics(code)


@pytest.mark.parametrize(
    "line", ["brne .+2", "call f", "sbrc r24, 0", "again:", "push R19", "lds r2, 0x100", "lpm"]
)
def test_code_that_it_cannot_follow_is_kept(line):
    assert reassigned(f"{SPLIT} | {line}") == [*SPLIT.split(" | "), line]


def random_generator(seed, is_reassigned):
    """Cramped code that parks products, adds, copies, and uses constants."""

    def generator(asm, n):
        random = Random(seed)
        z, a, b = (point(asm, letter, name).cells(n) for letter, name in ("Yz", "Xa", "Zb"))
        held = load(asm, "a", a) + load(asm, "b", b)
        asm.release(*a[0].pointer.registers, *b[0].pointer.registers)
        asm.clc()
        for _ in range(40):
            x, y = random.sample(held, 2)
            if random.random() < 0.8:
                asm.mul(x, y)
                x, y = R0, R1
            new = load(asm, "copy", [x, y])
            for byte in new:
                if byte.number >= 16 and random.random() < 0.2:
                    asm.subi(byte, 77)
                old = held.pop(random.randrange(len(held)))
                total, term = random.sample([byte, old], 2)
                random.choice([asm.add, asm.adc, asm.sbc, asm.eor])(total, term)
                asm.release(term)
                held.append(total)
        for total, term in zip(held[:n], held[n:], strict=True):
            asm.adc(total, term)
        store(asm, z, held[:n])
        if is_reassigned:
            asm.reassign_registers()

    return generator


def runs_of(seed, is_reassigned):
    kernel = avrkit.build(random_generator(seed, is_reassigned), lambda a, b: a ^ b, bits=96)
    random = Random(seed)
    return [kernel.run(random.getrandbits(96), random.getrandbits(96)) for _ in range(3)]


@pytest.mark.parametrize("seed", range(4))
def test_random_code_gives_the_same_results_in_fewer_cycles(seed, monkeypatch):
    monkeypatch.setattr(search, "MOST_TRIALS", 100_000)
    for before, after in zip(runs_of(seed, False), runs_of(seed, True), strict=True):
        assert after.result == before.result
        assert after.cycles < before.cycles


def test_that_comparison_catches_a_search_that_swaps_a_subtraction(monkeypatch):
    monkeypatch.setattr(search, "MOST_TRIALS", 100_000)
    monkeypatch.setattr("avrkit.targets.avr.builder.reassignment.values._COMMUTATIVE", ("sbc",))
    assert runs_of(0, True)[0].result != runs_of(0, False)[0].result
