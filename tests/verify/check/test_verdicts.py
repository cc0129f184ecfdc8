"""Each verdict rejects a kernel that breaks just its promise, and says something that helps."""

from itertools import islice

import pytest
from support import SMALL_MUL, failed, load, report_on

import avrkit
from avrkit.verify.check.trials import trials


def test_a_right_kernel_passes_everything():
    report = avrkit.build(SMALL_MUL, "mul", 16).check()
    assert report.passed
    assert list(report.verdicts.values()) == [True] * 6
    assert report.cycles == 41
    assert "passes in 41 cycles" in report._repr_html_()


@pytest.mark.parametrize(
    ("old", "new", "topic", "complaint"),
    [
        ("clr r1\n", "", "convention", "r1 must be zero on return, but `mul r22, r21` at cell:17"),
        ("clr r1\n", "clr r1\nldi r17, 7\n", "convention", "r17 belongs to the caller"),
        ("clr r1\n", "clr r1\nadiw r28, 1\n", "convention", "`adiw r28, 1` at cell:26"),
        ("clr r1\n", "clr r1\npush r2\npush r3\npop r2\npop r3\n", "convention", "reverse order"),
        ("clr r1\n", "clr r1\npush r2\n", "convention", "every push has its pop"),
        ("clr r1\n", "clr r1\ncli\n", "convention", "returns with interrupts off"),
        ("ret", "", "convention", "ran off the end"),
        ("ret", "1: rjmp 1b", "cycles", "cell:26: `rjmp 1b` is as far as it got"),
        ("clr r1\n", "clr r1\nst Z, r1\n", "memory", "cell:26: `st Z, r1` would store to z[4]"),
        ("clr r1\n", "clr r1\nsts 0x2000, r1\n", "memory", "past the end of RAM"),
        ("clr r1\n", "clr r1\nbrts 1f\n1:", "unset", "reads the T flag"),
        ("clr r1\n", "clr r1\nsbrc r26, 3\nnop\n", "unset", "cell:26: `sbrc r26, 3` reads r26"),
        (
            "adc r25, r27 ; first",
            "brcc 1f\ninc r25\n1:",
            "constant_time",
            "cell:16: the path of `brcc 1f` depends on a and b",
        ),
        ("adc r25, r27 ; second", "", "result", "z[3]: `st Z+, r25` at cell:24 stored"),
        ("adc r25, r27 ; second", "", "result", "`adc r24, r1` at cell:19 gives a carry"),
        ("st Z+, r25", "", "result", "z[3], which the kernel never stores"),
        (
            "ldd r23, Z+1",
            "ldd r23, Z+1\ncpi r30, 0xff\nbrne 1f\nld r23, Z\n1:",
            "result",
            "elsewhere",
        ),
    ],
)
def test_one_broken_promise(old, new, topic, complaint):
    report = report_on(old, new)
    assert not report.passed
    assert failed(report) == {topic}
    assert complaint in str(report)


def test_a_failed_check_raises_an_assertion_error_with_the_report():
    with pytest.raises(AssertionError, match="Add `clr r1`") as caught:
        avrkit.build(SMALL_MUL.replace("clr r1\n", ""), "mul", 16).check()
    assert isinstance(caught.value, avrkit.CheckFailed)
    assert caught.value.report.cycles == 40


def test_a_fault_leaves_the_other_topics_unjudged():
    assert list(report_on("ret", "").verdicts.values()) == [None, False, None, None, None, None]


def test_a_fault_on_rare_operands_names_them():
    report = report_on("clr r27", "clr r27\nand r22, r23\ncpi r22, 0xff\n1: breq 1b\nldi r22, 0")
    assert "only in some calls, such as that with a = 0xffff" in str(report)


def test_r1_must_be_zero_even_on_rare_operands():
    rarely = "clr r1\nand r25, r24\ncpi r25, 0xfe\nbrne 1f\ninc r1\n1:\n"
    assert failed(report_on("clr r1\n", rarely)) == {"convention", "constant_time"}


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("clr r27", "", "cell:16: `adc r25, r27` reads r27"),
        ("ldd r22, Z+0", "ldd r22, Z+0\nadc r22, r1", "reads the C flag"),
        ("st Z+, r18", "ld r0, Z\nadd r18, r0\nst Z+, r18", "`ld r0, Z` reads a byte of z"),
        ("clr r27", "mov r27, r2", "cell:12: `mov r27, r2` reads r2"),
        # At 16 bits no `words` is passed in this register.
        ("movw r30, r22", "mov r26, r18\nsbrc r26, 0\nnop\nmovw r30, r22", "reads r18"),
    ],
)
def test_an_unset_value_is_named_where_it_is_read(old, new, complaint):
    report = report_on(old, new)
    assert "unset" in failed(report)
    assert complaint in str(report)


@pytest.mark.parametrize(
    "harmless",
    [
        "push r26\npop r26\nclr r27",
        "andi r27, 0",
        "sub r27, r27",
        "in r0, 0x3f\ncli\nout 0x3f, r0\nclr r27",
        "clt\nbld r27, 0\nandi r27, 1",
        "andi r27, 0x0f\nswap r27\nlsl r27\nlsl r27\nlsl r27\nlsl r27",
    ],
)
def test_junk_that_cannot_matter_is_allowed(harmless):
    assert report_on("clr r27", harmless).passed


def test_a_rare_but_harmless_carry_is_not_blamed():
    """Without its last `adc`, Karatsuba loses a borrow. Each carry that it drops is meant."""
    before, after = load("karatsuba", 192).assembly.rsplit(" adc ", 1)
    report = str(avrkit.build(f"{before}; {after}", "mul", 192).check(raises=False))
    assert "The first wrong byte is z[47]" in report
    assert "A likely cause" not in report


def test_the_failing_operands_are_small():
    broken = avrkit.load("product_scanning", 128).assembly.split("; column 9")
    source = "; column 9".join([broken[0], broken[1].replace("adc ", "add ", 1)])
    report = avrkit.build(source, "mul", 128).check(raises=False)
    a, b = (int(word.strip(","), 16) for word in str(report).split("For a = ")[1].split()[0:4:3])
    assert sum(byte > 0 for x in (a, b) for byte in x.to_bytes(16, "little")) <= 6
    assert not avrkit.build(source, "mul", 128).run(a, b).correct


@pytest.mark.parametrize(
    ("loads", "stores", "hint"),
    [
        (False, True, "its bytes are reversed"),
        (True, True, "all the numbers were reversed"),
        (True, False, "the operands' bytes were reversed"),
    ],
)
def test_reversed_bytes_get_a_hint(loads, stores, hint):
    source = SMALL_MUL.replace("st Z+", "st -Z").replace("r30, r24", "r30, r24\nadiw r30, 4")
    source = source if stores else SMALL_MUL
    if loads:
        source = source.replace("Z+0", "Z+2").replace("Z+1", "Z+0").replace("Z+2", "Z+1")
    assert hint in str(avrkit.build(source, "mul", 16).check(raises=False))


def test_a_modular_result_is_compared_with_the_residue_that_it_was_aiming_at():
    source = avrkit.load("opf_add", 64).assembly
    assert avrkit.build(source, "opf_add", 64).check().passed
    assert failed(avrkit.build(source, "opf_sub", 64).check(raises=False)) == {"result"}


def test_the_cycle_budget_is_for_the_slowest_call():
    slow = "adc r25, r27 ; first", "brcc 1f\ninc r25\nnop\n1:"
    report = report_on(*slow, constant_time=False, max_cycles=43)
    assert (report.passed, report.cycles) == (True, 43)
    assert "42 to 43" in str(report)
    assert "1 over the budget of 42" in str(report_on(*slow, constant_time=False, max_cycles=42))


def test_the_seed_chooses_the_inputs():
    routine = avrkit.load("karatsuba", 96).internals.routine
    one, same, other = (list(islice(trials(routine, seed), 50)) for seed in (1, 1, 2))
    assert one == same != other


def test_the_catalogue_is_held_to_what_it_claims():
    kernel = avrkit.load("opf_inv", 64)
    assert kernel.check().verdicts["constant_time"] is False
    with pytest.raises(avrkit.CheckFailed):
        kernel.check(constant_time=True)
