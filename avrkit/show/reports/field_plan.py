"""How a `FieldPlan` looks."""

from avrkit.show.reports.display import Facts, show_as_facts
from avrkit.spec.field_plan import FieldPlan, Option
from avrkit.spec.moduli import modulus_text


def data(plan: FieldPlan) -> dict[str, object]:
    facts = {name: getattr(plan, name) for name in plan.PUBLIC}
    return facts | {
        "modulus": hex(plan.modulus),
        "conversion_factor": hex(plan.conversion_factor),
        "rejected": [option._asdict() for option in plan.rejected],
    }


def _facts(plan: FieldPlan) -> Facts:
    facts = {
        "shape": plan.shape,
        "product": plan.product,
        "chosen": _describe(Option(plan.method, plan.shift, plan.cycles, plan.reason)),
        **{f"rejected {i}": _describe(each) for i, each in enumerate(plan.rejected, 1)},
        "conversions": "none are needed",
    }
    if pow(2, plan.shift, plan.modulus) != 1:
        factor = modulus_text(plan.conversion_factor)
        facts["conversions"] = f"`field_mul` by {factor} on the way in, and by 1 on the way out"
    return f"Plan for {plan.bits}-bit products modulo {modulus_text(plan.modulus)}", facts


def _describe(option: Option) -> str:
    cycles = "" if option.cycles is None else f", {option.cycles:,} cycles"
    return f"{option.method}, shift {option.shift}{cycles}: {option.reason}"


show_as_facts(FieldPlan, _facts)
