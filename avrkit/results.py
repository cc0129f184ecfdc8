"""`Result`: a dataclass that users hold and print. show/reports/ registers how each looks."""

from functools import singledispatch
from typing import ClassVar


@singledispatch
def as_text(result: object) -> str:
    return repr(result)


@singledispatch
def as_html(result: object) -> str | None:
    return None


class Result:
    PUBLIC: ClassVar[tuple[str, ...]]  # What users are promised, and all that completion offers.

    def __dir__(self) -> tuple[str, ...]:
        return self.PUBLIC

    def __str__(self) -> str:
        return as_text(self)

    def _repr_html_(self) -> str | None:
        return as_html(self)
