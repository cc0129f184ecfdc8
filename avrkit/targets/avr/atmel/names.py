"""What each name means at a given line. Letter case does not matter."""

from itertools import count, islice

from avrkit.machine.chip import Chip
from avrkit.targets.avr.atmel import device
from avrkit.targets.avr.atmel.addresses import Addresses, Segment
from avrkit.targets.avr.atmel.expressions import Refused, Tree, fold, leaves, parts
from avrkit.targets.avr.toolchain.symbols import Symbols

_MAX_PARTS = 100
_FIRST_NUMBERED_LABEL = 100_000  # Above any that an author would use.


class Names:
    def __init__(self, symbols: Symbols, includes_device: bool, chip: Chip) -> None:
        self.addresses = Addresses(ram_start=chip.ram.start)
        self.aliases: dict[str, str] = {}  # The register that .def gave.
        self._spellings = {name.lower(): name for name in reversed(symbols.names)}
        self._includes_device, self._chip = includes_device, chip
        self._constants: dict[str, Tree] = {}
        self._variables: dict[str, Tree] = {}
        self._left_to_gnu: set[str] = set()  # Set in a block that GNU's assembler runs.
        self._labels: set[str] = set()
        self._locals: list[dict[str, str]] = []  # For each macro that is being expanded.
        self._serials = count(1)

    def spelt(self, name: str) -> str:
        return self._spellings.get(name.lower(), name)

    def is_own(self, name: str) -> bool:
        return name.lower() in self._spellings

    def is_defined(self, name: str) -> bool:
        """Whether it is defined above this line, other than by .def."""
        key = name.lower()
        tables = (self._constants, self._variables, self._labels, self._left_to_gnu)
        if any(key in table for table in tables):
            return True
        # Atmel Studio includes the device's names unasked, but other assemblers do not.
        return (self._includes_device or not self.is_own(key)) and key in device.names(self._chip)

    def is_left_to_gnu(self, name: str) -> bool:
        return name.lower() in self._left_to_gnu

    def fresh_label(self, stem: str, may_repeat: bool) -> str:
        """A forward reference to a new label. In a repeated block, that must be a numeric one."""
        serial = next(self._serials)
        return f"{_FIRST_NUMBERED_LABEL + serial}f" if may_repeat else f".L{stem}_{serial}"

    def enter_macro(self, labels: list[str], may_repeat: bool) -> None:
        self._locals.append({each.lower(): self.fresh_label(each, may_repeat) for each in labels})

    def leave_macro(self) -> None:
        self._locals.pop()

    def place(self, label: str, segment: Segment) -> str:
        """Define one of the author's labels, and give its text."""
        key = label.lower()
        if self._locals and key in self._locals[-1]:
            text, self._locals[-1][key] = self.place_fresh(self._locals[-1][key], segment)
            return text
        self._labels.add(key)
        self.addresses.labels[self._spellings.setdefault(key, label)] = segment
        return self.spelt(label)

    def place_fresh(self, reference: str, segment: Segment) -> tuple[str, str]:
        """The label's text, and how to refer to it from now on."""
        text = reference if reference[0] == "." else reference[:-1]
        behind = text if text[0] == "." else f"{text}b"
        self.addresses.labels |= {reference: segment, behind: segment}
        return text, behind

    def define(self, name: str, value: Tree, is_constant: bool, is_left_to_gnu: bool) -> None:
        key = name.lower()
        self._spellings.setdefault(key, name)
        _require_small(value)
        if key in self._labels or self._constants.get(key, value) != value:
            raise Refused(f"`{name}` is defined twice. Rename one, or use .set for a variable.")
        if self.spelt(name) in leaves(value) and not (is_left_to_gnu or key in self._left_to_gnu):
            raise Refused(f"`{name}` is defined in terms of itself. Give it a value first.")
        if is_left_to_gnu or key in self._left_to_gnu:
            self._left_to_gnu.add(key)
            self._variables.pop(key, None)
        else:
            (self._constants if is_constant else self._variables)[key] = value

    def bind(self, tree: Tree, here: str, may_repeat: bool) -> Tree:
        """Replace the names that have a meaning by now. `here` is the label for PC."""

        def value_of(name: str) -> Tree:
            key = name.lower()
            for scope in reversed(self._locals):
                if key in scope:
                    return scope[key]
            if key in self._variables:
                return self.spelt(name) if may_repeat else self._variables[key]
            if key in self._constants:
                return self._constants[key]
            if self.is_own(key) and (key in self._labels or not self._includes_device):
                return self.spelt(name)
            if key == "pc" and here:
                return here
            return self.spelt(name) if self.is_own(key) else device.names(self._chip).get(key, name)

        return fold(tree, value_of, lambda n: self.is_defined(n) or n.lower() in self.aliases)

    def bind_for_condition(self, tree: Tree) -> Tree:
        """The source may define a device's name in a branch that is not taken."""
        return fold(tree, self._device_value)

    def finish(self, tree: Tree, may_repeat: bool, depth: int = 0) -> Tree:
        """Replace the names that were defined after their use."""

        def value_of(name: str) -> Tree:
            if name.lower() in self._variables and not may_repeat:
                raise Refused(f"`{name}` has no value yet. Put its .set above this line.")
            if name.lower() not in self._constants:
                return self._device_value(name)
            value = self._constants[name.lower()]
            if not isinstance(value, int):
                if depth > 8:
                    raise Refused(f"`{name}` rests on too many later names. Define them above it.")
                value = self.finish(value, may_repeat, depth + 1)
                _require_small(value)
                self._constants[name.lower()] = value
            return value

        return fold(tree, value_of)

    def _device_value(self, name: str) -> Tree:
        key = name.lower()
        is_taken = any(key in each for each in (self._labels, self._variables, self._left_to_gnu))
        return (
            name
            if is_taken or not self._includes_device
            else device.names(self._chip).get(key, name)
        )


def _require_small(value: Tree) -> None:
    if len(list(islice(parts(value), _MAX_PARTS))) == _MAX_PARTS:
        raise Refused("This value takes too many steps from its labels. Compute it more simply.")
