"""What an instruction does, for a reader who knows no assembly."""

from avrkit.targets.avr.chips import SPH, SPL, SREG
from avrkit.targets.avr.decode import Instruction
from avrkit.targets.avr.instructions import Effect

_PORTS = {SREG: "the flags", SPL: "SP's low byte", SPH: "SP's high byte"}
_GLOSSES = {
    "add": "{d} ← {d} + {r}",
    "adc": "{d} ← {d} + {r} + C",
    "sub": "{d} ← {d} − {r}",
    "sbc": "{d} ← {d} − {r} − C",
    "subi": "{d} ← {d} − {k}",
    "sbci": "{d} ← {d} − {k} − C",
    "adiw": "{D} ← {D} + {k}",
    "sbiw": "{D} ← {D} − {k}",
    "inc": "{d} ← {d} + 1, keeping C",
    "dec": "{d} ← {d} − 1, keeping C",
    "neg": "{d} ← −{d}",
    "cp": "set the flags by {d} − {r}",
    "cpc": "set the flags by {d} − {r} − C",
    "cpi": "set the flags by {d} − {k}",
    "tst": "set the flags by {d}",
    "and": "{d} ← {d} and {r}",
    "andi": "{d} ← {d} and {k}",
    "or": "{d} ← {d} or {r}",
    "ori": "{d} ← {d} or {k}",
    "eor": "{d} ← {d} xor {r}",
    "com": "{d} ← not {d}",
    "clr": "{d} ← 0, keeping C",
    "lsl": "{d} ← 2·{d}; the top bit goes to C",
    "rol": "{d} ← 2·{d} + C; the top bit goes to C",
    "lsr": "halve {d}; the low bit goes to C",
    "asr": "halve {d}, keeping its sign; the low bit goes to C",
    "ror": "halve {d}, with C as its top bit; the low bit goes to C",
    "swap": "swap the halves of {d}",
    "mul": "r1:r0 ← {d} × {r}",
    "muls": "r1:r0 ← signed {d} × signed {r}",
    "mulsu": "r1:r0 ← signed {d} × {r}",
    "fmul": "r1:r0 ← 2 × {d} × {r}",
    "fmuls": "r1:r0 ← 2 × signed {d} × signed {r}",
    "fmulsu": "r1:r0 ← 2 × signed {d} × {r}",
    "mov": "{d} ← {r}",
    "movw": "{D} ← {R}",
    "ldi": "{d} ← {k}",
    "in": "{d} ← {A}",
    "out": "{A} ← {r}",
    "bset": "set flag {flag}",
    "bclr": "clear flag {flag}",
    "bst": "T ← bit {b} of {d}",
    "bld": "bit {b} of {d} ← T",
    "push": "put {r} on the stack",
    "pop": "take {d} off the stack",
    "brbs": "jump if flag {flag} is set",
    "brbc": "jump if flag {flag} is clear",
    "cpse": "skip the next instruction if {d} = {r}",
    "sbrc": "skip the next instruction if bit {b} of {r} is clear",
    "sbrs": "skip the next instruction if bit {b} of {r} is set",
    "nop": "do nothing",
}
_BY_EFFECT = {
    Effect.LOAD: "{d} ← the byte at {at}",
    Effect.LOAD_FLASH: "{d} ← the byte of flash at {at}",
    Effect.STORE: "the byte at {at} ← {r}",
    Effect.JUMP: "jump",
    Effect.CALL: "put the return address on the stack, and jump",
    Effect.RETURN: "jump to the return address, taking it off the stack",
    Effect.SYSTEM: "act on the chip itself, which a kernel may not do",
}


def gloss(instruction: Instruction) -> str:
    op, fields = instruction.op, instruction.fields
    form = _GLOSSES.get(instruction.mnemonic) or _GLOSSES.get(op.mnemonic) or _BY_EFFECT[op.effect]
    d, r = fields.get("d", 0), fields.get("r", 0)
    pointer = "XYZ"[(op.pointer - 26) // 2] if op.pointer else hex(fields.get("k", 0))
    text = form.format(
        d=f"r{d}",
        r=f"r{r}",
        D=f"r{d + 1}:r{d}",
        R=f"r{r + 1}:r{r}",
        k=fields.get("k"),
        b=fields.get("b"),
        A=_PORTS.get(fields.get("A", 0), "a port"),
        flag=instruction.flags_read or instruction.flags_written,
        at=f"{pointer} + {fields['q']}" if fields.get("q") else pointer,
    )
    moved = {0: "{0}", 1: "{0}, then {1} moves up", -1: "{1} moves down, then {0}"}
    return moved[op.step].format(text, pointer)
