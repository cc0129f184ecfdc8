"""The prime p = u 2^k + 1, k = 8n - 16, which the unrolled kernels build into their code."""

from collections.abc import Sequence

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.registers import Reg

OPF_UNROLLED_SIZES = (160, 192, 224, 256)  # Those that Liu et al. (2014) time.


def u_of(asm: Asm) -> int:
    """The u of the contract that the kernel is being generated for."""
    return next(argument.value for argument in asm.contract.arguments if argument.name == "u")


def set_to(asm: Asm, number: Sequence[Reg], value: int) -> None:
    """number := value, in registers from r16-r31. Keeps C."""
    for register, byte in zip(number, value.to_bytes(len(number), "little"), strict=True):
        asm.ldi(register, byte)


def constant(asm: Asm, name: str, value: int, n_bytes: int) -> list[Reg]:
    """A constant in new registers. Keeps C."""
    number = asm.take(name, n_bytes, upper=True)
    set_to(asm, number, value)
    return number
