// The 32 registers with what each holds, the flags and SP.
import { hex, make, panel, setLook, setText } from "./dom.js";

const FLAG_NAMES = {
  C: "carry",
  Z: "zero",
  N: "negative",
  V: "overflow",
  S: "sign",
  H: "half carry",
  T: "the bit of bst and bld",
  I: "interrupts enabled",
};
const LOOKS = { read: "read", written: "written", dead: "free" };
const WIDEST_LABEL = 12;
const POINTER_NAMES = { 26: "XL", 27: "XH", 28: "YL", 29: "YH", 30: "ZL", 31: "ZH" };

/** A register's label. A pair that holds an address says where it points. */
export function labelOf(run, byteAt, register) {
  const [low, high] = [byteAt(register & ~1), byteAt(register | 1)];
  const isPointer = low.content === "pointer" && high.content === "pointer";
  const target = isPointer && run.nameOf(low.value + 256 * high.value);
  return target ? `→ ${target}` : byteAt(register).label;
}

/** "lo a[13]·b[12]" becomes "lo a13·b12". */
function shorter(label) {
  if (label.length <= WIDEST_LABEL) return label;
  return label.replace(/[[\]]/g, "").replace(/^address /, "");
}

/** For the cells of a narrow view: "lo 13·12", "col 7", "caller's". */
function shortest(label) {
  const product = label.match(/^(lo|hi) .*\[(\d+)\]·.*\[(\d+)\]$/);
  if (product) return `${product[1]} ${product[2]}·${product[3]}`;
  return label.replace(/^column/, "col").replace(/(?<=^caller's) .*|^carry |^address |(?<=,|→) /, "");
}

export class Registers {
  constructor(run) {
    this.run = run;
    this.cells = Array.from({ length: 32 }, (_, k) => {
      const name = make("span.name", {}, `r${k}`, make("small", {}, POINTER_NAMES[k]));
      return make("div.register", {}, name, make("span.value"), make("span.label"), make("span.brief"));
    });
    this.flags = Object.entries(FLAG_NAMES).map(([letter, title]) => make("span.flag", { title }, letter));
    this.sp = make("span.sp");
    const status = make("span.aside", {}, this.flags.toReversed(), this.sp);
    const key = Object.entries(LOOKS).map(([look, text]) => make("span", { "data-look": look }, text));
    const heading = ["Registers", make("span.looks", {}, key), status];
    this.element = panel("registers", heading, make("div.bank", {}, this.cells));
  }

  show({ position, step, kind, written, byte }) {
    const read = [...(kind?.reads ?? []), ...(kind?.pointer ? [kind.pointer, kind.pointer + 1] : [])];
    this.cells.forEach((cell, k) => {
      const { value, colour, lastRead } = byte(k);
      const label = labelOf(this.run, byte, k);
      const idle = lastRead > step ? "live" : "dead";
      setLook(cell, written.includes(k) ? "written" : read.includes(k) ? "read" : idle, colour);
      setText(cell.children[1], hex(value));
      setText(cell.children[2], shorter(label));
      setText(cell.children[3], shortest(label));
      cell.title = `r${k} = ${value}: ${label}${lastRead > step ? "" : ", never read again"}`;
    });
    Object.keys(FLAG_NAMES).forEach((letter, bit) => {
      const value = (this.run.sreg[position] >> bit) & 1;
      const look = kind?.flagsRead.includes(letter) ? "read" : "";
      setLook(this.flags[bit], kind?.flagsWritten.includes(letter) ? "written" : look);
      setText(this.flags[bit], `${letter}${value}`);
      this.flags[bit].dataset.set = value;
    });
    setText(this.sp, `SP ${hex(this.run.sp[position], 4)}`);
  }
}
