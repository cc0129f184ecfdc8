"""The names that Atmel's device files, such as m128def.inc, give. Most come from avr-libc."""

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from avrkit.machine.chip import Chip
from avrkit.sources import limits
from avrkit.sources.gather import StandIn
from avrkit.targets.avr.toolchain.build import preprocess


class _Extras(NamedTuple):
    """What avr-libc does not give under Atmel's names."""

    vectors: str = ""  # In order, after the reset's.
    least_boot_words: int = 0
    numbered: str = ""  # The stems of the names of a register's eight bits.
    values: Mapping[str, int | str] = {}  # A text is the name that avr-libc has.


_NUMBERED = "adch adcl spdr twbr twd cal eedr tcnt0_ tcnt2_"
_NEWER_NUMBERED = "ocr0a_ ocr0b_ ocr2a_ ocr2b_ udr0_ eear gpior0 gpior1 gpior2"
_NEWER_VALUES: dict[str, int | str] = {
    "umsel0": "umsel00",
    "umsel1": "umsel01",
    "toie2a": "toie2",
    "psr2": "psrasy",
    "psr10": "psrsync",
    "ucpha0": "ucsz00",
    "udord0": "ucsz01",
    # avr-libc numbers the ATmega328P's from 0, though the register's bit 0 is reserved.
    **{f"{stem}{bit}": bit + 1 for stem in ("twam", "twamr") for bit in range(7)},
}
_EXTRAS = {
    "atmega128": _Extras(
        "int0 int1 int2 int3 int4 int5 int6 int7 oc2 ovf2 icp1 oc1a oc1b ovf1 oc0 ovf0 spi urxc0 "
        "udre0 utxc0 adcc erdy aci oc1c icp3 oc3a oc3b oc3c ovf3 urxc1 udre1 utxc1 twi spmr",
        512,
        "udr0 udr1 ocdr ocr0_ ocr2_",
        {
            "gicr": "eimsk",
            "gimsk": "eimsk",
            "gifr": "eifr",
            "wdtcsr": "wdtcr",
            "wdtoe": "wdce",
            **{f"ctc{timer}": f"wgm{timer}1" for timer in (0, 2)},
            **{f"pwm{timer}": f"wgm{timer}0" for timer in (0, 2)},
            **{f"pwm{timer}{bit}": f"wgm{timer}{bit}" for timer in (1, 3) for bit in (0, 1)},
            **{f"ctc{timer}{bit}": f"wgm{timer}{bit + 2}" for timer in (1, 3) for bit in (0, 1)},
        },
    ),
    "atmega328p": _Extras(
        "int0 int1 pci0 pci1 pci2 wdt oc2a oc2b ovf2 icp1 oc1a oc1b ovf1 oc0a oc0b ovf0 spi urxc "
        "udre utxc adcc erdy aci twi spmr",
        256,
        _NEWER_NUMBERED,
        _NEWER_VALUES | {"xramend": 0, "extref": "extrf"},
    ),
    "atmega2560": _Extras(
        "int0 int1 int2 int3 int4 int5 int6 int7 pci0 pci1 pci2 wdt oc2a oc2b ovf2 icp1 oc1a oc1b "
        "oc1c ovf1 oc0a oc0b ovf0 spi urxc0 udre0 utxc0 aci adcc erdy icp3 oc3a oc3b oc3c ovf3 "
        "urxc1 udre1 utxc1 twi spmr icp4 oc4a oc4b oc4c ovf4 icp5 oc5a oc5b oc5c ovf5 urxc2 udre2 "
        "utxc2 urxc3 udre3 utxc3",
        512,
        f"{_NEWER_NUMBERED} udr1_ udr2_ udr3_ icr5l ocdr",
        _NEWER_VALUES | {"rampz1": 1},
    ),
}
_DEFINE = re.compile(r"(?m)^#define ([A-Z]\w*+) (?:_SFR_\w++ ?)?\(?(\w++)\)?$")
FILE_NAME = re.compile(r"\w{1,20}def\.inc", re.IGNORECASE)


def file_name(chip: Chip) -> str:
    return f"m{chip.label.removeprefix('ATmega')}def.inc"


def device_file(chip: Chip) -> StandIn:
    """What is included in place of any device file. The translation supplies the names."""
    # The last two lines serve sources that mix in avr-libc's macros.
    text = f"""\
#define _{file_name(chip).upper().replace(".", "_")}_
#define __{chip.label}__ 1
#define _BV(bit) (1 << (bit))
#define _SFR_IO_ADDR(name) (name)
"""
    return StandIn(FILE_NAME, "atmel_device.inc", text)


@cache
def names(chip: Chip) -> Mapping[str, int]:
    """The value of each name, which is in lower case."""
    extras = _EXTRAS.get(chip.name, _Extras())
    text = preprocess({"device.S": "#include <avr/io.h>\n"}, chip, limits.TOOLS, "-dM")
    texts = {name.lower(): value.lower() for name, value in _DEFINE.findall(text)}
    texts |= {name: str(value) for name, value in extras.values.items()}
    stems = f"{_NUMBERED} {extras.numbered}".split()
    found = {f"{stem}{bit}": bit for stem in stems for bit in range(8)}
    for name, value in texts.items():
        value = texts.get(value, value)
        if re.fullmatch(r"0x[0-9a-f]++|0|[1-9]\d*+", value):
            found[name] = int(value, 0)
    found |= {f"signature_00{at}": found[f"signature_{at}"] for at in range(3)}
    found |= {
        "ioend": chip.ram.start - 1,
        "sram_start": chip.ram.start,
        "sram_size": len(chip.ram),
        "eepromend": found["e2end"],
        "eeadrbits": found["e2end"].bit_length(),
        "pagesize": found["spm_pagesize"] // 2,
    }
    return found | _flash_names(chip.flash_bytes // 2, extras)


def _flash_names(words: int, extras: _Extras) -> dict[str, int]:
    """All are addresses of words."""
    vectors = extras.vectors.split()
    doublings = {"first": 0, "second": 1, "third": 2, "fourth": 3, "small": 0, "large": 3}
    boot = {size: words - (extras.least_boot_words << n) for size, n in doublings.items()}
    return {
        "flashend": words - 1,
        "rww_start_addr": 0,
        "rww_stop_addr": boot["large"] - 1,
        "nrww_start_addr": boot["large"],
        "nrww_stop_addr": words - 1,
        "int_vectors_size": 2 * (len(vectors) + 1),
        **{f"{size}bootstart": start for size, start in boot.items()},
        **{f"{vector}addr": 2 * number for number, vector in enumerate(vectors, 1)},
    }
