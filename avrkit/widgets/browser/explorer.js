// The explorer's browser half: it builds the view for each state that Python sends.
import { Listing, SourceText } from "./code.js";
import { Cycles } from "./cycles.js";
import { make } from "./dom.js";
import { form, link, renew } from "./form.js";
import { Memory } from "./memory.js";
import { Narration } from "./narration.js";
import { unpack } from "./recording.js";
import { Registers } from "./registers.js";
import { Rhombus } from "./rhombus.js";
import { Transport } from "./transport.js";

const HELP =
  "Space plays · ← → instruction · Shift ← → product · ↑ ↓ source line · " +
  "Page Up, Page Down phase · Home, End · Esc leaves";

/** All that moves with the clock, for one or two runs. */
class Stage {
  constructor(sides, runs) {
    const followed = runs.filter(Boolean);
    this.transport = followed.length && new Transport(followed, (cycle) => this.#show(cycle));
    this.views = [];
    const columns = sides.map((side, k) => {
      const problem = side.problem && make("div.problem", { role: "alert" }, side.problem);
      return make("div.side", {}, problem, runs[k] && this.#view(runs[k], side));
    });
    this.element = make("div.stage", {}, this.transport?.element, make("div.sides", {}, columns));
    if (followed.length) this.lead(0);
  }

  #view(run, { verdict }) {
    const go = (position) => this.transport.seek(run.clock[position]);
    const parts = [
      new Narration(run, verdict),
      new Rhombus(run, go),
      new Listing(run, go),
      new SourceText(run, go),
      new Registers(run),
      new Memory(run, go),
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

function render({ model, el }) {
  let [stage, unanswered, isStale] = [null, 0, true];
  const [forms, below] = [make("div.sides"), make("div.stage")];
  // JupyterLab leaves alone the keys that are pressed inside an element with this attribute.
  const shielded = { tabindex: 0, "data-lm-suppress-shortcuts": true, onkeydown: press };
  const named = { role: "group", "aria-label": "Explorer" };
  const root = make("div.explorer", { ...shielded, ...named }, forms, below);
  el.append(root);

  function press(event) {
    const { target, key } = event;
    if (event.ctrlKey || event.altKey || event.metaKey) return;
    event.stopPropagation(); // Or else JupyterLab would cancel Enter in a text box.
    if (key === "Escape") return root.parentElement.closest("[tabindex]")?.focus();
    const isTyping = target.matches("select, input[type=text]");
    const isPressing = key === " " && target.matches("button, input[type=checkbox]");
    if (!isTyping && !isPressing && stage?.press(event)) event.preventDefault();
  }

  function ask(side, change, to) {
    unanswered++;
    root.ariaBusy = true;
    model.send({ side, change, to });
  }

  async function update() {
    const state = model.get("_state");
    unanswered = Math.max(unanswered - 1, 0);
    isStale ||= !state.error;
    if (unanswered) return;
    if (isStale) {
      const runs = await Promise.all(state.sides.map((side) => side.recording && unpack(side.recording)));
      if (unanswered || state !== model.get("_state")) return;
      rebuild(state, runs);
      isStale = false;
    }
    forms.querySelectorAll(".ax-error").forEach((box, k) => {
      box.textContent = k === state.error?.side ? state.error.text : "";
    });
    // What was typed stays, to be corrected; the menus go back to what is shown.
    for (const option of forms.querySelectorAll("option[selected]")) option.selected = true;
    root.ariaBusy = false;
  }

  function rebuild(state, runs) {
    const focused = root.contains(document.activeElement) && document.activeElement;
    const side = [...forms.children].findIndex((each) => focused && each.contains(focused));
    const fresh = state.sides.map((_, k) => form(state, k, (...what) => ask(k, ...what)));
    for (const box of forms.querySelectorAll(".ax-error")) box.textContent = "";
    if (fresh.length !== forms.children.length) forms.replaceChildren(...fresh);
    else fresh.forEach((each, k) => renew(forms.children[k], each));

    const before = stage?.transport;
    stage?.close();
    stage = new Stage(state.sides, runs);
    const isPair = (root.dataset.pair = state.sides.length > 1);
    const help = make("div.help", {}, HELP, isPair && " · 1, 2 choose the side that steps");
    const between = isPair ? [link(state, (...what) => ask(0, ...what))] : [];
    below.replaceChildren(...between, stage.element, help);
    if (stage.transport) {
      // With new operands for the same code, the moment is kept.
      stage.transport.seek(before?.longest === stage.transport.longest ? before.cycle : 0);
    }
    if (focused && !focused.isConnected) {
      const label = `[aria-label="${CSS.escape(focused.ariaLabel)}"]`;
      ((forms.children[side] ?? root).querySelector(label) ?? root).focus({ preventScroll: true });
    }
  }

  model.on("change:_state", update);
  update();
  return () => {
    model.off("change:_state", update);
    stage?.close();
  };
}

export default { render };
