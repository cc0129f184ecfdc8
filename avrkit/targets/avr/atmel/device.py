"""The names that Atmel's device files, such as m128def.inc, give. Most come from avr-libc."""

import re
from collections.abc import Mapping
from functools import cache

from avrkit.machine.chip import Chip
from avrkit.sources import limits
from avrkit.sources.gather import StandIn
from avrkit.targets.avr.chips import ATMEGA128
from avrkit.targets.avr.toolchain.build import preprocess

_VECTORS = (
    "int0 int1 int2 int3 int4 int5 int6 int7 oc2 ovf2 icp1 oc1a oc1b ovf1 oc0 ovf0 spi urxc0 udre0 "
    "utxc0 adcc erdy aci oc1c icp3 oc3a oc3b oc3c ovf3 urxc1 udre1 utxc1 twi spmr"
)
_FLASH_WORDS = ATMEGA128.flash_bytes // 2
_BOOT_WORDS = {"first": 512, "second": 1024, "third": 2048, "fourth": 4096}
_BOOT_WORDS |= {"small": _BOOT_WORDS["first"], "large": _BOOT_WORDS["fourth"]}
# What avr-libc does not give under these names.
_ATMEGA128_ONLY = {
    "pagesize": 128,
    "eepromend": 0xFFF,
    "eeadrbits": 12,
    "rww_start_addr": 0,
    "rww_stop_addr": _FLASH_WORDS - _BOOT_WORDS["large"] - 1,
    "nrww_start_addr": _FLASH_WORDS - _BOOT_WORDS["large"],
    "nrww_stop_addr": _FLASH_WORDS - 1,
    "int_vectors_size": 2 * (len(_VECTORS.split()) + 1),
    **{f"{size}bootstart": _FLASH_WORDS - words for size, words in _BOOT_WORDS.items()},
    **{f"{vector}addr": 2 * number for number, vector in enumerate(_VECTORS.split(), 1)},
}
# Registers whose bits are named by number, and older names that avr-libc has dropped.
_NUMBERED = "adch adcl spdr twbr twd udr0 udr1 cal eedr ocdr tcnt0_ ocr0_ tcnt2_ ocr2_"
_OLDER = {
    "gicr": "eimsk",
    "gimsk": "eimsk",
    "gifr": "eifr",
    "wdtcsr": "wdtcr",
    "wdtoe": "wdce",
    "ctc0": "wgm01",
    "pwm0": "wgm00",
    "ctc2": "wgm21",
    "pwm2": "wgm20",
    **{f"pwm{timer}{bit}": f"wgm{timer}{bit}" for timer in (1, 3) for bit in (0, 1)},
    **{f"ctc{timer}{bit}": f"wgm{timer}{bit + 2}" for timer in (1, 3) for bit in (0, 1)},
}
_DEFINE = re.compile(r"(?m)^#define ([A-Z]\w*+) (?:_SFR_\w++ ?)?\(?(\w++)\)?$")


def device_file(chip: Chip) -> StandIn:
    """What is included in place of any device file. The translation supplies the names."""
    # The last two lines serve sources that mix in avr-libc's macros.
    text = f"""\
#define _M{chip.label.removeprefix("ATmega")}DEF_INC_
#define __{chip.label}__ 1
#define _BV(bit) (1 << (bit))
#define _SFR_IO_ADDR(name) (name)
"""
    return StandIn(re.compile(r"\w{1,20}def\.inc", re.IGNORECASE), "atmel_device.inc", text)


@cache
def names(chip: Chip) -> Mapping[str, int]:
    """The value of each name, which is in lower case."""
    text = preprocess({"device.S": "#include <avr/io.h>\n"}, chip, limits.TOOLS, "-dM")
    texts = {name.lower(): value.lower() for name, value in _DEFINE.findall(text)} | _OLDER
    found = {f"{stem}{bit}": bit for stem in _NUMBERED.split() for bit in range(8)}
    for name, value in texts.items():
        value = texts.get(value, value)
        if re.fullmatch(r"0x[0-9a-f]++|0|[1-9]\d*+", value):
            found[name] = int(value, 0)
    found |= {f"signature_00{at}": found[f"signature_{at}"] for at in range(3)}
    found |= {
        "flashend": chip.flash_bytes // 2 - 1,
        "ioend": chip.ram.start - 1,
        "sram_start": chip.ram.start,
        "sram_size": len(chip.ram),
    }
    return found | (_ATMEGA128_ONLY if chip.name == ATMEGA128.name else {})
