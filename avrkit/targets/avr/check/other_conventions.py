"""A routine that is right, but wants its arguments elsewhere: finding the options that it needs.

What it reads before writing suggests some places. Each guess is run, and is named only if the
routine then passes its tests.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, permutations, product
from typing import TYPE_CHECKING, NamedTuple

from avrkit.analysis.costs.paths import Paths, inputs, outputs, paths
from avrkit.errors import InputError, KernelFault
from avrkit.machine.actions import LOADS, STORES, Kind
from avrkit.machine.entry import Caller
from avrkit.spec.contracts import Contract
from avrkit.spec.inputs.general import uniform
from avrkit.spec.named_contracts import contract_sizes, is_contract, make_contract
from avrkit.targets.avr.chips import POINTERS
from avrkit.targets.avr.convention import ZERO_REGISTER, argument_registers
from avrkit.targets.avr.placements import AvrPlaces
from avrkit.targets.placements import register_names
from avrkit.verify.check.survey import WORK, survey
from avrkit.verify.check.trials import CALL_CYCLES

if TYPE_CHECKING:
    from avrkit.targets.avr.routine import AvrRoutine

_MOST_CYCLES = 2_000_000  # Of a call.
_MOST_STEPS = 60_000  # Of the trace that is searched for a use of the buffers.
_EFFORT_OF_A_TEST = 0.02
_CALLS_TO_FIND_Z = 6
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_UNREAD = "It never reads its buffers, so it is not called as C calls a function of pointers."
_IN_GENERAL = (
    "If it takes its operands in registers or at fixed addresses, say where, as in "
    "`--at a=r19:r18 --at b=0x200 --at z=answer`; or give `--by-value` if it takes C's integers."
)


class _Guess(NamedTuple):
    contract: Contract
    at: dict[str, str]  # With none, it is --by-value.
    reason: str


def other_convention(routine: "AvrRoutine") -> list[str]:
    graph, asked, work = paths(routine.program, routine.entry, ()), routine.contract, WORK
    is_unread, read = not _reads_its_buffers(routine), _read_first(graph)
    guesses = [_lengths(asked, read), _pointers(asked, read, is_unread)]
    if is_unread:
        guesses[:1] = _in_registers(routine, read), _at_addresses(routine, graph)
    for guess in (each for some in guesses for each in some):
        with suppress(InputError):
            placement = AvrPlaces().read(guess.contract, guess.at, not guess.at, routine.program)
            other = routine.under(guess.contract, placement)
            test = survey(other, 0, _EFFORT_OF_A_TEST, _MOST_CYCLES, is_brief=True)
            if not (test.wrong or test.fault):
                options = [f"--bits {guess.contract.bits}"] * (guess.contract.bits != asked.bits)
                options += [f"--at {name}={place}" for name, place in guess.at.items()]
                options += ["--by-value"] * (not guess.at)
                return [f"{guess.reason} It is right with `{' '.join(options)}`."]
            is_endless = test.fault and test.fault[1].reason == "budget"
            if (work := work - test.work - (_MOST_CYCLES if is_endless else CALL_CYCLES)) < 0:
                break
    multiplies = any(action.kind is Kind.PRODUCT for action in graph.code.values())
    has_inputs = multiplies or len(set(read) - routine.passed.keys()) > 1
    return [f"{_UNREAD} {_IN_GENERAL}"] if is_unread and has_inputs and _returns(routine) else []


def _reads_its_buffers(routine: "AvrRoutine") -> bool:
    """Whether a call touches a buffer. One that is stopped on the way to one counts too."""
    events, _ = routine.first_steps(next(uniform(routine.contract)), Caller(), _MOST_STEPS)
    cells = set(events.cell[events.steps(lambda action: action.kind in LOADS + STORES)].tolist())
    return any(not cells.isdisjoint(span) for span in events.buffers.values())


def _returns(routine: "AvrRoutine") -> bool:
    with suppress(KernelFault):
        return bool(routine.call(next(uniform(routine.contract)), max_cycles=_MOST_CYCLES))
    return False


def _read_first(graph: Paths) -> list[int]:
    """The registers that some path reads before it writes them, other than to save them."""
    found, seen, waiting = set[int](), set[tuple[int, int]](), [(graph.entry, n) for n in range(32)]
    while waiting:
        pc, register = state = waiting.pop()
        if state not in seen and register not in found and (action := graph.code.get(pc)):
            seen.add(state)
            if register in inputs(action) and action.kind is not Kind.PUSH:
                found.add(register)
            elif register not in outputs(action):
                waiting += [(following, register) for following in graph.successors[pc]]
    return sorted(found - {ZERO_REGISTER})


def _lengths(contract: Contract, read: Sequence[int]) -> Iterator[_Guess]:
    """The argument after the operands, as a count of something else than avrkit passes."""
    position = len(contract.buffers)
    low = argument_registers([2] * (position + 1))[-1]
    if contract.constants or low not in read:
        return
    units = {"bytes": 8, "16-bit words": 16, "bits": 1, "32-bit words, in 16 bits": 32}
    for (unit, bits), length in product(units.items(), (1, 2)):
        reason = (
            f"It takes its {_ORDINALS[position]} argument as a count of {unit}. avrkit passes a "
            "byte there that counts 32-bit words, and only if the size is whole words."
        )
        if contract.bits % bits == 0:
            preset = {register_names(range(low, low + length)): str(contract.bits // bits)}
            yield _Guess(contract, preset, reason)


def _pointers(contract: Contract, read: Sequence[int], is_unread: bool) -> Iterator[_Guess]:
    """The buffers' addresses in other registers, such as X, Y and Z, or in another order."""
    letters = {low: letter for letter, low in POINTERS.items()}
    pairs = [n for n in reversed(read) if n % 2 == 0 and n + 1 in read]
    names = [letters.get(n) or f"[{register_names((n, n + 1))}]" for n in pairs]
    buffers = [buffer.name for buffer in contract.buffers]
    usual = [f"[r{25 - 2 * k}:r{24 - 2 * k}]" for k in range(len(buffers))]
    reason = "It expects the addresses of its buffers in other registers, or in another order."
    for order in permutations(names[: len(buffers) + is_unread], len(buffers)):
        if list(order) != usual:
            yield _Guess(contract, dict(zip(buffers, order, strict=True)), reason)


def _in_registers(routine: "AvrRoutine", read: Sequence[int]) -> Iterator[_Guess]:
    for contract in _sizes(routine.contract, len(read)):
        yield _Guess(contract, {}, f"{_UNREAD} It takes and returns C's integers.")
        for groups in _groupings(contract, read):
            at = dict(zip((each.name for each in contract.operands), groups, strict=True))
            if z := _result_registers(routine, contract, at):
                places = {
                    name: register_names(numbers) for name, numbers in (at | {"z": z}).items()
                }
                yield _Guess(contract, places, f"{_UNREAD} It works in registers.")


def _sizes(asked: Contract, n_read: int) -> Iterator[Contract]:
    """The contract as it was asked for; and at the size that so many bytes of input suggest."""
    yield asked
    bits = 8 * n_read // len(asked.operands)
    is_named = is_contract(asked.name) and not asked.field
    if is_named and bits != asked.bits and bits in contract_sizes(asked.name):
        yield make_contract(asked.name, bits)


def _groupings(contract: Contract, cells: Sequence[int]) -> Iterator[list[Sequence[int]]]:
    """Ways to share the cells out among the operands: in runs, up or down, or anyhow if few."""
    sizes = [operand.n_bytes for operand in contract.operands]
    ends = [sum(sizes[:k]) for k in range(len(sizes) + 1)]
    if len(cells) != ends[-1]:
        return
    others = permutations(cells) if len(cells) <= 4 else [(*cells[ends[1] :], *cells[: ends[1]])]
    for order in dict.fromkeys([tuple(cells), tuple(cells[::-1]), *others]):
        yield [order[ends[k] : ends[k + 1]] for k in range(len(sizes))]


def _result_registers(
    routine: "AvrRoutine", contract: Contract, operands: dict[str, Sequence[int]]
) -> list[int]:
    """The register in which each byte of the right result ends, over a few calls; or nothing."""
    n, ends, wanted = contract.result.n_bytes, [], []
    at = {name: register_names(numbers) for name, numbers in (operands | {"z": range(n)}).items()}
    try:
        other = routine.under(contract, AvrPlaces().read(contract, at, False))
        for values in islice(uniform(contract), _CALLS_TO_FIND_Z):
            ends.append(other.call(values, max_cycles=_MOST_CYCLES // 100).outcome.state.data[:32])
            wanted.append(contract.expected(values).to_bytes(n, "little"))
    except (InputError, KernelFault):
        return []
    holders = {column: number for number, column in enumerate(zip(*ends, strict=True))}
    found = [holders.get(column, -1) for column in zip(*wanted, strict=True)]
    return [] if -1 in found else found


def _at_addresses(routine: "AvrRoutine", graph: Paths) -> Iterator[_Guess]:
    """Among the program's variables, or else the runs of addresses that `lds` and `sts` name."""
    program = routine.program
    named = {at: name for name, at in reversed(program.data_symbols.items())}
    direct: dict[Kind, set[int]] = {Kind.LOAD: set(), Kind.STORE: set()}
    for pc, action in graph.code.items():
        if action.kind in direct and not action.pointer:
            direct[action.kind].add(int(program.words[pc + 1]))
    loaded, stored = sorted(direct[Kind.LOAD] - direct[Kind.STORE]), sorted(direct[Kind.STORE])
    reason = f"{_UNREAD} It works at fixed addresses."
    for contract in _sizes(routine.contract, len(loaded)):
        starts = sorted({*named, *loaded[:: contract.n_bytes], *stored[:1]})
        for order in islice(permutations(starts, len(contract.buffers)), 5_000):
            if not stored or order[0] in stored:
                places = (named.get(at, f"{at:#x}") for at in order)
                at = dict(zip((each.name for each in contract.buffers), places, strict=True))
                yield _Guess(contract, dict([*at.items()][1:] + [*at.items()][:1]), reason)
