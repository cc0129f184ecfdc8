from itertools import pairwise

import pytest
from support import SMALL_MUL, assemble, load

from avrkit.analysis.costs.cycles import breakdown
from avrkit.analysis.values.dataflow import dataflow
from avrkit.analysis.values.liveness import Content, Stay, liveness
from avrkit.api.curves import sample_run
from avrkit.api.load import catalogue
from avrkit.machine.actions import Group

ON_NUMBERS = [name for name, kernel in catalogue().items() if not kernel.is_curve]


def test_a_breakdown_that_can_be_counted_by_hand():
    found = breakdown(assemble(SMALL_MUL).call((3, 5)).profile)
    by_hand = {Group.MULTIPLY: 8, Group.ADD: 6, Group.MOVE: 7, Group.LOAD: 8, Group.STORE: 8}
    assert found.cycles == by_hand | {Group.CONTROL: 4}
    assert list(found.phases) == ["no phase"]


@pytest.mark.parametrize("name", ON_NUMBERS)
def test_classes_and_phases_each_sum_to_the_total(name):
    run = sample_run(load(name))
    found = breakdown(run.internals.call.profile)
    assert found.total == sum(phase.total() for phase in found.phases.values()) == run.cycles
    assert found.counts.total() == sum(run.instructions.values()) == len(run.trace)
    assert "no phase" not in found.phases or load(name).internals.entry.is_c


@pytest.mark.parametrize("name", ["karatsuba", "p192_rsr_mul", "opf_mul"])
def test_saving_all_18_registers_costs_80_cycles(name):
    run = load(name).run(3, 5)
    assert run.cycles - run.body == 80


def test_a_spill_is_body_and_a_save_is_not():
    call = assemble("push r2 $ clr r2 $ push r2 $ push r18 $ pop r18 $ pop r2 $ pop r2 $ ret").call(
        (0, 0)
    )
    assert call.cycles - call.body == 4 + 3 + 4


def test_a_value_is_live_from_its_write_to_its_last_read():
    usage = liveness(dataflow(assemble(SMALL_MUL).call((3, 5)).trace.events))
    assert [stay for stay in usage.stays if stay.register in (2, 23, 26)] == [
        Stay(2, 0, 41, Content.CALLER, "the caller's value"),
        Stay(23, 0, 1, Content.POINTER, "address in a"),
        Stay(23, 5, 20, Content.A, "a[1]"),
    ]
    r19 = [stay.content for stay in usage.stays if stay.register == 19]
    assert r19 == [Content.PRODUCT, Content.SUM, Content.SUM]


@pytest.mark.parametrize("name", ON_NUMBERS)
def test_stays_never_overlap_and_bands_tile_the_run(name):
    run = sample_run(load(name))
    usage = liveness(dataflow(run.trace.events))
    for one, following in pairwise(sorted(usage.stays)):
        assert one.register != following.register or one.stop <= following.start
    assert [band.start for band in usage.bands] + [run.cycles] == [0] + [
        b.stop for b in usage.bands
    ]
