"""Where a call's buffers and stack lie in RAM."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

from avrkit.errors import DoesNotFit, InputError
from avrkit.machine.chip import Chip, Convention
from avrkit.machine.entry import AS_C, Placement
from avrkit.machine.outcome import State
from avrkit.spec.contracts import Argument, Contract, Role

_GAP = 64  # Beyond the reach of an offset from a pointer, so that an overrun meets no other buffer.
_READ_ONLY, _WRITABLE = b"\1", b"\3"


@dataclass(frozen=True)
class Layout:
    """All are byte addresses."""

    chip: Chip
    contract: Contract
    static_data: bytes
    buffers: dict[str, range]  # Those in memory.
    stack: range  # The return address lies just above.
    placement: Placement = AS_C

    @property
    def static(self) -> range:
        return range(self.chip.ram.start, self.chip.ram.start + len(self.static_data))

    @cached_property
    def stacked(self) -> dict[int, Argument]:
        """The arguments that C passes on the stack, by address."""
        first, size = self.stack.stop + self.chip.return_bytes, self.chip.limb_bytes
        return {first + size * k: x for k, x in enumerate(_stacked(self.chip, self.contract))}

    @property
    def convention(self) -> Convention:
        """What the routine must keep."""
        convention = self.chip.convention
        return convention if self.placement.follows_c else replace(convention, saved=(), zeros=())

    @cached_property
    def access(self) -> bytes:
        """For each address, bit 0 allows a load and bit 1 a store. The stack is judged by SP."""
        access, z = bytearray(self.chip.ram.stop), self.contract.result.name
        for name, span in [
            ("", self.static),
            *sorted(self.buffers.items(), key=lambda x: x[0] == z),
        ]:
            access[span.start : span.stop] = (_WRITABLE if name in ("", z) else _READ_ONLY) * len(
                span
            )
        for address in self.stacked:
            access[address : address + self.chip.limb_bytes] = _WRITABLE * self.chip.limb_bytes
        return bytes(access)

    def may_store(self, address: int) -> bool:
        return self.access[address] == _WRITABLE[0]

    def cells(self, name: str) -> Sequence[int]:
        """Where the limbs of an operand or the result lie, in memory or in registers."""
        if name in self.buffers:
            return self.chip.cells(self.buffers[name])
        return self.placement.registers[name]

    def fill(self, data: bytearray, operands: Sequence[int]) -> None:
        """Put the static data, the constants and the operands in an image of data space."""
        z = self.buffers.get(self.contract.result.name, range(0))
        junk = data[z.start : z.stop]  # z holds anything, even if it lies in static data.
        data[self.static.start : self.static.stop] = self.static_data
        data[z.start : z.stop] = junk
        constants = ((each, each.value) for each in self.contract.constants)
        for buffer, value in (*constants, *zip(self.contract.operands, operands, strict=True)):
            content = value.to_bytes(buffer.n_bytes, "little")
            if span := self.buffers.get(buffer.name):
                data[span.start : span.stop] = content
            else:
                for cell, limb in zip(
                    self.cells(buffer.name), self.chip.limbs(content), strict=True
                ):
                    self.chip.limbs(data)[cell] = limb
        for address, argument in self.stacked.items():
            span = self.buffers.get(argument.name)
            if argument.is_passed and (span or argument.role is Role.SETTING):
                cell = address // self.chip.limb_bytes
                self.chip.limbs(data)[cell] = span.start if span else argument.value

    def read(self, state: State, name: str) -> int:
        if span := self.buffers.get(name):
            return int.from_bytes(state.data[span.start : span.stop], "little")
        limbs, bits = self.chip.limbs(state.data), self.chip.limb_bits
        return sum(limbs[cell] << bits * k for k, cell in enumerate(self.cells(name)))

    def static_data_in(self, state: State) -> bytes:
        """As a call leaves it, but for any buffers that lie in it."""
        first, data = self.static.start, bytearray(state.data[self.static.start : self.static.stop])
        for name in self.placement.addresses.keys() & self.buffers.keys():
            inside = slice(self.buffers[name].start - first, self.buffers[name].stop - first)
            data[inside] = self.static_data[inside]
        return bytes(data)

    def describe(self, address: int) -> str:
        """An address in the kernel's terms: "z[3]", or "z[4], 1 past its end", or its region."""
        chip = self.chip
        if address < chip.ram.start:
            is_register = address < chip.n_registers * chip.limb_bytes
            return f"address {address:#x}, " + ("a register" if is_register else "in I/O")
        if address >= chip.ram.stop:
            return f"address {address:#x}, past the end of RAM ({chip.ram[-1]:#x})"
        name, span = min(
            self.buffers.items(),
            key=lambda item: _distance(address, item[1]),
            default=("", range(0)),
        )
        if address in span:
            return f"{name}[{address - span.start}]"
        if address in self.static:
            return f"static data at {address:#x}"
        if span and _distance(address, span) <= _GAP and address not in self.stack:
            return f"{name}[{address - span.start}], outside {name}'s {len(span)} bytes"
        if 0 <= address - self.stack.stop < chip.return_bytes:
            return "the return address"
        return f"address {address:#x}" + (", in the stack" if address in self.stack else "")


def _stacked(chip: Chip, contract: Contract) -> tuple[Argument, ...]:
    most = chip.convention.most_in_registers
    return () if most is None else contract.arguments[most:]


def _distance(address: int, span: range) -> int:
    return max(span.start - address, address - span.stop + 1, 0)


def lay_out(
    chip: Chip,
    contract: Contract,
    static_data: bytes,
    placement: Placement = AS_C,
    addresses: Mapping[str, int] | None = None,
    sp_low: int | None = None,
    stack_bytes: int = 0,
) -> Layout:
    """Put the buffers that the placement leaves free at `addresses`, or else in a row.

    The stack takes the widest gap left. It starts at the top of that gap, or as far below as gives
    SP the low byte `sp_low`. The buffers lie closer together if the stack needs the room.
    """
    given = chip, contract, static_data, placement, addresses, sp_low
    for gap in (_GAP, _GAP // 8):
        with suppress(InputError):
            if len((layout := _arrange(*given, gap)).stack) >= stack_bytes + gap:
                return layout
    movable = sum(each.n_bytes for each in contract.buffers if not placement.is_fixed(each.name))
    parts = {
        "static data": len(static_data),
        "the operands and the result": movable,
        "the return address": chip.return_bytes,
    }
    if addresses is None and sum(parts.values()) > len(chip.ram):
        raise ram_refusal("Even with no stack, it", chip, parts)
    layout = _arrange(*given, 0)
    if len(layout.stack) < stack_bytes:
        raise DoesNotFit(
            f"It needs {stack_bytes:,} bytes of stack, but its buffers leave only "
            f"{len(layout.stack):,} of the {chip.label}'s {len(chip.ram):,} bytes of RAM in one "
            "piece. Move them together, at one end of RAM."
        )
    return layout


def ram_refusal(subject: str, chip: Chip, parts: Mapping[str, int]) -> DoesNotFit:
    """`parts` has the bytes that are needed, by what needs them."""
    *most, last = (f"{n_bytes:,} for {what}" for what, n_bytes in parts.items() if n_bytes)
    return DoesNotFit(
        f"{subject} needs {sum(parts.values()):,} bytes of RAM, but the {chip.label} has "
        f"{len(chip.ram):,}. That is {', '.join(most)} and {last}. Choose a smaller size, another "
        "method or a chip with more RAM."
    )


def _arrange(
    chip: Chip,
    contract: Contract,
    static_data: bytes,
    placement: Placement,
    addresses: Mapping[str, int] | None,
    sp_low: int | None,
    gap: int,
) -> Layout:
    free_start = chip.ram.start + len(static_data)
    free = [buffer for buffer in contract.buffers if not placement.is_fixed(buffer.name)]
    if addresses is not None and set(addresses) != {buffer.name for buffer in free}:
        names = ", ".join(buffer.name for buffer in free)
        raise InputError(f"Give an address for each of {names}, and for nothing else.")

    buffers = _fixed_buffers(chip, contract, placement)
    following = max([free_start, *(span.stop for span in buffers.values())]) + gap
    if following + sum(buffer.n_bytes + gap for buffer in free) > chip.ram.stop:
        following = free_start + gap
    for buffer in free:
        start = following if addresses is None else addresses[buffer.name]
        span = range(start, start + buffer.n_bytes)
        if span.start < free_start or span.stop > chip.ram.stop:
            raise InputError(
                f"{buffer.name} does not fit at {start:#x}. Its {len(span)} bytes must lie within "
                f"{free_start:#x} to {chip.ram[-1]:#x}, the RAM that static data leaves."
            )
        for name, other in buffers.items():
            is_same_operand = (
                span == other and name != contract.result.name and buffer.role is Role.OPERAND
            )
            if _overlap(span, other) and not is_same_operand:
                raise InputError(f"{buffer.name} overlaps {name}. Move them apart.")
        buffers[buffer.name] = span
        following = span.stop + gap

    spans = sorted(set(buffers.values()), key=lambda span: span.start)
    starts = accumulate([free_start, *(span.stop + gap for span in spans)], max)
    stops = [*(span.start for span in spans), chip.ram.stop]
    room = max(map(range, starts, stops), key=len)
    above = chip.return_bytes + chip.limb_bytes * len(_stacked(chip, contract))
    stack = range(room.start, room.stop - above)
    if sp_low is not None:
        stack = range(stack.start, stack.stop - (stack.stop - 1 - sp_low) % 256)
    if stack.stop < stack.start:
        raise InputError("The buffers and static data leave no room for a stack. Use less RAM.")
    ordered = {each.name: buffers[each.name] for each in contract.buffers if each.name in buffers}
    return Layout(chip, contract, static_data, ordered, stack, placement)


def _fixed_buffers(chip: Chip, contract: Contract, placement: Placement) -> dict[str, range]:
    """Those at fixed addresses. They may lie in static data, and z may replace an operand."""
    buffers: dict[str, range] = {}
    for buffer in contract.buffers:
        name, (n_limbs, spare) = buffer.name, divmod(buffer.n_bytes, chip.limb_bytes)
        if spare:
            raise InputError(
                f"{name} has {8 * buffer.n_bytes} bits, which is not whole {chip.limb}s of the "
                f"{chip.label}. Choose a multiple of {chip.limb_bits} bits."
            )
        if name in placement.registers and (count := len(placement.registers[name])) != n_limbs:
            raise InputError(
                f"{name} has {n_limbs} {chip.limb}s at {contract.bits} bits, but is given "
                f"{count} register{'s' * (count != 1)}. Give one for each, or change the bits."
            )
        if name in placement.addresses:
            span = range(placement.addresses[name], placement.addresses[name] + buffer.n_bytes)
            if span.start < chip.ram.start or span.stop > chip.ram.stop:
                raise InputError(
                    f"{name} does not fit at {span.start:#x}. Its {len(span)} bytes must lie in "
                    f"the {chip.label}'s RAM, {chip.ram.start:#x} to {chip.ram[-1]:#x}."
                )
            for other in buffers.keys() - {contract.result.name}:
                if _overlap(span, buffers[other]):
                    raise InputError(
                        f"{name} overlaps {other}, as each has {len(span)} bytes at "
                        f"{contract.bits} bits. Move them apart, or change the bits."
                    )
            buffers[name] = span
    return buffers


def _overlap(one: range, other: range) -> bool:
    return one.start < other.stop and other.start < one.stop
