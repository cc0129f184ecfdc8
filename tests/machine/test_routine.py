from concurrent.futures import ThreadPoolExecutor

import pytest
from support import SMALL_MUL, assemble, load

from avrkit import BuildError, InputError
from avrkit.machine.entry import Caller
from avrkit.spec.named_contracts import make_contract
from avrkit.targets.avr.program import AvrProgram
from avrkit.targets.avr.routine import AvrRoutine
from avrkit.targets.avr.simulator import core
from avrkit.targets.avr.toolchain.build import build


def test_the_trace_records_each_step():
    call = assemble(SMALL_MUL).call((0x02FF, 0x0403))
    trace = call.trace
    assert len(trace) == len(SMALL_MUL.splitlines())
    assert trace.clock[-1] == call.cycles == 41
    assert [trace.line(step) for step in (0, 7)] == ["k.S:1", "k.S:8"]
    assert (str(trace.instruction(7)), trace.d[7], trace.r[7]) == ("mul r22, r20", 0xFF, 3)
    assert trace.written[7] == 0xFF * 3
    assert list(trace.address[20:24]) == list(call.layout.buffers["z"])
    assert trace.sreg[-1] == call.outcome.state.sreg
    assert trace.sp[-1] == call.start.sp + 2


def test_a_run_goes_on_correctly_after_each_pause(monkeypatch):
    whole = load("opf_mul", 160).run(3, 5)
    expected = whole.result, whole.cycles, whole.trace.pc.tolist(), whole.instructions
    monkeypatch.setattr(core, "_STEPS_PER_SLICE", 7)
    run = load("opf_mul", 160).run(3, 5)
    assert (run.result, run.cycles, run.trace.pc.tolist(), run.instructions) == expected


def test_compiled_c_gets_its_data_bss_flash_constants_frame_and_libgcc():
    source = """
        #include <avr/pgmspace.h>
        static const uint8_t PROGMEM in_flash[] = {0, 10, 20, 30};
        volatile uint8_t given = 100, zeroed;
        void k(uint32_t *z, const uint16_t *a, const uint16_t *b) {
            volatile uint32_t frame[80];
            frame[*a] = (uint32_t)*a * *b;
            *z = frame[*a] + pgm_read_byte(&in_flash[*a]) + given++ + zeroed++;
        }"""
    routine = assemble(source, name="k.c")
    calls = [routine.call((3, 50_000)) for _ in range(2)]
    assert [call.result for call in calls] == [150_000 + 30 + 100] * 2
    assert 320 <= calls[0].stack_bytes < 340
    assert any(calls[0].trace.line(step) == "k.c:7" for step in range(len(calls[0].trace)))


def test_threads_do_not_share_a_core():
    kernels = [load("opf_mul", 512), load("product_scanning", 256)]
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(lambda n: kernels[n % 2].run(n, 3**100).correct, range(300)))


@pytest.mark.parametrize(
    ("addresses", "complaint"),
    [
        ({"z": 0x200, "a": 0x203, "b": 0x300}, "a overlaps z"),
        ({"z": 0x10FE, "a": 0x200, "b": 0x300}, "z does not fit"),
        ({"z": 0x80, "a": 0x200, "b": 0x300}, "z does not fit"),
        ({"z": 0x200, "a": 0x300}, "an address for each of z, a, b"),
        ({"z": 0x200, "a": 0x300, "b": 0x300}, "must be equal"),
    ],
)
def test_bad_addresses_are_refused(addresses, complaint):
    with pytest.raises(InputError, match=complaint):
        assemble(SMALL_MUL).call((3, 5), Caller(addresses))


def test_an_assembler_error_names_its_line():
    with pytest.raises(BuildError, match=r"k\.S:2"):
        assemble("nop\nldd r2, Y+64")


def test_a_missing_function_lists_those_that_exist():
    with pytest.raises(InputError, match="Choose from: here"):
        AvrRoutine(build({"k.S": "here: ret\n"}), "there", make_contract("mul", 16))


def test_too_much_static_data_is_refused():
    with pytest.raises(BuildError):
        assemble("ret\n.section .bss\n.space 5000")


@pytest.mark.parametrize(
    "content", [b"", b"not an ELF file at all" * 9, b"\x7fELF\1\1\1" + bytes(99)]
)
def test_garbage_is_no_program(content):
    with pytest.raises(BuildError, match="not an AVR program"):
        AvrProgram(content)
