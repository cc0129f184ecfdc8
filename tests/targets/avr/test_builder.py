import inspect

import pytest
from support import contract_breaches, generate

from avrkit import BuildError
from avrkit.spec.named_contracts import make_contract
from avrkit.targets.avr.builder import chains, memory
from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.registers import R0


@pytest.fixture
def asm():
    return Asm(make_contract("mul", 16))


def test_running_out_of_registers_names_the_holders(asm):
    asm.take("hog", 20)
    with pytest.raises(BuildError, match=r"late needs 5 .* 4 are free.*r2=hog\[6\].*r24=&z"):
        asm.take("late", 5)


def test_lone_registers_leave_pairs_whole(asm):
    first, pair, second = asm.take_one("x"), asm.take_pair("p"), asm.take_one("y")
    assert first.number ^ 1 == second.number
    assert (pair[0].number % 2, pair[1].number - pair[0].number) == (0, 1)


def low_register(asm):
    return asm.pool.claim(7, "mask")


def released(asm):
    register = asm.take_one("old")
    asm.release(register)
    asm.take_one("new")
    return register


@pytest.mark.parametrize(
    ("mistake", "complaint"),
    [
        (lambda asm: asm.ldi(low_register(asm), 1), "ldi needs r16-r31, but mask is r7; take it"),
        (lambda asm: asm.movw(low_register(asm), R0), "movw needs an even register"),
        (lambda asm: asm.ldi(asm.take_one("x"), 256), "from 0 to 255"),
        (lambda asm: asm.add(R0, 1), "needs a register, not 1"),
        (lambda asm: asm.inc(released(asm)), r"old \(r18\) is used after its release"),
        (lambda asm: asm.release(R0), "belongs to `mul`"),
        (lambda asm: asm.zero, "keep_zero"),
        (lambda asm: asm.phase("a.b").__enter__(), "letters, digits and spaces"),
        (lambda asm: [memory.point(asm, "X", name) for name in "ab"], "needs r26, which holds X"),
        (lambda asm: memory.load(asm, "a", memory.point(asm, "Y", "a").cells(65)[64:]), "seek"),
        (lambda asm: memory.load(asm, "a", memory.point(asm, "X", "a").cells(2)[::-1]), "seek"),
        (lambda asm: memory.load(asm, "x", memory.push(asm, asm.take("x", 2))[::-1]), "not on top"),
        (lambda asm: chains.add(asm, [R0], asm.take("x", 2)), "widen the total"),
    ],
)
def test_a_mistake_is_named_as_it_is_made(asm, mistake, complaint):
    with pytest.raises(BuildError, match=complaint):
        mistake(asm)


def test_an_unbalanced_stack_is_refused():
    with pytest.raises(BuildError, match="data on the stack"):
        generate(lambda asm, n: memory.push(asm, asm.take("x", 1)))


def one_byte(asm, n):
    z, a, b = (memory.point(asm, *pair) for pair in (("X", "z"), ("Y", "a"), ("Z", "b")))
    x, y = asm.pool.claim(2, "x"), asm.pool.claim(17, "y")
    memory.load_byte(asm, x, a.cells(1)[0])
    memory.load_byte(asm, y, b.cells(1)[0])
    with asm.phase("outer part"), asm.phase("row", 3):
        asm.mul(x, y)
    asm.movw(x, R0)
    memory.store(asm, z.cells(2), [x, asm.pool.claim(3, "high")])


def test_exactly_the_registers_taken_are_saved():
    routine = generate(one_byte, 8)
    assert contract_breaches(routine, 50) == []
    trace = routine.call((3, 5)).trace
    pushes = [str(each) for each in trace.code.values() if each.mnemonic == "push"]
    assert pushes == [f"push r{number}" for number in (2, 3, 17, 28, 29)]


def test_a_step_leads_to_its_generator_line_and_phase():
    trace = generate(one_byte, 8).call((3, 5)).trace
    step = next(s for s in range(len(trace)) if trace.instruction(s).mnemonic == "mul")
    lines, first = inspect.getsourcelines(one_byte)
    line = first + next(n for n, text in enumerate(lines) if "asm.mul" in text)
    assert trace.line(step) == f"test_builder.py:{line}"
    phases = [trace.phase(s) for s in (0, step, step + 1, len(trace) - 1)]
    assert phases == [("entry",), ("outer part", "row 3"), (), ("exit",)]
