"""All 65536 first words, decoded by the table and by binutils."""

import re
import struct

from avrkit.host import programs, toolchain
from avrkit.targets.avr.decode import decode
from avrkit.targets.avr.instructions import EXTENDED_OPS, OPS

# binutils knows the instructions of every AVR. Ours lack these.
OTHER_CHIPS = {"des", "lac", "las", "lat", "xch", ".word"}


def parts(text):
    mnemonic, _, operands = text.partition(" ")
    return mnemonic, [
        int(word, 0) if re.fullmatch(r"0x\w+|\d+", word) else word
        for word in operands.replace(",", " ").split()
    ]


def as_binutils_writes_it(instruction):
    mnemonic, operands = parts(str(instruction))
    if mnemonic in ("clr", "lsl", "rol", "tst"):
        return instruction.op.mnemonic, operands * 2
    if instruction.fields.get("q") == 0:
        return mnemonic[:2], [word.removesuffix("+0") for word in operands]
    return mnemonic, operands


def test_every_word_decodes_as_objdump_says(tmp_path):
    image = tmp_path / "words.bin"
    image.write_bytes(b"".join(struct.pack("<HH", word, 0x0123) for word in range(65536)))
    gcc = toolchain.avr_gcc()
    command = [gcc.path.with_name("avr-objdump"), "-D", "-z", "-b", "binary", "-m", "avr:51", image]
    listing = programs.run(command, env=gcc.env).stdout
    rows = re.findall(r"^ *(\w+):\t[0-9a-f ]+\t([^;\n]*)", listing, re.MULTILINE)
    theirs = {int(at, 16): parts(" ".join(text.split())) for at, text in rows}

    seen = set()
    for word in range(65536):
        instruction, expected = decode(word, 0x0123), theirs[4 * word]
        if expected[0] in OTHER_CHIPS or expected == ("spm", ["Z+"]):
            assert instruction is None, hex(word)
        else:
            assert as_binutils_writes_it(instruction) == expected, hex(word)
            assert instruction.op.words == (1 if 4 * word + 2 in theirs else 2)
            seen.add(instruction.op)
    assert seen == {*OPS, *EXTENDED_OPS}
