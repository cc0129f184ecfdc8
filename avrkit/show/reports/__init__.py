"""Results as text, as HTML and as data for JSON. Importing this teaches each to print itself."""

from avrkit.show.reports import check, field_plan, proof, waste

__all__ = ["check", "field_plan", "proof", "waste"]
