"""Atmel's syntax beside avra, another assembler for it.

Where avra departs from Atmel's manual, test_atmel.py follows the manual and nothing here depends
on it. avra lacks `?:`, abs(), strlen(), .dd, `_` in numbers and escapes in characters. It reads 010
as ten, keeps eight bits in page(), and holds names in 32 bits. Its `>>` shifts zeros into a
negative, and its defined() sees names from later lines.
"""

import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from avrkit.targets.avr.atmel import device
from avrkit.targets.avr.chips import CHIPS
from avrkit.targets.own.user_kernel import build_text

DEVICE_FILE = Path("/usr/share/avra/m128def.inc")
pytestmark = pytest.mark.skipif(
    not (shutil.which("avra") and DEVICE_FILE.exists()), reason="needs Debian's avra"
)

SOURCES = {
    "comparisons": ".equ n = 4\nldi r16, (n==4)\nldi r16, (n>3)+(n!=1)*2\n.dw n<5, !n, n&&2",
    "macro arguments": """
        .macro put
        ldi @0, 1<<@1
        ldi @0, @1*2
        ldd r0, @2+@1
        .endm
        .macro twice
        put @0, @1, Y
        put @0, @1 + 1, z
        .endm
        twice r16, 1+2""",
    "local labels and recursion": """
        .macro wait
        loop: dec @0
        brne loop
        rjmp out
        nop
        out:
        .endm
        .macro shifts
        .if @0 > 0
        lsl r2
        shifts @0-1
        .endif
        .endm
        wait r16
        shifts 3
        wait r17""",
    "numeric targets": ".equ t = 3\nrjmp 3\nbrne 0\njmp 5\ncall t\nrcall t+1\nbrbs 1, 2\nrjmp 0x20",
    "strings": '.db "a\\n", 0\n.db "C:\\", \'#\' - 1, "x;y"\n.db 1\n.db "$F @"\nnop',
    "labels": """
        ldi r16, high(2*t)+1
        ldi r16, low(t<<1)+1
        ldi r16, t>>8
        ldi r16, (2*t) & 0xff
        ldi r16, low(3*t)
        subi r16, high(-t)
        subi r16, low(-2*t)
        ldi r16, byte3(2*t)
        ldi r16, (e-t)*2
        ldi r16, e>t
        ldi r16, low(buffer)+1
        ldi r16, buffer/256
        ldi r16, byte3(buffer)
        subi r16, low(-buffer)
        ldd r0, Y+last-buffer
        lds r0, buffer+2
        sts last, r0
        .org 0x123
        t: .db low(t), high(t), low(2*t), e-t
        .dw e-PC, t, 2*t, buffer, saved
        e: jmp t+1
        .dseg
        .org 0x2f0
        buffer: .byte 2*3
        last: .byte 1
        .eseg
        .org 3
        saved: .db 1""",
    "PC": "nop\n.org PC+2\n.set back = PC\nldi r16, PC\nrjmp back\n.org (PC+15) & 0xfff0\nrjmp PC",
    "variables": ".set i = 1\nldi r16, i\n.set i = i*2\nldi r16, I\nldi r16, k/2\n.equ k = -7",
    "conditions": """
        .ifdef SPH
        ldi r16, 1
        .else
        ldi r16, 2
        .endif
        .ifndef RAMEND
        .equ RAMEND = 0x45f
        .endif
        ldi r16, high(ramend)
        .if defined(never)
        ldi r16, 3
        .elif SRAM_SIZE > 2048
        .ifndef nothing
        ldi r16, 4
        .endif
        .else
        ldi r16, 5
        .endif
        .dw FLASHEND, log2(SRAM_SIZE)
        sbi ddrb, pb3""",
}


def by_avra(text, folder):
    """Its flash, with zeros where it puts nothing."""
    (folder / "k.asm").write_text(text + "\n")
    done = subprocess.run(["avra", "k.asm"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    flash = bytearray()
    for record in (folder / "k.hex").read_text().split():
        count, high, low, kind, *data, _ = bytes.fromhex(record[1:])
        if kind == 0:
            flash = flash.ljust(256 * high + low, b"\0")
            flash[256 * high + low : 256 * high + low + count] = data
    return bytes(flash)


@pytest.mark.parametrize("name", SOURCES)
def test_the_machine_code_is_the_same(name, tmp_path):
    text = f'.include "m128def.inc"\nnop\n{SOURCES[name]}'
    assert build_text(text, "k.asm").program.flash == by_avra(text, tmp_path)


@pytest.mark.parametrize("chip", CHIPS.values(), ids=CHIPS)
def test_the_device_s_names_have_atmel_s_values(chip, tmp_path):
    file = DEVICE_FILE.with_name(device.file_name(chip))
    names = re.findall(r"(?m)^\.equ\s+(\w+)", file.read_text())
    known = [name for name in names if name.lower() in device.names(chip)]
    assert len(known) > 0.9 * len(names)
    text = f'.include "{file.name}"\nnop\n' + "\n".join(f".dw lwrd({name})" for name in known)
    assert build_text(text, "k.asm", chip).program.flash == by_avra(text, tmp_path)


def expression(rng, depth, names):
    """Text with few parentheses, so that precedence decides. Nothing in it divides by zero."""
    if depth == 0:
        n = rng.randrange(40)
        return rng.choice(
            [f"{n}", f"0x{n:x}", f"${n:X}", f"0b{n:b}", f"'{chr(97 + n % 26)}'", *names]
        )
    a, b = (expression(rng, rng.randrange(depth), names) for _ in "ab")
    small = rng.randrange(1, 5)
    symbol = rng.choice(
        ["+", "-", "*", "&", "|", "^", "==", "!=", "<", "<=", ">", ">=", "&&", "||"]
    )
    function = rng.choice(["low", "HIGH", "byte2", "byte3", "lwrd", "hwrd", "-", "~", "!"])
    return rng.choice(
        [
            *[f"{a} {symbol} {b}"] * 5,
            f"{a} {rng.choice('/%')} {small} {symbol} {b}",
            f"({a} << {small} + 1)",
            f"(lwrd({a}) >> {small})",
            f"({function}({a})) {symbol} {b}",
        ]
    )


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.exhaustive) for seed in range(1, 30))]
)
def test_random_expressions(seed, tmp_path):
    """Labels make the assembler compute what avrkit otherwise does."""
    rng = random.Random(seed)
    rows = [".equ early = -9", ".macro m", ".dw lwrd(@0 * 3 - @1)", ".endm", "nop", "first: nop"]
    for names in (["early", "LATE"], ["first", "last", "cell", "PC"]) * 100:
        rows.append(f".dw lwrd({expression(rng, 3, names)})")
        rows.append(f"ldi r16, low({expression(rng, 2, names)})")
        rows.append(f"m {expression(rng, 1, names)}, {expression(rng, 1, names)}")
    text = "\n".join([".device ATmega128", *rows, "last: .equ late = 5\n.dseg\ncell: .byte 1"])
    ours, theirs = build_text(text, "k.asm").program.flash, by_avra(text, tmp_path)
    words = zip(rows[4:], range(0, len(theirs), 2), strict=True)
    assert [row for row, at in words if ours[at : at + 2] != theirs[at : at + 2]] == []
