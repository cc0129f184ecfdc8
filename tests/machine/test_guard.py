import signal

import pytest
from support import SMALL_MUL, altered, assemble

from avrkit import KernelFault
from avrkit.machine import routine as routine_module

Z, A = "movw r30, r24\n", "movw r30, r22\n"
SET_SP = "ldi r26, lo8({0})\nldi r27, hi8({0})\nout 0x3e, r27\nout 0x3d, r26\n"


@pytest.mark.parametrize(
    ("source", "reason", "line", "words"),
    [
        (Z + "std Z+4, r1\nret", "bad_store", 2, "z[4], outside z's 4 bytes"),
        (Z + "st -Z, r1\nret", "bad_store", 2, "z[-1]"),
        (A + "ldd r0, Z+2\nret", "bad_load", 2, "a[2], outside a's 2 bytes"),
        (A + "st Z, r1\nret", "bad_store", 2, "operands are read-only"),
        ("nop\nsts 0x1100, r1\nret", "bad_store", 2, "past the end of RAM"),
        ("ser r30\nser r31\nstd Z+63, r1\nret", "bad_store", 3, "address 0x3e"),
        ("clr r26\nclr r27\nst X, r1\nret", "bad_store", 3, "a register"),
        ("sts 0x5d, r1\nret", "bad_store", 1, "in I/O"),
        ("in r30, 0x3d\nin r31, 0x3e\nst Z, r1\nret", "bad_store", 3, "not above SP"),
        ("in r30, 0x3d\nin r31, 0x3e\nstd Z+1, r1\nret", "bad_store", 3, "the return address"),
        ("ser r31\nlpm\nret", "bad_flash_load", 2, "outside the program"),
        ("nop\n1: push r1\nrjmp 1b", "stack_overflow", 2, "stack overflowed"),
        ("nop\nrcall k", "stack_overflow", 2, "endless recursion"),
        (SET_SP.format(0x20) + "push r1\nret", "stack_overflow", 5, "stack overflowed"),
        (SET_SP.format(0x100) + Z + "st Z, r1\nret", "stack_overflow", 6, "stack overflowed"),
        (SET_SP.format(0x8000) + "push r1\nret", "stack_underflow", 5, "SP at 0x8000"),
        ("pop r0\nret", "stack_underflow", 1, "every push has its pop"),
        ("push r1\nret", "stack_underflow", 2, "every push has its pop"),
        ("ser r18\npush r18\npush r18\nret", "outside_code", 4, "returns to an address outside"),
        ("nop\nnop", "outside_code", 2, "ran off the end"),
        ("jmp 0x1fffe\nret", "outside_code", 1, "leads outside"),
        ("rjmp .-100\nret", "outside_code", 1, "leads outside"),
        ("ser r31\nicall\nret", "outside_code", 2, "leads outside"),
        ("nop\n.word 0xffff\nret", "invalid", 1, "the word 0xffff"),
        ("nop\n.word 0x9200", "invalid", 1, "no whole instruction"),
        ("nop\nld r26, X+\nret", "undefined", 2, "undefined"),
        ("nop\nst -Z, r31\nret", "undefined", 2, "undefined"),
        ("nop\nout 0x3b, r1\nret", "io", 2, "only SREG, SPL and SPH"),
        ("nop\nin r0, 0x16\nret", "io", 2, "I/O register"),
        ("nop\nsbi 0x18, 0\nret", "io", 2, "I/O register"),
        *(
            (f"nop\n{op}\nret", "system", 2, f"`{op}`")
            for op in ["sleep", "spm", "break", "wdr", "reti", "elpm"]
        ),
        ("nop\n1: rjmp 1b", "budget", 2, "never ends"),
    ],
)
def test_an_illegal_step_is_stopped_at_its_line(source, reason, line, words):
    with pytest.raises(KernelFault) as caught:
        assemble(source).call((3, 5))
    assert (caught.value.reason, caught.value.line) == (reason, f"k.S:{line}")
    assert words in str(caught.value)
    assert assemble(SMALL_MUL).call((3, 5)).result == 15


def test_a_skip_over_adiw_skips_nothing_more():
    plain = assemble(SMALL_MUL).call((0xFFFF, 0xFFFF))
    call = altered("clr r1\n", "sbrc r27, 0\nadiw r26, 12\nclr r1\n").call((0xFFFF, 0xFFFF))
    assert (call.cycles, call.outcome.state.data[1]) == (plain.cycles + 2, 0)


def test_the_budget_is_exact():
    routine = assemble(SMALL_MUL)
    cycles = routine.call((3, 5)).cycles
    assert routine.call((3, 5), max_cycles=cycles).result == 15
    with pytest.raises(KernelFault, match="budget is spent"):
        routine.call((3, 5), max_cycles=cycles - 1)


def test_the_trace_has_a_cap_and_the_count_does_not(monkeypatch):
    monkeypatch.setattr(routine_module, "MAX_TRACE_STEPS", 10)
    call = assemble(SMALL_MUL).call((3, 5))
    assert call.profile.cycles.sum() == call.cycles
    with pytest.raises(KernelFault, match=r"k\.S:11.* 10 instructions, and the trace is full"):
        _ = call.trace


def test_a_signal_interrupts_an_endless_kernel():
    endless = assemble("1: rjmp 1b")
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.1)
        with pytest.raises(KeyboardInterrupt):
            endless.call((3, 5), max_cycles=2**62)
    finally:
        signal.signal(signal.SIGALRM, previous)
    assert assemble(SMALL_MUL).call((3, 5)).result == 15
