"""The names that Atmel's m128def.inc gives, in lower case. Most values come from avr-libc."""

import re
from collections.abc import Mapping
from functools import cache

from avrkit.sources import limits
from avrkit.sources.gather import StandIn
from avrkit.targets.avr import chips as chip
from avrkit.targets.avr.toolchain.build import preprocess

# For any of Atmel's device files. It can be this short since the translation supplies the names.
# The last two lines serve sources that mix in avr-libc's macros.
DEVICE_FILE = StandIn(
    re.compile(r"\w{1,20}def\.inc", re.IGNORECASE),
    "atmel_device.inc",
    """\
#define _M128DEF_INC_
#define __ATmega128__ 1
#define _BV(bit) (1 << (bit))
#define _SFR_IO_ADDR(name) (name)
""",
)
_VECTORS = (
    "int0 int1 int2 int3 int4 int5 int6 int7 oc2 ovf2 icp1 oc1a oc1b ovf1 oc0 ovf0 spi urxc0 udre0 "
    "utxc0 adcc erdy aci oc1c icp3 oc3a oc3b oc3c ovf3 urxc1 udre1 utxc1 twi spmr"
)
_FLASH_WORDS = chip.FLASH_BYTES // 2
_BOOT_WORDS = {"first": 512, "second": 1024, "third": 2048, "fourth": 4096}
_BOOT_WORDS |= {"small": _BOOT_WORDS["first"], "large": _BOOT_WORDS["fourth"]}
_MEMORIES = {
    "flashend": _FLASH_WORDS - 1,
    "pagesize": 128,
    "ioend": chip.RAM_START - 1,
    "sram_start": chip.RAM_START,
    "sram_size": chip.RAM_END + 1 - chip.RAM_START,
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


@cache
def names() -> Mapping[str, int]:
    text = preprocess({"device.S": "#include <avr/io.h>\n"}, limits.TOOLS, "-dM")
    texts = {name.lower(): value.lower() for name, value in _DEFINE.findall(text)} | _OLDER
    found = {f"{stem}{bit}": bit for stem in _NUMBERED.split() for bit in range(8)}
    for name, value in texts.items():
        value = texts.get(value, value)
        if re.fullmatch(r"0x[0-9a-f]++|0|[1-9]\d*+", value):
            found[name] = int(value, 0)
    return found | {f"signature_00{at}": found[f"signature_{at}"] for at in range(3)} | _MEMORIES
