// The registers with what each holds, the flags and SP.
import { make, panel, setLook, setText } from "./dom.js";

const LOOKS = { read: "read", written: "written", dead: "free" };
const WIDEST_LABEL = 12;
const ADDRESS_BYTES = 2;

/** A register's label. Those that together hold an address say where it points. */
export function labelOf(run, limbAt, register) {
  const { limbBytes } = run.chip;
  const length = ADDRESS_BYTES / limbBytes;
  const parts = Array.from({ length }, (_, k) => limbAt(register - (register % length) + k));
  const address = parts.reduceRight((high, { value }) => high * 256 ** limbBytes + value, 0);
  const target = parts.every(({ content }) => content === "pointer") && run.nameOf(address / limbBytes);
  return target ? `→ ${target}` : limbAt(register).label;
}

/** "XL" for the low half of the pointer X. */
function pointerName({ pointers }, register) {
  const [name, parts] = Object.entries(pointers).find(([, each]) => each.includes(register)) ?? [];
  return parts?.length > 1 ? name + "LH"[parts.indexOf(register)] : name;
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
  /** `wrong` has, by cell, the limb that the result should end with and does not. */
  constructor(run, wrong) {
    Object.assign(this, { run, wrong });
    this.numbers = Object.keys(run.chip.names).map(Number);
    this.cells = this.numbers.map((k) => {
      const place = run.resultRegisters.indexOf(k);
      const role = place < 0 ? pointerName(run.chip, k) : `z[${place}]`;
      const name = make("span.name", { "data-long": run.chip.names[k].length > 4 }, run.chip.names[k], make("small", {}, role));
      const cell = make("div.register", {}, name, make("span.value"), make("span.label"), make("span.brief"));
      cell.classList.toggle("ax-wrong", wrong.has(k));
      return cell;
    });
    this.flags = Object.entries(run.chip.flags).map(([letter, title]) => make("span.flag", { title }, letter));
    this.sp = make("span.sp");
    const isWrong = run.resultRegisters.some((k) => wrong.has(k));
    const status = make("span.aside", {}, isWrong && [make("span.wrong", {}, "ends wrong"), " "], this.flags.toReversed(), this.sp);
    const key = Object.entries(LOOKS).map(([look, text]) => make("span", { "data-look": look }, text));
    const heading = ["Registers", make("span.looks", {}, key), status];
    this.element = panel("registers", heading, make("div.bank", { style: `--columns: ${run.chip.limbBytes > 1 ? 6 : 8}` }, this.cells));
  }

  show({ position, step, kind, written, limb }) {
    const read = [...(kind?.reads ?? []), ...(kind?.pointer ?? [])];
    this.numbers.forEach((k, place) => {
      const cell = this.cells[place];
      const { value, colour, lastRead } = limb(k);
      const label = labelOf(this.run, limb, k);
      const idle = lastRead > step ? "live" : "dead";
      setLook(cell, written.includes(k) ? "written" : read.includes(k) ? "read" : idle, colour);
      setText(cell.children[1], this.run.hexLimb(value));
      setText(cell.children[2], shorter(label));
      setText(cell.children[3], shortest(label));
      const right = this.wrong.has(k) ? `. It should end as 0x${this.run.hexLimb(this.wrong.get(k))}.` : "";
      cell.title = `${this.run.chip.names[k]} = ${value}: ${label}${lastRead > step ? "" : ", never read again"}${right}`;
    });
    Object.keys(this.run.chip.flags).forEach((letter, bit) => {
      const value = this.run.flag(letter, position);
      const look = kind?.flagsRead.includes(letter) ? "read" : "";
      setLook(this.flags[bit], kind?.flagsWritten.includes(letter) ? "written" : look);
      setText(this.flags[bit], `${letter}${value}`);
      this.flags[bit].dataset.set = value;
    });
    setText(this.sp, `SP ${this.run.hexAddress(this.run.sp[position] + !this.run.chip.spIsFree)}`);
  }
}
