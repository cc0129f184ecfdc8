import pytest

import avrkit


@pytest.mark.parametrize(
    ("line", "quoted"),
    [
        ("st Z, r25", "st Z, r25"),
        ("std Z+0, r25", "std Z+0, r25"),
        ("here:\tST   Z ,R25 ; costs $5", "ST Z ,R25"),
        ("/* out */ st Z, top // the last", "st Z, top"),
        ("std Z+(2-2), top", "std Z+(2-2), top"),
        ("nop $ st Z, top", "st Z, r25"),
        ("put top", "st Z, r25"),
    ],
)
def test_a_fault_quotes_the_author(line, quoted):
    macros = "#define top r25\n.macro put x\nst Z, \\x\n.endm"
    kernel = avrkit.build(f"{macros}\nclr r31\n{line}\nret", "mul", 8)
    with pytest.raises(avrkit.KernelFault) as caught:
        kernel.run(1, 2)
    assert str(caught.value).startswith(f"cell:6: `{quoted}` would store")
