"""The Arduino library, built by the IDE's own builder and run on simavr's model of the board."""

import ctypes
import re
import shutil
from functools import cache
from pathlib import Path

import pytest
from exports import binutil, complaints, gcc, sources
from peers import peer_of
from support import case, leaks_of, load

import avrkit
from avrkit.cli.main import main
from avrkit.host import programs
from avrkit.host.native import load_native
from avrkit.host.toolchain import simavr
from avrkit.targets.avr.program import AvrProgram
from avrkit.targets.avr.routine import AvrRoutine
from avrkit.targets.chips import find_chip

HARDWARE = Path("/usr/share/arduino/hardware")
BOARDS = {"atmega328p": "uno", "atmega2560": "mega:cpu=atmega2560"}
UNO_FLASH = 32256  # Its boot loader takes the rest.
SKETCH = "examples/KeyExchange/KeyExchange.ino"
needs_arduino = pytest.mark.skipif(
    not (shutil.which("arduino-builder") and HARDWARE.exists()),
    reason="needs Debian's arduino-builder and arduino-core-avr",
)


@cache
def board():
    native = load_native(Path(__file__).with_name("board.c"), simavr())
    native.read_line.restype = ctypes.c_char_p
    return native


@pytest.fixture
def upload(tmp_path, tmp_path_factory):
    """Builds a sketch with the libraries in `tmp_path / "libraries"`, and starts the board."""
    cores, built = tmp_path_factory.getbasetemp() / "cores", tmp_path / "built"
    cores.mkdir(exist_ok=True)
    built.mkdir()

    def start(sketch, chip="atmega328p"):
        options = {
            "-tools": built,
            "-libraries": tmp_path / "libraries",
            "-fqbn": f"arduino:avr:{BOARDS[chip]}",
            "-build-path": built,
            "-build-cache": cores,
            "-warnings": "all",
            # Debian 12's core needs this for any sketch, since its avr-gcc defines it only for C.
            "-prefs": "compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__",
        }
        hardware = "-hardware", HARDWARE, "-hardware", "/usr/share/arduino-builder"
        words = [word for option in options.items() for word in option]
        done = programs.run(["arduino-builder", *hardware, *words, sketch])
        assert done.returncode == 0, done.stderr
        assert not re.search(r"(?im)^warning|/libraries/.*warning", done.stdout + done.stderr)
        binutil(built, "objcopy", "-O", "binary", f"{sketch.name}.elf", "flash")
        flash = (built / "flash").read_bytes()
        assert board().switch_on(chip.encode(), flash, len(flash))
        return len(flash)

    return start


def answer(typed=""):
    """What the sketch prints until it asks for more, as {label: rest of the line}."""
    board().type(typed.encode())
    found = {}
    while (line := board().read_line()) and not line.startswith(b"Send "):
        label, rest = line.decode().strip().split(": ")
        found[label] = rest.lower()
    return found


@needs_arduino
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("x25519", {}),
        ("p256_scalar_mul", {}),
        case("p192_public_key", {"field": "plain"}, is_quick=False),
    ],
)
def test_the_example_agrees_with_openssl_on_an_uno_and_leaves_room(name, options, tmp_path, upload):
    kernel, library = load(name, **options), tmp_path / "libraries/mine"
    kernel.export(library, arduino=True)
    flash_bytes = upload(library / SKETCH)
    peer, printed = peer_of(kernel), answer()
    assert printed.pop("Self-test") == "pass"
    a, public_a, b, secret = map(bytes.fromhex, printed.values())
    assert (public_a, secret) == (peer.public_key(a), peer.secret(b, public_a))
    assert UNO_FLASH - flash_bytes >= 4096
    assert board().spare_ram() >= 512


@needs_arduino
@pytest.mark.exhaustive
@pytest.mark.parametrize("name", ["x25519", "p256_scalar_mul"])
def test_an_exchange_at_the_terminal_after_bad_typing_and_bad_keys(name, tmp_path, upload):
    load(name).export(tmp_path / "libraries/mine", arduino=True)
    upload(tmp_path / "libraries/mine" / SKETCH)
    answer()
    peer, ours, theirs = peer_of(load(name)), (3**161).to_bytes(32), (5**110).to_bytes(32)
    key, good = ours.hex(), peer.public_key(ours).hex()
    for typed in (key[1:], f"{key}0", f"{key[1:]}g", key * 5):
        assert answer(f"{typed}\n") == {}
    if name == "x25519":
        bad_points = ["01" + "00" * 31]
    else:
        bad_points = [f"02{good[2:]}", f"{good[:-2]}00"]
        assert answer(f"{int(load(name).order):x}\n") == {"Refused": "those bytes make no key."}
    replies = dict.fromkeys(bad_points, ("Refused", "that is no good public key."))
    shared = peer.secret(theirs, bytes.fromhex(good))
    replies[peer.public_key(theirs).hex(":").upper()] = "Shared secret", shared.hex()
    for point, (label, reply) in replies.items():
        assert answer(f"{key}\n") == {"Public key": good}
        assert answer(f"{point}\r\n") == {label: reply}


@needs_arduino
@pytest.mark.exhaustive
def test_the_self_test_notices_a_broken_kernel(tmp_path, upload):
    paths = load("x25519").export(tmp_path / "libraries/mine", arduino=True)
    (product,) = (path for path in paths if path.name.endswith("_mul.S"))
    product.write_text(product.read_text().replace("adc ", "add "))
    upload(tmp_path / "libraries/mine" / SKETCH)
    assert answer()["Self-test"] == "fail"


# Each result overwrites an operand, as the header allows.
BOTH = """
#include <avrkit_x25519.h>
#include <nist.h>
void show(const char *label, uint8_t status, const uint8_t *secret) {
  Serial.print(label);
  Serial.print(status);
  for (int i = 0; i < 32; i++) Serial.print(256 + secret[i], HEX);
  Serial.println();
}
void setup() {
  uint8_t key[32], point[NIST_PUBLIC_KEY_BYTES], status;
  Serial.begin(9600);
  memset(key, 7, 32);
  status = x25519_key_pair(point, key, key);
  show("x25519: ", status | x25519_shared_secret(key, key, point), key);
  memset(key, 7, 32);
  status = nist_key_pair(point, key, key);
  show("nist: ", status | nist_shared_secret(point, key, point), point);
  Serial.println("Send nothing.");
}
void loop() {}
"""


@needs_arduino
@pytest.mark.exhaustive
def test_two_libraries_in_one_sketch_and_one_of_them_renamed(tmp_path, upload):
    load("x25519").export(tmp_path / "libraries/a", arduino=True)
    load("p256_scalar_mul").export(tmp_path / "libraries/b", name="nist", arduino=True)
    (sketch := tmp_path / "Both/Both.ino").parent.mkdir()
    sketch.write_text(BOTH)
    upload(sketch, "atmega2560")
    printed, key = answer(), bytes([7] * 32)
    for label, name in (("x25519", "x25519"), ("nist", "p256_scalar_mul")):
        peer = peer_of(load(name))
        secret = peer.secret(key, peer.public_key(key))
        assert printed[label] == "0" + "".join(f"{256 + byte:x}" for byte in secret)


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("name", "chip"), [("x25519", "atmega328p"), ("p256_public_key", "atmega2560")]
)
def test_the_assembly_in_a_library_is_constant_time_and_costs_what_was_measured(
    name, chip, tmp_path
):
    kernel = load(name, chip=chip)
    kernel.export(tmp_path, arduino=True)
    (tmp_path / "main.c").write_text("int main(void) { return 0; }")
    gcc(tmp_path, "main.c", *sources(tmp_path / "src"), chip=chip)
    program = AvrProgram((tmp_path / "a.out").read_bytes(), find_chip(chip))
    sample = kernel.internals.sample
    call = AvrRoutine(program, name, sample.routine.contract).call(sample.operands)
    assert call.is_right
    assert call.cycles == sample.cycles
    assert leaks_of(call) == []


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("name", "chip", "words"),
    [
        ("x25519", "atmega168", "bytes of flash"),
        ("p256_scalar_mul", "atxmega128a1", "writes SP as a classic AVR needs"),
        ("p192_window", "atmega328p", "bytes of RAM"),
    ],
)
def test_a_board_that_cannot_run_it_stops_the_build(name, chip, words, tmp_path):
    load(name).export(tmp_path, arduino=True)
    assert words in complaints(tmp_path / "src", chip)


def test_the_command_makes_a_folder_and_keeps_an_edited_sketch(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["export", "p192_public_key", "--arduino"]) == 0
    library = tmp_path / "p192_public_key"
    assert {path.name for path in library.iterdir()} == {"library.properties", "src", "examples"}
    header = (library / "src/avrkit_p192.h").read_text()
    assert all(words in header for words in ("NO AUDIT", "NO DEFENCE", "TOO SMALL"))
    (library / SKETCH).write_text("mine")
    assert main(["export", "p192_public_key", "--arduino"]) != 0
    assert "exists and is different" in capsys.readouterr().err
    assert (library / SKETCH).read_text() == "mine"


@pytest.mark.parametrize("name", ["karatsuba", "glv_point_double"])
def test_only_a_key_exchange_becomes_a_library(name, tmp_path):
    with pytest.raises(avrkit.InputError, match="Choose x25519 or p256_scalar_mul"):
        load(name).export(tmp_path, arduino=True)
    assert not any(tmp_path.iterdir())


def test_nor_does_one_that_would_give_its_key_away(tmp_path):
    leaky = "void f(char *z, char *a, char *b) { if (*a & 1) *z = *b; }"
    kernel = avrkit.load("p192_public_key", mul=avrkit.build(leaky, "mul", 192))
    with pytest.raises(avrkit.InputError, match="not constant-time"):
        kernel.export(tmp_path, arduino=True)
