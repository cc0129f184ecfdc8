"""`Chip`: the facts about a processor that all later steps read as data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from avrkit.machine.actions import Action, Kind


@dataclass(frozen=True)
class Convention:
    """What compiled C expects of a function, as register numbers."""

    saved: tuple[int, ...]  # They must end as they began.
    zeros: tuple[int, ...]  # They are zero on entry, and must be zero on return.
    status: int  # A small result is returned here.
    return_mnemonic: str
    most_in_registers: int | None = None  # Any further argument takes a limb of the stack.


@dataclass(frozen=True, eq=False)
class Chip:
    """A limb is what one register holds. A cell is a register, or a limb of memory.

    Cells are numbered through data space, where the registers come first.
    """

    name: str  # As the compiler knows it.
    label: str  # As its maker writes it.
    simulator: str
    clock_hz: int
    flash_bytes: int
    ram: range  # Of byte addresses.
    return_bytes: int  # That a call pushes.
    limb_bits: int
    limb: str  # What people call one, such as "byte".
    n_registers: int
    pointers: Mapping[str, tuple[int, ...]]  # The registers that have a name as a pointer.
    # With what each means. C is the carry, and I allows interrupts.
    flags: Mapping[str, str]
    convention: Convention
    # Those that hold a kernel's values, which figures show. Events may use others on the way.
    register_names: Mapping[int, str]
    flag_bits: Sequence[int] = range(8)  # Where each flag lies in the status register.
    carry_means_borrow: bool = True  # If not, a subtraction sets C when it does not borrow.
    sp_is_free: bool = True  # If not, SP points at the last limb that was pushed.

    @property
    def limb_bytes(self) -> int:
        return self.limb_bits // 8

    @property
    def return_cells(self) -> int:
        return self.return_bytes // self.limb_bytes

    def cells(self, addresses: range) -> range:
        return range(addresses.start // self.limb_bytes, addresses.stop // self.limb_bytes)

    def limbs(self, data: bytes | bytearray) -> memoryview:
        """Little-endian bytes, as a sequence of limbs."""
        return memoryview(data).cast("B" if self.limb_bytes == 1 else "H")

    def n_limbs(self, n_bytes: int) -> int:
        return -(-8 * n_bytes // self.limb_bits)

    def flag_mask(self, flag: str) -> int:
        return 1 << self.flag_bits[list(self.flags).index(flag)]

    def register_name(self, number: int) -> str:
        return self.register_names.get(number, f"r{number}")

    def inverts_carry(self, action: Action) -> bool:
        """Whether, to that action, a C of 0 is what travels to the next limb."""
        return action.kind is Kind.SUBTRACT and not self.carry_means_borrow

    def hex(self, limb: int) -> str:
        return f"{limb % (1 << self.limb_bits):0{2 * self.limb_bytes}x}"
