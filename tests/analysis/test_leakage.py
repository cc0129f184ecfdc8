import pytest
from support import assemble, leaks_of

from avrkit.analysis.values.dataflow import dataflow
from avrkit.machine.routine import MAX_TRACE_STEPS

# r18 holds a byte of a, r19 one of b, and Z points at z. Both bytes are zero.
START = "movw r30, r22 $ ld r18, Z $ movw r30, r20 $ ld r19, Z $ movw r30, r24\n"


def found(text):
    call = assemble(f"{START}{text}\nret").call((0, 0))
    # The slow and general dataflow must agree with the quick taint.
    steering = dataflow(call.trace.events).steering
    secret = [(each.what, *sorted(each.sources & {"a", "b"})) for each in steering]
    quick = [(leak.what, *leak.secrets) for leak in leaks_of(call)]
    assert quick == [each for each in secret if each[1:]]
    return quick


@pytest.mark.parametrize(
    ("text", "leak"),
    [
        ("tst r18 $ breq .+0", ("branch", "a")),
        ("cpse r18, r19 $ nop", ("branch", "a", "b")),
        ("sbrc r19, 0 $ nop", ("branch", "b")),
        ("add r30, r18 $ st Z, r1", ("address", "a")),
        ("mov r30, r19 $ clr r31 $ lpm", ("address", "b")),
        ("st Z, r18 $ ld r20, Z $ sbrc r20, 0 $ nop", ("branch", "a")),
        ("push r19 $ pop r20 $ sbrc r20, 0 $ nop", ("branch", "b")),
        ("bst r18, 0 $ clr r20 $ bld r20, 0 $ sbrc r20, 0 $ nop", ("branch", "a")),
        ("lsl r18 $ sbc r20, r20 $ sbrc r20, 0 $ nop", ("branch", "a")),
        ("mul r18, r19 $ brcs .+0", ("branch", "a", "b")),
        ("tst r18 $ clc $ cpc r1, r1 $ breq .+0", ("branch", "a")),
        ("lsl r18 $ in r0, 0x3f $ clc $ out 0x3f, r0 $ brcs .+0", ("branch", "a")),
        ("lsl r18 $ in r0, 0x3f $ sbrc r0, 0 $ nop", ("branch", "a")),
        ("in r0, 0x3d $ add r0, r18 $ out 0x3d, r0", ("address", "a")),
        ("ldi r30, pm_lo8(1f) $ clr r31 $ add r30, r18 $ ijmp $ 1:", ("branch", "a")),
        ("ldi r20, pm_lo8(1f) $ add r20, r18 $ push r20 $ push r1 $ ret $ 1:", ("branch", "a")),
    ],
)
def test_a_secret_is_followed_to_where_it_leaks(text, leak):
    assert found(text) == [leak]


@pytest.mark.parametrize(
    "text",
    [
        "clr r18 $ breq .+0",
        "sub r18, r18 $ sbrc r18, 0 $ nop",
        "lsl r18 $ clc $ brcs .+0",
        "lsl r18 $ ldi r20, 3 $ 1: dec r20 $ brne 1b",
        "tst r18 $ clc $ sbc r30, r1 $ st Z, r18",
        "st Z, r18 $ st Z, r1 $ ld r20, Z $ sbrc r20, 0 $ nop",
        "clt $ lsl r18 $ in r0, 0x3f $ out 0x3f, r0 $ brts .+0",
        "push r18 $ pop r18 $ rcall 1f $ rjmp 2f $ 1: ret $ 2:",
    ],
)
def test_public_control_is_no_leak(text):
    assert found(text) == []


def test_a_secret_is_followed_through_a_run_too_long_to_trace():
    wait = "ldi r20, 70 $ 1: sbiw r26, 1 $ brne 1b $ dec r20 $ brne 1b"
    call = assemble(f"{START}push r18 $ clr r18 $ {wait}\npop r0 $ sbrc r0, 0 $ nop $ ret").call(
        (0, 0)
    )
    (leak,) = leaks_of(call)
    assert (leak.line, leak.secrets) == ("k.S:3", ("a",))
    assert leak.step == call.outcome.steps - 2 > MAX_TRACE_STEPS
