// A run as recording.py packs it. A position is the number of instructions that have run.
// A cell is a register or a limb of memory, and the registers come first.
import { hex } from "./dom.js";

const [LOAD, STORE] = [1, 2];

/** How many of the sorted `values` are at most `limit`. */
export function countUpTo(values, limit) {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

export async function unpack(packed) {
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  let at = 4 + new DataView(bytes.buffer).getUint32(0, true);
  const fields = JSON.parse(new TextDecoder().decode(bytes.subarray(4, at)));
  for (const [name, n] of Object.entries(fields.lengths)) {
    const column = (fields[name] = new Int32Array(n));
    for (let k = 0, value = 0; k < n; k++, at++) {
      value += bytes[at] | (bytes[at + n] << 8) | (bytes[at + 2 * n] << 16) | (bytes[at + 3 * n] << 24);
      column[k] = value;
    }
    at += 3 * n;
  }
  return new Recording(fields);
}

class Recording {
  constructor(fields) {
    Object.assign(this, fields);
    this.stepsRun = this.row.length;
    this.cycles = this.clock[this.stepsRun];
    if (this.fault && !this.fault.hasRun) this.#addStoppedStep();
    this.steps = this.row.length;
    this.end = this.clock[this.steps];
    // The positions that each pair of buttons goes between.
    this.stops = {
      product: this.productStep.length
        ? [...new Set(this.productStep)].map((step) => step + 1)
        : this.#where((step) => this.kindAt(step).multiplies),
      line: this.#changes(this.place),
      phase: this.#changes(this.phase),
    };
  }

  /** An instruction that the guard stopped gets a last step, of one tick, that changes nothing. */
  #addStoppedStep() {
    const last = { row: this.fault.row, variant: 0, clock: this.cycles + 1, sp: this.sp.at(-1), flags: this.flags.at(-1) };
    for (const [name, value] of Object.entries(last)) this[name] = Int32Array.from([...this[name], value]);
  }

  #where(holds) {
    const found = [];
    for (let step = 0; step < this.steps; step++) if (holds(step)) found.push(step + 1);
    return found;
  }

  #changes(column) {
    return this.#where((step) => column[this.row[step]] !== column[this.row[step - 1]]);
  }

  kindAt(step) {
    const kind = this.kinds[this.kind[this.row[step]] + this.variant[step]];
    if (step < this.stepsRun) return kind;
    const pointer = kind.pointer.toReversed();
    return { ...kind, reads: [...kind.reads, ...pointer], writes: [], flagsWritten: "" };
  }

  isRegister(cell) {
    return cell < this.chip.registers;
  }

  hexLimb(value) {
    return hex(value, 2 * this.chip.limbBytes);
  }

  hexAddress(cell) {
    return hex(cell * this.chip.limbBytes, 4);
  }

  flag(letter, position) {
    return (this.flags[position] >> this.chip.flagBits[letter]) & 1;
  }

  phaseAt(step) {
    return this.phases[this.phase[this.row[step]]];
  }

  positionAt(cycle) {
    return countUpTo(this.clock, cycle) - 1;
  }

  /** The next stop in a direction, or else that end of the run. */
  neighbour(position, unit, direction) {
    if (unit === "instruction") return Math.min(Math.max(position + direction, 0), this.steps);
    const stops = this.stops[unit];
    if (direction > 0) return stops[countUpTo(stops, position)] ?? this.steps;
    return stops[countUpTo(stops, position - 1) - 1] ?? 0;
  }

  /** Just after the next step whose row of code passes `test`, going round to the start. */
  nextVisit(position, test) {
    for (let k = 0; k < this.steps; k++) {
      const step = (position + k) % this.steps;
      if (test(this.row[step])) return step + 1;
    }
    return position;
  }

  /** Just after the next step that touches a cell, going round to the start. */
  nextAccess(position, cell) {
    const later = this.accessCell.indexOf(cell, countUpTo(this.accessStep, position - 1));
    const step = this.accessStep[later >= 0 ? later : this.accessCell.indexOf(cell)];
    return step === undefined ? position : step + 1;
  }

  /** The last step that wrote to a cell, or -1. */
  lastWrite(cell) {
    return this.writeStep[this.writeCell.lastIndexOf(cell)] ?? -1;
  }

  /** Where a cell lies, as "a[3]" or "stack"; or as "a[3]/z[3]", if z replaces a. */
  nameOf(cell) {
    const all = this.regions.filter(({ start, stop }) => start <= cell && cell < stop);
    return all
      .filter(({ name }) => name !== "static" || all.length === 1)
      .map(({ name, start }) => (/^(stack$|argument )/.test(name) ? name : `${name}[${cell - start}]`))
      .join("/");
  }

  /** The chip at a position, with the instruction that has just run. It is replayed from the
   * start, which takes a millisecond or two for the longest run that is followed. */
  at(position) {
    const step = position - 1;
    const [first, end] = [Math.max(step - 1, -1), step].map((k) => countUpTo(this.writeStep, k));
    const latest = new Int32Array(this.chip.cells).fill(-1);
    const cells = this.writeCell;
    for (let k = 0; k < first; k++) latest[cells[k]] = k;
    const earlier = latest.slice();
    for (let k = first; k < end; k++) latest[cells[k]] = k;
    const [from, to] = [step - 1, step].map((k) => countUpTo(this.accessStep, k));
    const accessed = (kind) => [...this.accessCell.subarray(from, to)].filter((_, k) => this.accessKind[from + k] === kind);
    return {
      position,
      step,
      kind: position ? this.kindAt(step) : null,
      loaded: accessed(LOAD),
      stored: accessed(STORE),
      written: [...cells.subarray(first, end)],
      limb: (cell) => this.#limb(latest[cell]),
      limbBefore: (cell) => this.#limb(earlier[cell]),
    };
  }

  #limb(write) {
    if (write < 0) return null;
    const [content, label] = this.meanings[this.writeMeaning[write]];
    const step = this.writeStep[write];
    return {
      value: this.writeLimb[write],
      content,
      label,
      colour: this.colours.contents[content] ?? "",
      step,
      lastRead: step + this.writeLife[write],
    };
  }
}
