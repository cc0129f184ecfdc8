"""`CurveKernel`: an entry of the catalogue that is C, linked with the kernels of a field."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from avrkit.machine.phases import phase_symbol
from avrkit.sources.source import Source
from avrkit.spec.contracts import Argument, Contract, Role
from avrkit.spec.curves.contracts import CurveContract
from avrkit.spec.curves.curve import Curve
from avrkit.spec.named_contracts import field_contract, takes_any_field
from avrkit.targets.avr.c_text import flash_array
from avrkit.targets.avr.kernel import Kernel
from avrkit.targets.exports.c_text import c_prototype
from avrkit.targets.kernel import Kernel as AnyKernel
from avrkit.targets.kernel import inlined, read_files

# A number becomes a #define, and bytes an array in flash.
Constants = Mapping[str, int | bytes]


@dataclass(frozen=True)
class Part:
    """A field kernel, ready to link."""

    name: str
    symbol: str
    contract: Contract
    arguments: tuple[Argument, ...]  # Those that it reads.
    files: dict[str, str]  # Its standalone source.
    constant_time: bool


@dataclass(frozen=True, kw_only=True)
class CurveKernel(Kernel):
    """The C includes "parameters.h", which is generated. That has the kernel's name as `KERNEL`,
    the curve's constants, and a macro for each of the field's roles: `field_mul` and so on.
    """

    fields: Mapping[str, Mapping[str, Kernel]]  # The kernel in each role. The first is the default.
    calls: tuple[str, ...]  # The roles that are linked in.
    # Given the curve, and the s for which the field stores x as x * 2^s.
    constants: Callable[[Curve, int], Constants]

    @property
    def is_curve(self) -> bool:
        return True

    @property
    def parameters(self) -> tuple[str, ...]:
        return (*super().parameters, "field", "mul", "sqr")

    def write(self, contract: Contract, options: Mapping[str, int]) -> Source:
        field = next(iter(self.fields.values()))
        return self.link(contract, {role: part_of(each, contract) for role, each in field.items()})

    def linked(self, parts: Mapping[str, Part]) -> dict[str, Part]:
        """The parts that run. A product that is not reduced needs the field's reduction too."""
        reduces = any(part.contract.modulus is None for part in parts.values())
        return {role: parts[role] for role in (*self.calls, *["reduce"] * reduces)}

    def link(
        self, contract: Contract, parts: Mapping[str, Part], beside: Sequence["CurveKernel"] = ()
    ) -> Source:
        """The standalone C also has the kernels `beside` it, and what they share only once."""
        assert isinstance(contract, CurveContract)
        kernels, shift = (self, *beside), parts["mul"].contract.shift
        constants = {
            k: x for each in kernels for k, x in each.constants(contract.curve, shift).items()
        }
        ours = read_files(*(file for each in kernels for file in each.files()))
        ours["parameters.h"] = _parameters(self.name, contract, constants, parts)
        linked = self.linked(parts).values()
        theirs = {name: text for part in linked for name, text in part.files.items()}
        unused = dict(ours)
        text = inlined(self.files()[0].name, unused)
        for each in beside:
            text += f"\n#undef KERNEL\n#define KERNEL {each.name}\n\n"
            text += inlined(each.files()[0].name, unused)
        main = {f"{self.name}.c": text}
        # A file's last phase would otherwise run on, over whatever is linked after it.
        ending = f"{phase_symbol(0, ())}:\n"
        built = {name: text + ending * name.endswith(".S") for name, text in theirs.items()}
        return Source(ours | built, main | theirs, ours | theirs)


def part_of(kernel: AnyKernel, over: Contract) -> Part:
    """The kernel, made for the field of the curve in `over`."""
    assert isinstance(over, CurveContract)
    name, field = kernel.name, over.curve.field
    contract = field_contract(kernel.contract, over)
    if takes_any_field(kernel.contract):
        # Each field has symbols of its own, so that two curves link into one program.
        kernel = replace(kernel, name=f"{over.curve.prefix}_{name}")
        if not field.shift:  # The curve has no form of its own, so the kernel takes its fastest.
            contract, _ = kernel.configure(field.bits, modulus=field.modulus)
    files = kernel.write(contract, {}).standalone
    arguments = kernel.arguments_read(contract)
    return Part(name, kernel.name, contract, arguments, files, kernel.constant_time)


def _parameters(
    name: str, contract: CurveContract, constants: Constants, parts: Mapping[str, Part]
) -> str:
    lines = [f"/* Generated for {contract.curve.name}. */", "#include <stdint.h>", ""]
    lines += [f"#define KERNEL {name}", *map(_definition, constants, constants.values())]
    prototypes = (
        c_prototype(part.symbol, part.contract, part.arguments) for part in parts.values()
    )
    lines += ["", *dict.fromkeys(prototypes), ""]
    lines += [_macro(role, part) for role, part in parts.items()]
    return "\n".join(lines) + "\n"


def _definition(name: str, value: int | bytes) -> str:
    if isinstance(value, int):
        return f"#define {name} {value}"
    return flash_array(name, value).rstrip()


def _macro(role: str, part: Part) -> str:
    """A multiplication may serve as the squaring, and a whole product is reduced afterwards."""
    operands = ["a"] if role == "sqr" else [operand.name for operand in part.contract.operands]
    given = operands * (len(part.contract.operands) // len(operands))
    given += [str(each.value) for each in part.arguments if each.role is Role.SETTING]
    head, rest = f"#define field_{role}(z, {', '.join(operands)})", ", ".join(given)
    if part.contract.modulus:
        return f"{head} {part.symbol}(z, {rest})"
    steps = f"uint8_t whole[2 * N]; {part.symbol}(whole, {rest}); field_reduce(z, whole);"
    return f"{head} \\\n    do {{ {steps} }} while (0)"
