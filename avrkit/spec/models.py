"""A contract that a user states as a Python function."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from avrkit.errors import InputError
from avrkit.spec.contracts import Argument, Contract, Operation, Role
from avrkit.spec.inputs.general import carry_heavy
from avrkit.spec.numbers import Number, read_number

Model = Callable[..., Number]

_MOST_OPERANDS = 3  # A fourth pointer would arrive in registers that the kernel must preserve.
_MOST_RESULT_BITS = 4096
_SIZING_TRIALS = 300


@dataclass(frozen=True)
class ModelContract(Contract):
    model: Model = field(kw_only=True)

    def unreduced(self, operands: Sequence[int]) -> int:
        call = f"{self.name}({', '.join(map(hex, operands))})"
        try:
            value = self.model(*operands)
        except Exception as error:
            raise InputError(
                f"The model fails: {call} raises {error!r}. "
                f"It must take any {self.bits}-bit numbers."
            ) from error
        try:
            return read_number(value, call, 8 * self.result.n_bytes)
        except InputError as error:
            raise InputError(
                f"The model's result does not suit z. {error} "
                "Reduce it with %, or change result_bits."
            ) from None


def model_contract(model: Model, bits: int, result_bits: Number | None) -> Contract:
    """z = model(a, ...). Unless its size is given, z is as long as the longest result tried."""
    name = getattr(model, "__name__", "model").replace("<lambda>", "model")
    names = _operand_names(model)
    operands = tuple(Argument(each, Role.OPERAND, bits // 8) for each in names)
    contract = ModelContract(
        name,
        bits,
        f"z = {name}({', '.join(names)})",
        Operation.MODEL,
        (Argument("z", Role.RESULT, _MOST_RESULT_BITS // 8), *operands),
        model=model,
    )
    if result_bits is None:
        longest = max(map(contract.expected, islice(carry_heavy(contract), _SIZING_TRIALS)))
        n_bytes = max(1, (longest.bit_length() + 7) // 8)
    else:
        n_bytes, spare = divmod(read_number(result_bits, "result_bits"), 8)
        if spare or not 0 < 8 * n_bytes <= _MOST_RESULT_BITS:
            raise InputError(f"Give result_bits as a multiple of 8, up to {_MOST_RESULT_BITS}.")
    return replace(contract, arguments=(Argument("z", Role.RESULT, n_bytes), *operands))


def _operand_names(model: Model) -> str:
    """They are a, b and c whatever the model calls them, as in every other contract."""
    try:
        parameters = inspect.signature(model).parameters.values()
    except (TypeError, ValueError):
        count = 0
    else:
        count = sum(p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD for p in parameters)
    if not 1 <= count <= _MOST_OPERANDS:
        raise InputError(
            f"A model takes 1 to {_MOST_OPERANDS} numbers and returns z, as `lambda a, b: a + b` "
            f"does. This one takes {count}."
        )
    return "abc"[:count]
