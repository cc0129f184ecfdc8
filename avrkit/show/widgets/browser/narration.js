// The instruction that has just run: what it means, what it read and what it wrote.
import { grouped, make, setText } from "./dom.js";
import { labelOf } from "./registers.js";

/** The rows that the values of any instruction need, in a wide view and in a narrow one, as CSS. */
export function narrationRows(runs) {
  const kinds = runs.flatMap((run) => run.kinds);
  const [reads, writes] = ["reads", "writes"].map((key) => kinds.reduce((n, kind) => Math.max(n, kind[key].length), 1));
  const rows = (perRow) => Math.ceil((reads + 1) / perRow) + Math.ceil((writes + 1) / perRow); // With a heading each.
  return `--wide-rows: ${reads + writes < 6 ? 1 : rows(7)}; --narrow-rows: ${rows(3)}`;
}

export class Narration {
  constructor(run, verdict) {
    Object.assign(this, { run, verdict });
    this.text = make("code.instruction");
    this.gloss = make("span.gloss");
    this.where = make("span.where");
    this.values = make("div.values");
    const said = make("div.said", { "aria-live": "polite" }, this.text, this.gloss, this.where);
    this.element = make("section.narration", {}, said, this.values);
  }

  show({ position, step, kind, loaded, written, limb, limbBefore }) {
    const { run } = this;
    const isFault = Boolean(run.fault) && position === run.steps;
    this.element.classList.toggle("ax-faulty", isFault);
    if (!kind) {
      setText(this.text, "call");
      setText(this.gloss, "The caller has set up the arguments.");
      setText(this.where, "");
      return this.values.replaceChildren("Press Play, or step with the arrow keys.");
    }
    const cycles = run.clock[position] - run.clock[step];
    setText(this.text, kind.text);
    const cost = step < run.stepsRun ? `${cycles} cycle${cycles > 1 ? "s" : ""}` : "not run";
    setText(this.gloss, `${kind.gloss} (${cost})`);
    setText(this.where, run.phaseAt(step).join(" › "));

    const tokens = (cells, limbAt) => cells.map((at) => this.#token(at, limbAt));
    const inputs = tokens([...new Set(kind.reads), ...loaded], limbBefore);
    const outputs = tokens([...kind.writes.toReversed(), ...written.filter((at) => !run.isRegister(at))], limb);
    const flag = (letter, at) => make("span.token", {}, `${letter} = `, make("b", {}, run.flag(letter, at)));
    const readsAllFlags = kind.flagsRead.length === Object.keys(run.chip.flags).length;
    if (kind.flagsRead && !readsAllFlags) inputs.push(flag(kind.flagsRead[0], step));
    if (kind.flagsWritten.includes("C")) outputs.push(flag("C", position));
    const parts = [];
    if (inputs.length) parts.push(make("span.clause", {}, step < run.stepsRun ? "read" : "would read", inputs));
    if (outputs.length) parts.push(make("span.clause", {}, "wrote", outputs));
    if (position === run.steps && this.verdict) {
      parts.unshift(make("b.verdict", {}, `Returned after ${grouped(run.cycles)} cycles: ${this.verdict}.`));
    }
    if (isFault) parts.unshift(make("b.verdict", {}, "The guard stopped it here."));
    this.values.replaceChildren(...parts);
  }

  #token(cell, limbAt) {
    const held = limbAt(cell);
    const name = this.run.isRegister(cell) ? this.run.chip.names[cell] : this.run.nameOf(cell);
    if (!held) return make("span.token", {}, `${name}, never written`);
    const label = this.run.isRegister(cell) ? labelOf(this.run, limbAt, cell) : held.label;
    const style = held.colour && `--hue: ${held.colour}`;
    const value = make("b", { title: held.value }, this.run.hexLimb(held.value));
    return make("span.token", { style }, `${name} = `, value, label !== name && ` ${label}`);
  }
}
