"""Where a call's buffers and stack lie in RAM."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from avrkit.errors import InputError
from avrkit.machine.chip import Chip
from avrkit.machine.outcome import State
from avrkit.spec.contracts import Contract, Role

_GAP = 64  # Beyond the reach of an offset from a pointer, so that an overrun meets no other buffer.
_READ_ONLY, _WRITABLE = b"\1", b"\3"


@dataclass(frozen=True)
class Layout:
    """All are byte addresses."""

    chip: Chip
    contract: Contract
    static_data: bytes
    buffers: dict[str, range]
    stack: range  # The return address lies just above.

    @property
    def static(self) -> range:
        return range(self.chip.ram.start, self.chip.ram.start + len(self.static_data))

    @cached_property
    def access(self) -> bytes:
        """For each address, bit 0 allows a load and bit 1 a store. The stack is judged by SP."""
        access = bytearray(self.chip.ram.stop)
        for name, span in {"": self.static, **self.buffers}.items():
            is_writable = name in ("", self.contract.result.name)
            access[span.start : span.stop] = (_WRITABLE if is_writable else _READ_ONLY) * len(span)
        return bytes(access)

    def fill(self, data: bytearray, operands: Sequence[int]) -> None:
        """Put the static data, the constants and the operands in an image of data space."""
        data[self.static.start : self.static.stop] = self.static_data
        constants = ((each, each.value) for each in self.contract.constants)
        for buffer, value in (*constants, *zip(self.contract.operands, operands, strict=True)):
            span = self.buffers[buffer.name]
            data[span.start : span.stop] = value.to_bytes(len(span), "little")

    def read(self, state: State, name: str) -> int:
        span = self.buffers[name]
        return int.from_bytes(state.data[span.start : span.stop], "little")

    def describe(self, address: int) -> str:
        """An address in the kernel's terms: "z[3]", or "z[4], 1 past its end", or its region."""
        chip = self.chip
        if address < chip.ram.start:
            is_register = address < chip.n_registers * chip.limb_bytes
            return f"address {address:#x}, " + ("a register" if is_register else "in I/O")
        if address >= chip.ram.stop:
            return f"address {address:#x}, past the end of RAM ({chip.ram[-1]:#x})"
        name, span = min(self.buffers.items(), key=lambda item: _distance(address, item[1]))
        if address in span:
            return f"{name}[{address - span.start}]"
        if address in self.static:
            return f"static data at {address:#x}"
        if _distance(address, span) <= _GAP and address not in self.stack:
            return f"{name}[{address - span.start}], outside {name}'s {len(span)} bytes"
        if 0 <= address - self.stack.stop < chip.return_bytes:
            return "the return address"
        return f"address {address:#x}" + (", in the stack" if address in self.stack else "")


def _distance(address: int, span: range) -> int:
    return max(span.start - address, address - span.stop + 1, 0)


def lay_out(
    chip: Chip,
    contract: Contract,
    static_data: bytes,
    addresses: Mapping[str, int] | None = None,
    sp_low: int | None = None,
) -> Layout:
    """Put the buffers at `addresses`, or else in a row. The stack takes the widest gap left.

    It starts at the top of that gap, or as far below as gives SP the low byte `sp_low`.
    """
    free_start = chip.ram.start + len(static_data)
    if addresses is not None and set(addresses) != {b.name for b in contract.buffers}:
        names = ", ".join(buffer.name for buffer in contract.buffers)
        raise InputError(f"Give an address for each of {names}, and for nothing else.")

    buffers: dict[str, range] = {}
    following = free_start + _GAP
    for buffer in contract.buffers:
        if buffer.n_bytes % chip.limb_bytes:
            raise InputError(f"{buffer.name} is not whole {chip.limb}s. Choose another size.")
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
            if span.start < other.stop and other.start < span.stop and not is_same_operand:
                raise InputError(f"{buffer.name} overlaps {name}. Move them apart.")
        buffers[buffer.name] = span
        following = span.stop + _GAP

    spans = sorted(set(buffers.values()), key=lambda span: span.start)
    starts = [free_start, *(span.stop + _GAP for span in spans)]
    stops = [*(span.start for span in spans), chip.ram.stop]
    stack = max(map(range, starts, stops), key=len)[: -chip.return_bytes]
    if sp_low is not None:
        stack = range(stack.start, stack.stop - (stack.stop - 1 - sp_low) % 256)
    if not stack:
        raise InputError("The buffers and static data leave no room for a stack. Use less RAM.")
    return Layout(chip, contract, static_data, buffers, stack)
