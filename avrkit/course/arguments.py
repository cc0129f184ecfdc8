"""What a handout says of where the arguments lie, and of what the function must leave alone."""

from avrkit.course.assignment import Assignment
from avrkit.spec.contracts import Argument, Role
from avrkit.targets.chips import DEFAULT_CHIP, family, target_of
from avrkit.targets.placements import register_names

_KEEPS = {
    "avr": "It must give back r2 to r17, r28 and r29 as it found them, and leave r1 zero.",
    "msp430": "It must give back r4 to r10 as it found them.",
}
_FREE = (
    "It is not called from C, so it may change any register. It must leave the stack pointer and "
    "the interrupt flag as it found them, and stay right if an interrupt comes."
)


def rules(assignment: Assignment) -> str:
    """Sentences of Markdown for the task."""
    calling, placement = assignment.calling, assignment.placement
    sentences = [_KEEPS[family(calling.chip)] if placement.follows_c else _FREE]
    if calling.at:
        sentences.append("The comments in its cell say where each argument lies.")
    elif calling.by_value:
        sentences.append("Its operands and result are passed in registers, as its cell shows.")
    if calling.chip_name != DEFAULT_CHIP.name:
        sentences.append(f"It runs on an {calling.chip.label}.")
    if bits := calling.hardware.get("multiplier"):
        sentences.append(f"It may multiply numbers of at most {bits} bits at a time.")
    if names := ", ".join(f"`{name}`" for name in calling.flags.definitions):
        sentences.append(f"Its cell's first line defines {names}, and so does marking.")
    return " ".join(sentences)


def comments(assignment: Assignment) -> list[str]:
    """A line of assembly comment for each argument, and for each register that is preset."""
    lines = [_where(assignment, argument) for argument in assignment.contract.arguments]
    presets = sorted(assignment.placement.presets.items())
    lines += (f"r{number} holds {value}" for number, value in presets)
    return [f"; {line}" for line in lines if line]


def declarations(assignment: Assignment) -> list[str]:
    """Assembly that sets aside each variable in which the assignment places an argument."""
    contract = assignment.contract
    variables, sizes = assignment.calling.variables(contract, assignment.entry), dict[str, int]()
    for argument in (each for each in contract.arguments if each.name in variables):
        name, offset = variables[argument.name]
        sizes[name] = max(sizes.get(name, 0), offset + argument.n_bytes)
    return [f"        .lcomm {name}, {size}" for name, size in sizes.items()]


def _where(assignment: Assignment, argument: Argument) -> str:
    placement, name = assignment.placement, argument.name
    if name in placement.registers:
        registers = register_names(placement.registers[name])
        if argument.role is Role.SETTING:
            return f"{registers} holds {name}, which is {argument.value}"
        return f"{registers} {'must return' if argument.role is Role.RESULT else 'holds'} {name}"
    size = f"{argument.n_bytes} bytes"
    if name in assignment.calling.variables(assignment.contract, assignment.entry):
        return f"{name}, {size}, lies at {assignment.calling.at[name]}, a variable that you declare"
    if name in placement.addresses:
        return f"{name}, {size}, lies at address {placement.addresses[name]:#06x}"
    places = target_of(assignment.calling.chip).places
    pointer = places.argument_places(assignment.contract.arguments, placement).get(argument)
    if argument.role is Role.SETTING or not pointer:
        return ""
    return f"{register_names(pointer)} points at {name}, {size}"
