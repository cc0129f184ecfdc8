"""The explorer's Python half. It answers the form; the browser does all the stepping."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import count
from typing import Any
from uuid import uuid4

import anywidget
import traitlets

from avrkit.api.circuits.circuit import refuse_circuit
from avrkit.api.explorer.side import Side, side_of
from avrkit.api.kernel import CompiledKernel
from avrkit.api.run import Run
from avrkit.errors import AvrkitError, InputError
from avrkit.machine.chip import Chip
from avrkit.show.widgets.scripts import browser_file, bundle
from avrkit.spec.inputs.general import result_targeted, uniform
from avrkit.spec.numbers import Number, read_number
from avrkit.targets.chips import find_chip
from avrkit.targets.kernel import Kernel

Subject = CompiledKernel | Run | str
_USUAL_BITS = 192
_INTERRUPTED = "Interrupted, so nothing was changed."


class Explorer(anywidget.AnyWidget):  # type: ignore[misc]
    _esm = bundle("explorer.js")
    _css = browser_file("explorer.css")
    ids = traitlets.Dict().tag(sync=True)
    _state = traitlets.Dict().tag(sync=True)

    def __init__(
        self,
        find: Callable[[str, Chip], Kernel],
        catalogue: Callable[[Chip], Mapping[str, Kernel]],
        load: Callable[..., CompiledKernel],
        first: Subject,
        other: Subject | None = None,
        bits: Number | None = None,
        chip: str | None = None,
    ) -> None:
        self._find, self._catalogue, self._load_named = find, catalogue, load
        self._own: dict[str, CompiledKernel] = {}
        self._seeds, self._version = count(1), 0
        self._sides = self._first_sides([first] if other is None else [first, other], bits, chip)
        self._linked = _are_alike(self._sides[0], self._sides[-1])
        self._subject = " and ".join(side.kernel.internals.title for side in self._sides)
        own_id = uuid4().hex
        super().__init__(_state=self._view(), ids={"output": own_id}, model_id=own_id)
        self.on_msg(lambda _widget, request, _buffers: self._answer(request))

    def __repr__(self) -> str:
        return f"<Explorer of {self._subject}: run this cell in JupyterLab to use it>"

    def _repr_mimebundle_(self, **options: object) -> tuple[dict[str, Any], dict[str, Any]]:
        data, metadata = super()._repr_mimebundle_(**options)
        return data | {"text/plain": repr(self)}, metadata  # ipywidgets would cut it short.

    def _first_sides(
        self, subjects: list[Subject], bits: Number | None, chip: str | None
    ) -> list[Side]:
        """A name takes the size, chip and operands of a kernel or run beside it, where it can."""
        given = {k: self._adopt(it) for k, it in enumerate(subjects) if not isinstance(it, str)}
        beside = next(iter(given.values()), None)
        size = None if bits is None else read_number(bits, "bits", 32)
        chip = find_chip(beside.kernel.chip if beside and chip is None else chip).name
        if beside and len(given) == len(subjects):
            for what, asked in (("bits", size), ("chip", chip)):
                if asked not in (None, getattr(beside.kernel, what)):
                    raise InputError(
                        f"{beside.kernel.internals.title} is already compiled, so {what} cannot "
                        f"change it. Leave {what} out, or give the method's name."
                    )
        for k, name in enumerate(subjects):
            if isinstance(name, str):
                near = self._nearest(name, beside.kernel.bits if beside else _USUAL_BITS, chip)
                side = self._load(name, near if size is None else size, chip, {})
                given[k] = side.following(beside) if beside else side
                beside = beside or side
        return [given[k] for k in range(len(subjects))]

    def _adopt(self, given: object) -> Side:
        refuse_circuit(given, "The explorer")
        if not isinstance(given, CompiledKernel | Run):
            raise InputError(
                f"Cannot explore this {type(given).__name__}. Give a method's name, a kernel from "
                "avrkit.load or avrkit.build, or a run of one."
            )
        kernel = given.internals.kernel if isinstance(given, Run) else given
        if self._catalogue(kernel.internals.chip).get(kernel.name) is kernel.internals.entry:
            return side_of(given, kernel, kernel.name, fixed=False)
        method = f"{kernel.name} (yours)"
        if self._own.setdefault(method, kernel) is not kernel:
            self._own[method := f"{kernel.name} (your other)"] = kernel
        return side_of(given, kernel, method, fixed=True)

    def _nearest(self, method: str, bits: int, chip: str) -> int:
        own = self._own.get(method)
        sizes = [own.bits] if own else self._find(method, find_chip(chip)).sizes
        return min(sizes, key=lambda size: abs(size - bits))

    def _load(self, method: str, bits: int, chip: str, parameters: dict[str, str]) -> Side:
        if own := self._own.get(method):
            return side_of(own, own, method, fixed=True)
        typed = {name: text for name, text in parameters.items() if text.strip()}
        kernel = self._load_named(method, bits, chip=chip, **typed)
        return replace(side_of(kernel, kernel, method, fixed=False), parameters=typed)

    def _answer(self, request: dict[str, Any]) -> None:
        """A refused request changes nothing, and its error shows under the form that made it."""
        before, answer = (list(self._sides), self._linked), {"id": request["id"]}
        try:
            answer["note"] = self._apply(request["side"], request["change"], request["to"])
            self._version += 1
            self._state = self._view() | {"answer": answer}
        except (Exception, KeyboardInterrupt) as error:  # Jupyter would show neither.
            self._sides, self._linked = before
            if isinstance(error, KeyboardInterrupt):
                answer |= {"error": _INTERRUPTED, "interrupted": True}
            else:
                answer["error"] = str(error) if isinstance(error, AvrkitError) else repr(error)
            self._state = self._view() | {"answer": answer}

    def _apply(self, at: int, change: str, to: Any) -> str:
        """Returns a note of whatever else had to change."""
        sides = self._sides
        if change == "compare":
            self._sides, self._linked = [sides[at]] * 2 if to else [sides[at - 1]], True
            return ""
        if change == "linked":
            self._linked = to
            if to and len(sides) == 2 and not (self._lead(0) or self._lead(1)):
                raise InputError(f"{self._mismatch(0)} Choose a size and operands that suit both.")
            return ""
        side = sides[at] = self._changed(sides[at], change, to)
        notes = [side.note_of_unused()] if change != "operands" else []
        if self._linked and len(sides) == 2 and not self._lead(at):
            # A new size brings random operands, and those of the other side will do as well.
            may_yield = change == "bits" and not side.typed and self._has_size(1 - at, to)
            if may_yield:
                sides[1 - at] = self._changed(sides[1 - at], "bits", to)
            if not (may_yield and self._lead(1 - at)):
                self._linked = False
                notes.append(f"{self._mismatch(at)} The two sides now change separately.")
        return " ".join(filter(None, notes))

    def _has_size(self, at: int, bits: int) -> bool:
        side = self._sides[at]
        return self._nearest(side.method, bits, side.kernel.chip) == bits

    def _lead(self, at: int) -> bool:
        """Give the other side the size and operands of this one, if it takes them."""
        leader, follower = self._sides[at], self._sides[1 - at]
        if not self._has_size(1 - at, leader.kernel.bits):
            return False
        if follower.kernel.bits != leader.kernel.bits:
            follower = self._changed(follower, "bits", leader.kernel.bits)
        if not _are_alike(leader, follower := follower.following(leader)):
            return False
        self._sides[1 - at] = follower
        return True

    def _mismatch(self, at: int) -> str:
        bits, method = self._sides[at].kernel.bits, self._sides[1 - at].method
        if self._has_size(1 - at, bits):
            return f"{method} does not take the operands of {self._sides[at].method}."
        return f"{method} does not come in {bits} bits."

    def _changed(self, side: Side, change: str, to: Any) -> Side:
        if change == "operands":
            return side.with_typed(to)
        if change == "example":
            return replace(side, operands=_example(side, to, next(self._seeds)), typed={})
        chip = side.kernel.chip
        if change == "bits":  # A modulus or a block width seldom suits another size.
            return self._load(side.method, to, chip, {}).replacing(side)
        if change == "method":
            return self._load(to, self._nearest(to, side.kernel.bits, chip), chip, {}).replacing(
                side
            )
        return self._load(side.method, side.kernel.bits, chip, to).replacing(side)

    def _view(self) -> dict[str, Any]:
        shown = {side.method for side in self._sides}
        entries = (self._catalogue(side.kernel.internals.chip).items() for side in self._sides)
        listed = dict(pair for pairs in entries for pair in pairs)
        ours = [name for name, it in listed.items() if name in shown or not it.is_curve]
        return {
            "version": self._version,  # The browser draws the runs again when this changes.
            "methods": [*self._own, *ours],
            "linked": self._linked,
            "sides": [side.view | self._about_chip(side, ours) for side in self._sides],
        }

    def _about_chip(self, side: Side, methods: list[str]) -> dict[str, Any]:
        """The default chip is named only beside another."""
        chip = side.kernel.internals.chip
        is_named = any(each.kernel.internals.chip_words for each in self._sides)
        lacks = [name for name in methods if name not in self._catalogue(chip)]
        return {"chip": chip.label * is_named, "lacks": lacks}


def _are_alike(one: Side, other: Side) -> bool:
    pairs = zip(one.operands, other.operands, strict=False)
    return one.kernel.bits == other.kernel.bits and all(x == y for x, y in pairs)


def _example(side: Side, kind: str, seed: int) -> tuple[int, ...]:
    return next((result_targeted if kind == "carries" else uniform)(side.contract, seed))
