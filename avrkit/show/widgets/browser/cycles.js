// The cycles so far, by class of instruction.
import { grouped, make, panel, setText } from "./dom.js";

function cyclesByGroup(run, groupOfRow, position) {
  const sums = new Int32Array(run.colours.groups.length);
  const { row, clock } = run;
  for (let step = 0; step < position; step++) sums[groupOfRow[row[step]]] += clock[step + 1] - clock[step];
  return sums;
}

export class Cycles {
  /** `longest` is the cycles that the bar's full width stands for. */
  constructor(run, longest) {
    Object.assign(this, { run, longest });
    this.groupOfRow = run.kind.map((kind) => run.kinds[kind].group);
    const totals = cyclesByGroup(run, this.groupOfRow, run.stepsRun);
    this.parts = run.colours.groups.flatMap(([name, colour], group) => {
      const style = `--hue: ${colour}`;
      const count = make("b", { style: `min-width: ${grouped(totals[group]).length}ch` });
      const key = make("span.key", { "data-name": name }, make("i.swatch", { style }), name, count);
      return totals[group] ? [{ group, count, key, bar: make("span", { style, title: name }) }] : [];
    });
    this.total = make("span.aside");
    const style = `width: ${(100 * run.cycles) / longest}%`;
    this.element = panel(
      "cycles",
      ["Cycles", this.total],
      make("div.bar", { style }, this.parts.map(({ bar }) => bar)),
      make("div.keys", {}, this.parts.map(({ key }) => key)),
    );
  }

  show(state) {
    const { clock, cycles, stepsRun } = this.run;
    const position = Math.min(state.position, stepsRun);
    const sums = cyclesByGroup(this.run, this.groupOfRow, position);
    for (const { group, count, bar } of this.parts) {
      setText(count, grouped(sums[group]));
      bar.style.width = `${(100 * sums[group]) / cycles}%`;
    }
    setText(this.total, `${grouped(clock[position])} of ${grouped(cycles)}`);
  }
}
