"""Finding the generator's line: for the trace, and for the errors that say what it did wrong."""

import inspect
from pathlib import Path
from types import FrameType

from avrkit.errors import BuildError

_PRODUCTS = f"{__package__}.products"
_INSIDE = (__package__, _PRODUCTS)


def generator_frame(within_products: bool = False) -> FrameType:
    """The frame that called the builder.

    With `within_products`, a kernel of the catalogue is followed on into products/, which is its
    own method. To any other generator, a product is one call.
    """
    frame, product = inspect.currentframe(), None
    assert frame
    while frame.f_back and (package := frame.f_globals.get("__package__")) in _INSIDE:
        if package == _PRODUCTS:
            product = product or frame
        frame = frame.f_back
    is_ours = frame.f_globals.get("__name__", "").startswith("avrkit.kernels.")
    return product if product and is_ours and within_products else frame


def generator_line() -> str:
    """As "file:line". A notebook's cell has no file."""
    frame = generator_frame()
    path = Path(frame.f_code.co_filename)
    return f"{path.name if path.exists() else 'cell'}:{frame.f_lineno}"


def misuse(message: str) -> BuildError:
    return BuildError(f"{generator_line()}: {message}")


def shown(given: object) -> str:
    """A wrong argument, in a few words."""
    if isinstance(given, int | str | None):
        return repr(given)
    if isinstance(name := getattr(given, "name", None), str):
        return f"the {type(given).__name__.lower()} {name}"
    return f"a {type(given).__name__}"
