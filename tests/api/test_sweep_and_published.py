import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import islice

import gmpy2
import pytest
from field_kernels import two_folds
from support import case, load

import avrkit
from avrkit.api.load import find_kernel
from avrkit.api.published import published_tables
from avrkit.api.sweep import _bar

SCANNING = ["operand_scanning", "product_scanning"]


def test_a_sweep_has_a_row_for_each_size_that_a_kernel_has():
    table = avrkit.sweep(["product_scanning", "p192_rsr_mul"], [24, 192])
    rows = list(zip(table.kernel, table.bits, strict=True))
    assert rows == [("product_scanning", 24), ("product_scanning", 192), ("p192_rsr_mul", 192)]
    assert list(table.cycles) == [load(*row).run(1, 1).cycles for row in rows]


def test_a_sweep_over_a_parameter():
    table = avrkit.sweep("opf_mul", 64, u=[0x8001, "0xffff"])
    assert list(table.columns[:4]) == ["kernel", "bits", "u", "cycles"]
    assert list(table.u) == [0x8001, 0xFFFF]


def spawning(workers):
    return ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"))


@pytest.mark.parametrize("pool", [ThreadPoolExecutor, spawning])
def test_any_executor_gives_the_same_table_and_the_same_errors(pool):
    with pool(2) as executor:
        table = avrkit.sweep(SCANNING, range(16, 49, 8), executor=executor)
        with pytest.raises(avrkit.InputError, match="exactly 16 bits"):
            avrkit.sweep("opf_mul", u=1, executor=executor)
    assert table.equals(avrkit.sweep(SCANNING, range(16, 49, 8)))


@pytest.mark.parametrize("progress", [True, False])
def test_progress_goes_to_standard_error(progress, capsys, monkeypatch):
    monkeypatch.setitem(_bar.keywords, "delay", 0)
    avrkit.sweep(SCANNING, 16, progress=progress)
    out, err = capsys.readouterr()
    assert (out, "/2" in err) == ("", progress)


def test_an_empty_sweep_says_which_sizes_exist():
    with pytest.raises(avrkit.InputError, match="p192_rsr_mul has 192"):
        avrkit.sweep("p192_rsr_mul", 160)


def test_each_figure_meets_the_count_that_its_source_used():
    run = load("product_scanning", 160).run(1, 1)
    rows = avrkit.reproduce("seo2014_table1").query("method == 'product scanning'")
    ours = dict(zip(rows.quantity, rows.measured, strict=True))
    assert (ours["cycles"], ours["mul"], ours["load"]) == (run.body, 400, run.loads())
    rows = avrkit.reproduce("liu2014_table1").query("kernel == 'opf_mul' and bits == 160")
    assert (rows.published.item(), rows.measured.item()) == (
        3237,
        load("opf_mul", 160).run(1, 1).cycles,
    )


@pytest.mark.parametrize(
    "name", [case(x, is_quick=x.startswith("park")) for x in published_tables()]
)
def test_a_table_is_measured_wherever_it_is_not_published_only(name):
    table = avrkit.reproduce(name)
    assert list(table.measured.isna()) == list(table["counted as"] == "published only")
    assert all(row.source and row.convention for row in published_tables()[name])


def test_seo_and_kims_rows_add_up_unless_an_erratum_says_not():
    weights = {"add": 1, "mul": 2, "load": 2, "store": 2, "move": 1, "other cycles": 1}
    rows = published_tables()["seo2014_table1"]
    totals = [row for row in rows if row.quantity == "cycles"]
    assert len(totals) == 14
    for total in totals:
        parts = [row for row in rows if row.method == total.method and row is not total]
        summed = sum(weights[row.quantity] * row.value for row in parts)
        assert total.erratum == ("" if summed == total.value else f"The row sums to {summed}.")


def test_an_unknown_table_lists_the_known():
    with pytest.raises(avrkit.InputError, match="Did you mean 'liu2014_table1'"):
        avrkit.reproduce("liu2014_tabel1")


def test_the_prime_search_misses_none_and_its_primes_work():
    found = list(avrkit.find_opf_u(64))
    assert found == [u for u in range(65535, 32767, -1) if gmpy2.is_prime(u * 2**48 + 1)]
    assert {65356, 52542} < set(avrkit.find_opf_u(160))
    for u in islice(avrkit.find_opf_u(288), 2):
        assert avrkit.load("opf_mul", 288, u=u).run(3**100, 5**100).correct
    with pytest.raises(avrkit.InputError, match="64 to 2048"):
        avrkit.find_opf_u(100)


def test_looking_ahead_pays_on_an_fpga_and_not_on_avr():
    table = avrkit.look_ahead_ratios().set_index("bits")
    assert table.loc[160, "FPGA predicted"] == round((100 + 70 - 3) / (200 + 10), 2)
    assert (abs(table["FPGA predicted"] - table["FPGA published"]) < 0.05).all()
    assert table.loc[256, "AVR predicted"] < 1 < table["AVR measured"].min()


def padded(asm, n, *, nops=0):
    find_kernel("product_scanning").source(asm, n)
    for _ in range(nops):
        asm.emit("nop")


def test_a_generator_is_swept_over_sizes_and_its_own_options():
    table = avrkit.sweep([padded, "product_scanning"], [16, 24], nops=[0, 5])
    plain = [load("product_scanning", bits).run(1, 1).cycles for bits in (16, 24)]
    assert list(table.cycles) == [plain[0], plain[0] + 5, plain[1], plain[1] + 5, *plain]
    assert list(table.nops) == [0, 5, 0, 5, None, None]
    lines = set(avrkit.size_sweep(table).data.kernel)
    assert lines == {"padded, nops=0", "padded, nops=5", "product_scanning"}
    with pytest.raises(avrkit.InputError, match="Did you mean 'nops'"):
        avrkit.sweep([padded, "product_scanning"], 16, nop=1)


def test_a_compiled_kernel_is_measured_once_as_it_is():
    first, second = (avrkit.build(padded, "mul", 16, nops=3, name="mine") for _ in range(2))
    table = avrkit.sweep([first, second, load("hybrid", 32, d=2), "product_scanning"], [16, 24])
    assert list(table.kernel) == ["mine", "mine (2)", "hybrid", *["product_scanning"] * 2]
    assert (list(table.bits), list(table.d)[2]) == ([16, 16, 32, 16, 24], 2)
    assert len(avrkit.cycles_against_flash(table).data) == len(table)


@pytest.mark.parametrize("pool", [ThreadPoolExecutor, spawning])
def test_an_executor_takes_kernels_that_no_other_process_could_import(pool):
    names = [lambda asm, n: padded(asm, n, nops=1), avrkit.build(padded, "mul", 24)]
    with pool(1) as executor:
        assert avrkit.sweep(names, 16, executor=executor).equals(avrkit.sweep(names, 16))


def test_a_sweep_over_chips_draws_a_line_for_each():
    table = avrkit.sweep(padded, [16, 24], chip=["atmega328p", "ATmega2560"])
    assert list(table.cycles.diff())[1::2] == [1, 1]  # The longer return.
    figure = avrkit.size_sweep(table)
    assert set(figure.data.kernel) == {"padded, atmega328p", "padded, atmega2560"}
    assert figure.provenance["chip"].startswith("ATmega328P, ATmega2560")


def test_a_sweep_over_moduli_notes_a_wrong_kernel():
    kernels = [two_folds(), two_folds("no second fold")]
    table = avrkit.sweep(kernels, contract="field_mul", modulus=["2^31-1", 2**40 - 87])
    assert list(table.bits) == [32, 40] * 2
    assert ["wrong" in note for note in table.note] == [False, False, True, True]


def test_a_generator_that_fails_is_named_with_its_size():
    with pytest.raises(avrkit.BuildError, match="measuring <lambda> at 256 bits"):
        avrkit.sweep(lambda asm, n: asm.take("all", n) and None, 256)


def test_a_users_kernel_meets_the_figures_and_our_best_for_its_job():
    mine = avrkit.build(padded, "mul", 48, name="karatsuba")
    table = avrkit.compare(mine)
    assert set(table.cycles) == {mine.run(1, 1).cycles}
    assert table.published.is_monotonic_increasing
    assert set(table.published) >= set(avrkit.compare(load("karatsuba", 48)).published)
    best = load(table["our best"][0], 48).run(1, 1)
    assert table["its cycles"][0] == best.cycles <= load("karatsuba", 48).run(1, 1).cycles
    assert len(avrkit.published_beside_measured(table).data) == len(table)


def test_our_best_for_a_field_says_if_its_shift_differs():
    table = avrkit.compare(avrkit.build(two_folds(), "field_mul", modulus="2^31-1"))
    assert table["our best"].item().startswith("mont_")
    assert table.note.item() == "our best has a shift of 32, not 0"
    assert table.published.isna().all()


def test_a_figure_for_one_modulus_meets_only_kernels_for_that_modulus():
    p256, other = (
        avrkit.compare(load("field_sqr", modulus=p))
        for p in ("2^256-2^224+2^192+2^96-1", "2^255-19")
    )
    assert p256.method.item() == "OsEID 7e24220: NIST modular square"
    assert other.published.isna().all()
