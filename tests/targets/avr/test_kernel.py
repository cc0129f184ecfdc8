"""An entry of the catalogue whose source is a file."""

from avrkit.spec.named_contracts import make_contract
from avrkit.targets.avr.kernel import Kernel


def test_a_source_file_finds_what_it_includes(tmp_path):
    texts = {
        "method/k.S": '#include "avrkit.inc"\n#include "near.inc"\nmain\n',
        "method/near.inc": '#include "shared.inc"\nnear\n',
        "method/unused.inc": "unused\n",
        "common/near.inc": "hidden by the one beside the source\n",
        "common/shared.inc": '#include "near.inc"\nshared\n',
    }
    for name, text in texts.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    folder = tmp_path / "method"
    kernel = Kernel("k", "", "", "mul", (16,), folder / "k.S")
    source = kernel.write(make_contract("mul", 16), {})
    assert set(source.files) == {"k.S", "avrkit.inc", "near.inc", "shared.inc"}
    assert source.standalone["k.S"].endswith("shared\nnear\nmain\n")
