"""A circuit as Verilog, with a testbench. Amaranth writes RTLIL, and yosys translates that."""

import re
import tempfile
from pathlib import Path

from amaranth.back import rtlil

from avrkit.errors import InputError
from avrkit.host.circuit_tools import YOSYS, run_tool
from avrkit.targets.fpga.design import Design
from avrkit.targets.fpga.trials import Trial, trials

_RANDOM_CASES = 4
# Those of Verilog-2005, and the few that Icarus adds or that SystemVerilog's users would try.
_KEYWORDS = """always and assign automatic begin bit bool buf bufif0 bufif1 byte case casex casez
    cell cmos config deassign default defparam design disable edge else end endcase endconfig
    endfunction endgenerate endmodule endprimitive endspecify endtable endtask event for force
    forever fork function generate genvar highz0 highz1 if ifnone incdir include initial inout
    input instance int integer join large liblist library localparam logic macromodule medium
    module nand negedge nmos nor noshowcancelled not notif0 notif1 or output parameter pmos posedge
    primitive pull0 pull1 pulldown pullup pulsestyle_ondetect pulsestyle_onevent rcmos real
    realtime reg release repeat rnmos rpmos rtran rtranif0 rtranif1 scalared showcancelled signed
    small specify specparam strong0 strong1 supply0 supply1 table task time tran tranif0 tranif1
    tri tri0 tri1 triand trior trireg unsigned use uwire vectored wait wand weak0 weak1 while wire
    wone wor wreal xnor xor"""


def export_files(design: Design, name: object) -> dict[str, str]:
    """The circuit as module `name`, and its testbench, by their file names."""
    if not (isinstance(name, str) and re.fullmatch(r"[A-Za-z]\w{0,63}", name, re.ASCII)):
        raise InputError(
            f"The name {name!r:.80} cannot name a Verilog module. Give a letter, then up to 63 "
            "letters, digits or underscores."
        )
    if name in _KEYWORDS.split():
        raise InputError(f"The name {name!r} is a keyword of Verilog. Choose another.")
    return {f"{name}.v": verilog(design, name), f"{name}_tb.v": testbench(design, name)}


def verilog(design: Design, name: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        text = rtlil.convert(design.component(), name, emit_src=False)
        (work / "circuit.il").write_text(text, encoding="utf-8")
        # Without `proc`, a simulator would not run an `always` block until an input changed.
        script = "read_rtlil circuit.il; proc -norom; opt -purge; memory_collect; "
        run_tool(YOSYS, ["-q", "-p", script + "write_verilog circuit.v"], work)
        return _header(design, name) + (work / "circuit.v").read_text(encoding="utf-8")


def _header(design: Design, name: str) -> str:
    circuit, n, width = design.circuit, design.n_digits, design.digit_bits
    if circuit.is_montgomery:
        job, needs = f"a * b / B^{n}", "p is odd. If a or b is below p, so is z."
        timing = "The same clocks for all operands."
    else:
        job = "a * b"
        needs = """a, b < p, and so is z. The top bit of p's top digit is set: shift a shorter
//           p up, and a with it, and shift z back down."""
        timing = "NOT constant: a rare correction takes more clocks."
    return f"""\
// {name}: z = {job} mod p, on {n} digits in base B = 2^{width}, lowest first.
// {circuit.title}. After {circuit.reference}.
// Made by avrkit from kernels/fpga/{circuit.name}.py, which is the text to read and to change.
//
// Requires  {needs}
// Timing    {timing} A digit product takes {design.clocks_per_product}.
//
// Everything happens on the rising edge of clk. rst is synchronous, and active high.
// 1. While busy is low, raise write to store digit_in as digit `index` of a `number`:
//    0 is a, 1 is b, 2 is p, and 3 is {circuit.constant_text}.
//    All four stay until they are written again.
// 2. Raise start for one clock, and wait until busy is low.
// 3. Set index. One clock later, digit_out is that digit of z.

"""


def testbench(design: Design, name: str) -> str:
    def call(trial: Trial) -> str:
        numbers = ",\n             ".join(f"{design.stored_bits}'h{x:x}" for x in trial.case)
        return f"    // {trial.about.capitalize()}.\n    multiply({numbers});"

    values = {
        "NAME": name,
        "DIGITS": design.n_digits,
        "DIGIT_BITS": design.digit_bits,
        "MOST_CLOCKS": design.most_clocks,
        "CASES": "\n".join(map(call, trials(design, _RANDOM_CASES))),
    }
    template = Path(__file__).with_name("testbench.v").read_text(encoding="utf-8")
    return re.sub(r"@([A-Z_]+)@", lambda marker: str(values[marker[1]]), template)
