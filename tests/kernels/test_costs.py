"""Our cycle counts are exact, and data/measured.csv is the one place that pins them."""

import pytest
from records import read_measured
from support import CHECKOUT, load

from avrkit.cli.bench import as_csv, measured_table

MEASURED = read_measured(CHECKOUT / "data/measured.csv")


def test_the_measured_table_is_fresh():
    committed = (CHECKOUT / "data/measured.csv").read_text().splitlines()
    pinned = [line for line in committed if "avr-gcc" not in line]  # C depends on the compiler.
    assert pinned == as_csv(measured_table(with_c=False)).splitlines(), "run ./run refresh"


@pytest.mark.parametrize(
    ("name", "bits", "limit"),
    [
        ("operand_scanning", 160, 5508),
        ("product_scanning", 160, 3885),
        ("karatsuba", 48, 280),
        ("karatsuba", 64, 426),
        ("karatsuba", 80, 613),
        ("karatsuba", 96, 859),
        ("karatsuba", 128, 1404),
        ("karatsuba", 160, 2055),
        ("karatsuba", 192, 2943),
        ("karatsuba", 256, 4589),
        ("sqr_karatsuba", 192, 1924),
        ("sqr_karatsuba", 256, 3166),
        ("p192_rsr_mul", 192, 2750),
        ("p192_rsr_sqr", 192, 2150),
        ("opf_mul_unrolled", 160, 2650),
        ("opf_mul_unrolled", 192, 3650),
        ("opf_mul_unrolled", 256, 5900),
        ("opf_sqr_unrolled", 160, 1950),
        ("opf_mul", 160, 3237),
        ("opf_mul", 192, 4500),
        ("opf_mul", 224, 5971),
        ("opf_mul", 256, 7650),
    ],
)
def test_cycle_limits(name, bits, limit):
    """A limit is our target, or a rival's figure with entry and exit code; never a measurement.

    Refreshing the table cannot make a kernel that has grown slower than this pass.
    """
    assert int(MEASURED[name, bits]["cycles"]) <= limit


@pytest.mark.parametrize("n", [2, 3, 20, 33])
def test_scanning_methods_have_their_textbook_traffic(n):
    rows, columns = (load(f"{way}_scanning", 8 * n).run(3, 5) for way in ("operand", "product"))
    assert rows.instructions["mul"] == columns.instructions["mul"] == n * n
    assert (rows.loads("a"), rows.loads("b"), rows.loads("z")) == (n, n * n, n * n - n)
    assert rows.stores() == n * n + n
    assert (columns.loads(), columns.stores()) == (2 * n * n, 2 * n)


def test_merging_saves_memory_traffic_and_no_multiplication():
    merged, separate = (load(name).run(3, 5) for name in ("p192_rsr_mul", "p192_mul"))
    assert merged.instructions["mul"] == separate.instructions["mul"] == 9 * 36
    assert merged.stores() < separate.stores()
    saved_registers, whole_product = 18, 48  # Bytes of stack. Merging never forms that product.
    assert merged.stack_bytes < saved_registers + whole_product <= separate.stack_bytes


def test_opf_mul_is_one_routine_with_the_papers_multiplication_count():
    kernels = [load("opf_mul", bits) for bits in (64, 160, 2048)]
    assert len({kernel.internals.routine.program.flash for kernel in kernels}) == 1
    for kernel in kernels:
        s = kernel.bits // 32
        assert kernel.run(3, 5).instructions["mul"] == 16 * s * s + 8 * s
