"""Where a call's buffers and stack lie in RAM, and the state in which the kernel starts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from random import Random

from avrkit.errors import InputError
from avrkit.machine.entry import entry_registers
from avrkit.spec.contracts import Contract, Role
from avrkit.targets.avr.chips import FLAGS, IO_START, RAM_END, RAM_START, SPL
from avrkit.targets.avr.simulator.core import State
from avrkit.targets.avr.simulator.guard import Access

_GAP = 64  # Beyond the reach of `ldd`, so that an overrun meets no other buffer.
_RETURN_BYTES = 2
_READ_ONLY, _WRITABLE = bytes([Access.READ]), bytes([Access.READ | Access.WRITE])


@dataclass(frozen=True)
class Layout:
    contract: Contract
    static_data: bytes
    buffers: dict[str, range]
    stack: range  # The return address lies just above.

    @property
    def static(self) -> range:
        return range(RAM_START, RAM_START + len(self.static_data))

    @cached_property
    def access(self) -> bytes:
        access = bytearray(RAM_END + 1)
        for name, span in {"": self.static, **self.buffers}.items():
            is_writable = name in ("", self.contract.result.name)
            access[span.start : span.stop] = (_WRITABLE if is_writable else _READ_ONLY) * len(span)
        return bytes(access)

    def start(self, pc: int, operands: Sequence[int], seed: int, interrupts: bool = True) -> State:
        """The chip as a C caller leaves it. All that the kernel may not rely on is seeded noise."""
        noise, flags = _noise(seed)
        data = bytearray(noise)

        def put(span: range, value: int) -> None:
            data[span.start : span.stop] = value.to_bytes(len(span), "little")

        data[RAM_START : self.static.stop] = self.static_data
        put(range(IO_START + SPL, IO_START + SPL + 2), self.stack.stop - 1)
        for register, (name, place, value) in entry_registers(self.contract).items():
            data[register] = (
                self.buffers[name].start >> 8 * place & 0xFF if value is None else value
            )
        for constant in self.contract.constants:
            put(self.buffers[constant.name], constant.value)
        for operand, value in zip(self.contract.operands, operands, strict=True):
            put(self.buffers[operand.name], value)
        return State(bytes(data), flags | interrupts << FLAGS.index("I"), pc)

    def read(self, state: State, name: str) -> int:
        span = self.buffers[name]
        return int.from_bytes(state.data[span.start : span.stop], "little")

    def describe(self, address: int) -> str:
        """An address in the kernel's terms: "z[3]", or "z[4], 1 past its end", or its region."""
        if address < RAM_START:
            return f"address {address:#x}, " + ("a register" if address < IO_START else "in I/O")
        if address > RAM_END:
            return f"address {address:#x}, past the end of RAM ({RAM_END:#x})"
        name, span = min(self.buffers.items(), key=lambda item: _distance(address, item[1]))
        if address in span:
            return f"{name}[{address - span.start}]"
        if address in self.static:
            return f"static data at {address:#x}"
        if _distance(address, span) <= _GAP and address not in self.stack:
            return f"{name}[{address - span.start}], outside {name}'s {len(span)} bytes"
        if 0 <= address - self.stack.stop < _RETURN_BYTES:
            return "the return address"
        return f"address {address:#x}" + (", in the stack" if address in self.stack else "")


def _distance(address: int, span: range) -> int:
    return max(span.start - address, address - span.stop + 1, 0)


@lru_cache(maxsize=64)
def _noise(seed: int) -> tuple[bytes, int]:
    random = Random(f"noise {seed}")  # Not the stream that operands are drawn from.
    data = random.randbytes(IO_START) + bytes(RAM_START - IO_START)
    data += random.randbytes(RAM_END + 1 - RAM_START)
    return data, random.getrandbits(FLAGS.index("I"))


def lay_out(
    contract: Contract,
    static_data: bytes,
    addresses: Mapping[str, int] | None = None,
    sp_low: int | None = None,
) -> Layout:
    """Put the buffers at `addresses`, or else in a row. The stack takes the widest gap left.

    It starts at the top of that gap, or as far below as gives SP the low byte `sp_low`.
    """
    free_start = RAM_START + len(static_data)
    if addresses is not None and set(addresses) != {b.name for b in contract.buffers}:
        names = ", ".join(buffer.name for buffer in contract.buffers)
        raise InputError(f"Give an address for each of {names}, and for nothing else.")

    buffers: dict[str, range] = {}
    following = free_start + _GAP
    for buffer in contract.buffers:
        start = following if addresses is None else addresses[buffer.name]
        span = range(start, start + buffer.n_bytes)
        if span.start < free_start or span.stop > RAM_END + 1:
            raise InputError(
                f"{buffer.name} does not fit at {start:#x}. Its {len(span)} bytes must lie within "
                f"{free_start:#x} to {RAM_END:#x}, the RAM that static data leaves."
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
    stops = [*(span.start for span in spans), RAM_END + 1]
    stack = max(map(range, starts, stops), key=len)[:-_RETURN_BYTES]
    if sp_low is not None:
        stack = range(stack.start, stack.stop - (stack.stop - 1 - sp_low) % 256)
    if not stack:
        raise InputError("The buffers and static data leave no room for a stack. Use less RAM.")
    return Layout(contract, static_data, buffers, stack)
