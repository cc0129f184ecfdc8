"""Which of the things that a caller varies makes a kernel fail."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from avrkit.errors import InputError, KernelFault
from avrkit.machine.entry import Caller
from avrkit.machine.routine import Routine
from avrkit.verify.check.callers import movable


def plainest(caller: Caller, fails: Callable[[Caller], object], limb_bytes: int) -> Caller:
    """A caller under which it still fails, and that is as like `run`'s as can be."""
    for name, usual in Caller._field_defaults.items():
        plainer = caller._replace(**{name: usual})
        with suppress(InputError, KernelFault):
            caller = plainer if plainer == caller or fails(plainer) else caller
    for apart in _unshared(caller, limb_bytes):
        with suppress(InputError, KernelFault):
            if fails(apart):
                return apart
    return caller


def _unshared(caller: Caller, limb_bytes: int) -> Iterator[Caller]:
    """The same, but with each operand that shares a buffer moved to one of its own."""
    addresses = caller.addresses or {}
    for page in (256, -256) if is_shared(caller) else ():
        apart: dict[str, int] = {}
        for name, address in addresses.items():
            while address in apart.values():
                address += page + limb_bytes
            apart[name] = address
        yield caller._replace(addresses=apart)


def is_shared(caller: Caller) -> bool:
    """Whether the operands are one buffer."""
    addresses = caller.addresses or {}
    return len(set(addresses.values())) < len(addresses)


def circumstances(routine: Routine, caller: Caller) -> Iterator[str]:
    """A sentence for each way in which a caller from `plainest` is unusual."""
    is_paired = routine.program.chip.limb_bytes == 1  # Whether an address takes two registers.
    if caller.addresses:
        places = ", ".join(
            f"{each.name} at {caller.addresses[each.name]:#x}" for each in movable(routine)
        )
        yield f"It fails with {places}, but not with the buffers elsewhere. " + (
            "Two operands may be the same buffer."
            if is_shared(caller)
            else "They may lie anywhere: across a 256-byte page, or whole pages apart. "
            + ("Use both bytes of each pointer." if is_paired else "Reach each by its own pointer.")
        )
    if caller.sp_low is not None:
        yield (
            f"It fails when the low byte of SP starts as {caller.sp_low:#04x}, but not at every "
            "depth. The stack may cross a 256-byte page, so use "
            + ("both halves of SP." if is_paired else "all of SP, and no fixed address.")
        )
    if not caller.interrupts:
        yield "It fails when the caller has disabled interrupts, but not otherwise."
    if caller.static_data is not None:
        yield (
            "It fails after an earlier call, but not as the first. Static data is set only once, "
            "and then keeps what each call leaves. Set it at the start of the call."
        )
