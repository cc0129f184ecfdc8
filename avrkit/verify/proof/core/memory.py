"""`Memory`: the buffers and the stack, each at an address that is a variable."""

from collections.abc import Collection
from dataclasses import dataclass, field

from avrkit.machine.layout import Layout
from avrkit.spec.contracts import Argument, Role
from avrkit.verify.proof.core.facts import Facts, Stuck
from avrkit.verify.proof.core.polynomial import Poly
from avrkit.verify.proof.core.values import Value


@dataclass
class Region:
    """Offsets count bytes. A cell holds a limb, and goes by the offset of its first byte."""

    name: str
    base: Poly
    offsets: Collection[int]
    writable: Collection[int]
    cells: dict[int, Value] = field(default_factory=dict)  # One that is missing may hold anything.


class Memory:
    """No region that may be written overlaps another. Those that are only read may coincide.

    Each starts at a multiple of the limb's size.
    """

    def __init__(self, facts: Facts, layout: Layout) -> None:
        chip, contract = layout.chip, layout.contract
        self._facts, self._chip, first, last = facts, chip, chip.ram[0], chip.ram[-1]
        self.base = 1 << chip.limb_bits
        self.buffers = {
            buffer.name: Region(
                buffer.name,
                self._any_address(first, last + 1 - buffer.n_bytes),
                range(buffer.n_bytes),
                range(buffer.n_bytes if buffer.role is Role.RESULT else 0),
            )
            for buffer in contract.buffers
            if not layout.placement.is_fixed(buffer.name)
        }
        # Its base is the highest free cell on entry. That the stack has room to grow is assumed.
        top, below = self._any_address(first, last - chip.return_bytes), range(first - last, 1)
        origin = layout.stack.stop - chip.limb_bytes
        stacked = {address - origin: argument for address, argument in layout.stacked.items()}
        own = {*below, *stacked}
        self.stack = Region("the stack", top, own, own)
        for offset, argument in stacked.items():
            if argument.is_passed and argument.name in self.buffers:
                self.stack.cells[offset] = self.buffers[argument.name].base
            elif argument.is_passed and argument.role is Role.SETTING:
                self.stack.cells[offset] = Poly.of(argument.value)
        self._fixed = {name: layout.buffers[name] for name in layout.placement.addresses}
        usable = {at for span in (layout.static, *self._fixed.values()) for at in span}
        writable = {at for at in usable if layout.may_store(at)}
        self.static = Region("static data", Poly(), usable, writable)
        self._regions = {r.base: r for r in (*self.buffers.values(), self.stack, self.static)}
        for constant in contract.constants:
            if constant.name in layout.buffers:
                region, offsets = self.place_of(constant.name)
                region.cells.update(zip(offsets, self.limbs_of(constant), strict=True))

    @property
    def regions(self) -> list[Region]:
        return list(self._regions.values())

    def any_limb(self) -> Poly:
        return Poly.variable(self._facts.unknown((0, self.base - 1)))

    def limbs_of(self, constant: Argument) -> list[Poly]:
        content = constant.value.to_bytes(constant.n_bytes, "little")
        return list(map(Poly.of, self._chip.limbs(content)))

    def place_of(self, name: str) -> tuple[Region, list[int]]:
        """The region of a buffer, and the offsets of its limbs."""
        region = self.static if name in self._fixed else self.buffers[name]
        return region, list(self._fixed.get(name, region.offsets))[:: self._chip.limb_bytes]

    def locate(self, address: Poly) -> tuple[Region, int]:
        """The region and the offset within it of an address, which is taken modulo 2^16."""
        while defined := address.variables & self._facts.definitions.keys():
            definitions = (self._facts.definitions[variable] for variable in defined)
            named = [d for d in definitions if address.slope(d.remainder) % 0x10000]
            if not named:
                break
            latest = max(named, key=lambda definition: definition.remainder)
            address += self._facts.equations[latest.equation] * address.slope(latest.remainder)
            address = address.simplified(self._facts.spans)
        offset = (address.terms.get((), 0) + 0x8000) % 0x10000 - 0x8000
        base = Poly((monomial, c % 0x10000) for monomial, c in address.terms.items() if monomial)
        if base not in self._regions:
            raise Stuck("the address is not a fixed distance from one buffer or from the stack")
        return self._regions[base], offset

    def read(self, region: Region, offset: int) -> Value:
        self._check(region, offset)
        if offset not in region.cells:
            region.cells[offset] = self.any_limb()
        return region.cells[offset]

    def write(self, region: Region, offset: int, value: Value) -> None:
        self._check(region, offset)
        if offset not in region.writable:
            raise Stuck(f"it writes to {region.name}, which is read-only")
        region.cells[offset] = value

    def forget_stack_from(self, offset: int) -> None:
        """An interrupt may overwrite this cell of the stack, and all below it."""
        self.stack.cells = {at: value for at, value in self.stack.cells.items() if at > offset}

    def _check(self, region: Region, offset: int) -> None:
        if offset not in region.offsets:
            raise Stuck(f"the address lies outside {region.name}")
        if offset % self._chip.limb_bytes:
            raise Stuck(f"the address of a {self._chip.limb} is odd")

    def _any_address(self, low: int, high: int) -> Poly:
        size = self._chip.limb_bytes
        return size * Poly.variable(self._facts.unknown((low // size, high // size)))
