"""The options d and e, which say how many bytes of a are worked on together."""

from avrkit.errors import InputError

REGISTERS = 25  # For the sums and the factors: r2-r31, less zero and two pointers.


def check_width(name: str, value: int, widest: int, need: str) -> None:
    """Refuse a value outside 1 to `widest`. `need` says how many registers a value takes."""
    if not 1 <= value <= widest:
        too_wide = f"{need}, and {REGISTERS} are free"
        reason = "a block has at least one byte" if value < 1 else too_wide
        raise InputError(
            f"{name}={value} is impossible: {reason}. Choose {name} from 1 to {widest}."
        )
