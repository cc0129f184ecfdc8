// Moving through time. Two kernels share one clock, so the faster is seen to finish first.
import { grouped, make, menu, setText } from "./dom.js";

const UNITS = {
  instruction: ["←", "→"],
  product: ["Shift ←", "Shift →"],
  line: ["↑", "↓"],
  phase: ["Page Up", "Page Down"],
};
const KEYS = {
  ArrowLeft: ["instruction", -1],
  ArrowRight: ["instruction", 1],
  ArrowUp: ["line", -1],
  ArrowDown: ["line", 1],
  PageUp: ["phase", -1],
  PageDown: ["phase", 1],
};
const SPEEDS = [3, 10, 30, 100, 300, 1000, 3000, 10000, 30000]; // Cycles a second.
const PLAY_SECONDS = 30;
const SHADES = [16, 8, 22, 12]; // Per cent of ink: phases of one name look alike.
const NARROWEST_BAND = 1 / 400;

/** A strip of a run's outermost phases. */
function bands(run, longest) {
  const names = run.stops.phase.map((position) => run.phaseAt(position - 1)[0] ?? "");
  const starts = run.stops.phase.flatMap((position, k) =>
    names[k] === names[k - 1] ? [] : [[run.clock[position - 1] / longest, names[k]]],
  );
  const end = run.end / longest;
  const family = (name) => name.replace(/ \d+$/, "");
  const families = [...new Set(names.map(family))];
  const spans = starts.flatMap(([start, name], k) => {
    const share = (starts[k + 1]?.[0] ?? end) - start;
    const shade = SHADES[families.indexOf(family(name)) % SHADES.length];
    const style = `left: ${(100 * start) / end}%; width: ${(100 * share) / end}%; --shade: ${shade}%`;
    // "column 12" is shown as "12" where the whole would not fit.
    const label = [name, name.match(/\d+$/)?.[0]].find((text) => text?.length < 125 * share);
    return share < NARROWEST_BAND ? [] : [make("span", { style }, label)];
  });
  return make("div.bands", { style: `width: ${100 * end}%` }, spans);
}

export class Transport {
  /** `runs` are recordings, and `show` is told each new cycle. */
  constructor(runs, show) {
    Object.assign(this, { runs, show, cycle: 0, leader: runs[0] });
    this.longest = Math.max(...runs.map((run) => run.end));
    this.cycles = Math.max(...runs.map((run) => run.cycles));
    const usual = SPEEDS.find((speed) => this.longest / speed < PLAY_SECONDS) ?? SPEEDS.at(-1);
    this.speed = menu("Speed", SPEEDS.map((k) => [k, `${grouped(k)} cycles/s`]), usual);
    this.play = make("button.play", { title: "Space", onclick: () => this.#toggle() }, "Play");
    this.readout = make("span.readout");
    this.scrubber = make("input", {
      type: "range",
      "aria-label": "Cycle",
      max: this.longest,
      oninput: () => this.seek(Number(this.scrubber.value)),
      onmousemove: ({ offsetX }) => this.#explain(offsetX / this.scrubber.clientWidth),
    });
    const button = (text, label, keys, onclick) =>
      make("button", { "aria-label": label, title: `${label} (${keys})`, onclick }, text);
    const pairs = Object.entries(UNITS).map(([unit, [back, forth]]) =>
      make(
        "span.pair",
        {},
        button("‹", `Previous ${unit}`, back, () => this.#move(unit, -1)),
        button(`${unit} ›`, `Next ${unit}`, forth, () => this.#move(unit, 1)),
      ),
    );
    const ends = make(
      "span.pair",
      {},
      button("«", "Start", "Home", () => this.seek(0)),
      button("»", "End", "End", () => this.seek(this.longest)),
    );
    this.element = make(
      "div.transport",
      {},
      make("div.row", {}, this.play, this.speed, ends, pairs, this.readout),
      make("div.timeline", {}, runs.map((run) => bands(run, this.longest)), this.scrubber),
    );
  }

  seek(cycle) {
    this.pause();
    this.#set(cycle);
  }

  pause() {
    cancelAnimationFrame(this.frame);
    this.frame = null;
    setText(this.play, "Play");
  }

  /** Whether it was one of our keys. */
  press({ key, shiftKey }) {
    if (key === " ") this.#toggle();
    else if (key === "Home" || key === "End") this.seek(key === "End" ? this.longest : 0);
    else if (key in KEYS) {
      const [unit, direction] = KEYS[key];
      this.#move(shiftKey && unit === "instruction" ? "product" : unit, direction);
    } else return false;
    return true;
  }

  #explain(fraction) {
    const cycle = Math.round(Math.min(Math.max(fraction, 0), 1) * this.longest);
    const phases = this.runs.map((run) =>
      cycle < run.cycles ? run.phaseAt(run.positionAt(cycle)).join(" › ") : "finished",
    );
    this.scrubber.title = [`cycle ${grouped(cycle)}`, ...phases].join("\n");
  }

  #set(cycle) {
    this.scrubber.value = this.cycle = cycle;
    setText(this.readout, `cycle ${grouped(Math.min(cycle, this.cycles))} of ${grouped(this.cycles)}`);
    this.show(cycle);
  }

  /** By the leader's instructions; or, once it has returned, by those of the run that has not. */
  #move(unit, direction) {
    const isRunning = (run) => this.cycle + direction / 2 < run.end;
    const run = [this.leader, ...this.runs].find(isRunning);
    if (run) this.seek(run.clock[run.neighbour(run.positionAt(this.cycle), unit, direction)]);
  }

  #toggle() {
    if (this.frame) return this.pause();
    let [exact, then] = [this.cycle < this.longest ? this.cycle : 0, performance.now()];
    const tick = () => {
      const now = performance.now();
      exact = Math.min(exact + (Math.min(now - then, 250) / 1000) * this.speed.value, this.longest);
      then = now;
      if (Math.floor(exact) !== this.cycle) this.#set(Math.floor(exact));
      if (exact < this.longest) this.frame = requestAnimationFrame(tick);
      else this.pause();
    };
    setText(this.play, "Pause");
    tick();
  }
}
