// All that moves with the clock, for one or two runs.
import { Listing, SourceText } from "./code.js";
import { Cycles } from "./cycles.js";
import { make } from "./dom.js";
import { Memory } from "./memory.js";
import { Narration, narrationRows } from "./narration.js";
import { Registers } from "./registers.js";
import { Rhombus } from "./rhombus.js";
import { Transport } from "./transport.js";

/** In a message, what is between backticks is code. */
function withCode(text) {
  return text.split("`").map((piece, k) => (k % 2 ? make("code", {}, piece) : piece));
}

export class Stage {
  constructor(sides, runs) {
    const followed = runs.filter(Boolean);
    this.transport = followed.length && new Transport(followed, (cycle) => this.#show(cycle));
    this.views = [];
    const columns = sides.map((side, k) =>
      make("div.side", {}, this.#problems(runs[k], side), runs[k] && this.#view(runs[k], side)),
    );
    const style = narrationRows(followed);
    this.element = make("div.stage", {}, this.transport?.element, make("div.sides", { style }, columns));
  }

  /** What is wrong with a run, and a button that goes to where it went wrong. */
  #problems(run, { problems, wrongLimbs = [] }) {
    if (!problems.length) return null;
    const button = (text, position) =>
      position > 0 && make("div.row", {}, make("button", { onclick: () => this.#go(run, position) }, text));
    const [cell] = wrongLimbs[0] ?? [];
    const last = run?.isRegister(cell) ? `last write of ${run.chip.names[cell]}` : `store of ${run?.nameOf(cell)}`;
    return make(
      "div.problem",
      { role: "alert" },
      problems.map((text) => make("div", {}, withCode(text))),
      run?.fault && button("Go to the fault", run.steps),
      run && cell >= 0 && button(`Go to the ${last}`, run.lastWrite(cell) + 1),
    );
  }

  #go(run, position) {
    this.transport.seek(run.clock[position]);
  }

  /** Opens at the moment of the stage before, if it ran as long; or else at a fault, or the call. */
  open(before) {
    if (!this.views.length) return;
    const faulty = this.views.findIndex(({ run }) => run.fault);
    const isSame = before?.transport.longest === this.transport.longest;
    this.lead(Math.max(faulty, 0));
    this.transport.seek(isSame ? before.transport.cycle : (this.views[faulty]?.run.end ?? 0));
  }

  #view(run, { verdict, wrongLimbs = [] }) {
    const go = (position) => this.#go(run, position);
    const wrong = new Map(wrongLimbs);
    const parts = [
      new Narration(run, verdict),
      new Rhombus(run, go),
      new Listing(run, go),
      new SourceText(run, go),
      new Registers(run, wrong),
      new Memory(run, go, wrong),
      new Cycles(run, this.transport.longest),
    ];
    const index = this.views.length;
    const onpointerdown = () => this.lead(index);
    const element = make("div.panels", { onpointerdown }, parts.map((part) => part.element));
    this.views.push({ run, parts, element });
    return element;
  }

  /** Chooses the side whose instructions are stepped. */
  lead(index) {
    if (!this.views[index]) return;
    this.transport.leader = this.views[index].run;
    this.views.forEach(({ element }, k) => (element.dataset.leads = k === index));
  }

  #show(cycle) {
    for (const view of this.views) {
      const position = view.run.positionAt(cycle);
      if (position === view.position) continue;
      const state = view.run.at((view.position = position));
      for (const part of view.parts) part.show(state);
    }
  }

  press(event) {
    if (event.key !== "1" && event.key !== "2") return this.views.length && this.transport.press(event);
    this.lead(event.key - 1);
    return true;
  }

  close() {
    if (this.views.length) this.transport.pause();
    for (const { parts } of this.views) for (const part of parts) part.close?.();
  }
}
