"""Constant time: no branch, skip or address may depend on a secret."""

from dataclasses import dataclass

from avrkit.analysis.dataflow import Dataflow


@dataclass(frozen=True)
class Leak:
    step: int
    line: str
    instruction: str
    what: str  # "branch" or "address"
    secrets: tuple[str, ...]

    def __str__(self) -> str:
        what = "path" if self.what == "branch" else "address"
        secrets = " and ".join(self.secrets)
        return f"{self.line}: the {what} of `{self.instruction}` depends on {secrets}."


def leaks(flow: Dataflow) -> list[Leak]:
    """The first leak at each instruction.

    One trace is enough. If nothing in it is steered by a secret, then every other value of the
    secrets takes the same path and touches the same addresses.
    """
    trace = flow.trace
    secret = {operand.name for operand in trace.layout.contract.operands}
    found: dict[int, Leak] = {}
    for step, what, sources in flow.steering:
        if sources & secret and int(trace.pc[step]) not in found:
            names = tuple(sorted(sources & secret))
            leak = Leak(step, trace.line(step), str(trace.instruction(step)), what, names)
            found[int(trace.pc[step])] = leak
    return list(found.values())
