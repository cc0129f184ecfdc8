"""The names that TI's headers give the multiplier's registers, and stand-ins for those headers."""

from functools import cache

from avrkit.targets.msp430.chips import Msp430Chip, multiplier_addresses

_BITS = {"GIE": 0x8}
_WIDE_BITS = {"MPYC": 0x1, "MPYFRAC": 0x4, "MPYSAT": 0x8, "MPYDLYWRTEN": 0x100, "MPYDLY32": 0x200}
_STRING_H = """#include <stddef.h>
void *memcpy(void *to, const void *from, size_t n);
void *memset(void *to, int byte, size_t n);
"""


@cache
def device_names(chip: Msp430Chip) -> dict[str, int]:
    """What assembly may use with no definition. mspgcc also spells MPY as __MPY and MPY_."""
    registers = multiplier_addresses(chip).items()
    spelt = {form.format(name): at for name, at in registers for form in ("{}", "__{}", "{}_")}
    return spelt | _bits(chip)


def headers(chip: Msp430Chip) -> dict[str, str]:
    """By their names. Assembly knows the registers without them."""
    features = [chip.name.upper(), "MSP430_HAS_MPY" + "32" * (chip.multiplier_bits == 32)]
    rows = [
        "#pragma once",
        *(f"#define __{feature}__ 1" for feature in features),
        "#ifndef __ASSEMBLER__",
        *(
            f"#define {name} (*(volatile unsigned *){address:#x})"
            for name, address in multiplier_addresses(chip).items()
        ),
        *(f"#define {name} {mask:#x}" for name, mask in _bits(chip).items()),
        "#endif\n",
    ]
    others = dict.fromkeys((f"{chip.name}.h", "io.h"), "#include <msp430.h>\n")
    return {"msp430.h": "\n".join(rows), **others, "string.h": _STRING_H}


def _bits(chip: Msp430Chip) -> dict[str, int]:
    return _BITS | _WIDE_BITS if chip.multiplier_bits == 32 else _BITS
