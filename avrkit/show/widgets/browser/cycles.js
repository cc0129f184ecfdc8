// The cycles so far, by class of instruction.
import { grouped, make, panel, setText } from "./dom.js";

function cyclesByGroup(run, position) {
  const sums = new Int32Array(run.colours.groups.length);
  const { row, clock, kind, kinds, variant } = run;
  for (let step = 0; step < position; step++) {
    const { group, shares } = kinds[kind[row[step]] + variant[step]];
    sums[group] += clock[step + 1] - clock[step];
    for (const [other, cycles] of shares) {
      sums[other] += cycles;
      sums[group] -= cycles;
    }
  }
  return sums;
}

export class Cycles {
  /** `longest` is the cycles that the bar's full width stands for. */
  constructor(run, longest) {
    Object.assign(this, { run, longest });
    const totals = cyclesByGroup(run, run.stepsRun);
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
    const sums = cyclesByGroup(this.run, position);
    for (const { group, count, bar } of this.parts) {
      setText(count, grouped(sums[group]));
      bar.style.width = `${(100 * sums[group]) / cycles}%`;
    }
    setText(this.total, `${grouped(clock[position])} of ${grouped(cycles)}`);
  }
}
