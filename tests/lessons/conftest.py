"""Evaluate each lesson's claims in the kernel in which nbval has just run its cells."""

import pytest
from lessons.session import claims_of
from nbformat.v4 import new_code_cell
from nbval.plugin import IPyNbCell


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    last_cells = {item.path: item for item in items if isinstance(item, IPyNbCell)}
    for path, last in last_cells.items():
        claims = IPyNbCell.from_parent(
            last.parent,
            name="claims",
            cell_num=last.cell_num + 1,
            cell=new_code_cell(claims_of(path).read_text(encoding="utf-8")),
            options=last.options | {"check": False},
        )
        items.insert(items.index(last) + 1, claims)
    return (yield)
