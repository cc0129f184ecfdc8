// Choosing a side's method, size, parameters and operands. Python checks them all.
import { make, menu } from "./dom.js";
import { Fields } from "./fields.js";

/** A menu whose choices are the same is left alone, for it may be open. */
function showMenu(select, choices, chosen) {
  if (String([...select.options].map(({ value }) => value)) !== String(choices)) {
    select.replaceChildren(...menu("", choices).options);
  }
  if (select.value !== String(chosen)) select.value = chosen;
}

export class Form {
  /** `ask(change, to, done)` sends a request about this side. */
  constructor(ask) {
    this.ask = ask;
    this.methods = menu("Method", [], null, () => this.#changeKernel("method", this.methods.value));
    this.sizes = menu("Bits", [], null, () => this.#changeKernel("bits", Number(this.sizes.value)));
    this.parameters = new Fields("parameter", () => this.#sendParameters());
    this.operands = new Fields("operand", () => this.#sendOperands());
    const example = (text, title, kind) =>
      make("button", { title, "aria-label": text, onclick: () => this.request("example", kind) }, text);
    this.chip = make("span.chip");
    this.about = make("span.about");
    this.last = make("button.last", { onclick: () => this.request("compare", !this.isPair) });
    this.error = make("div.error", { role: "alert" });
    this.note = make("div.note", { role: "status" });
    const bits = make("label", {}, this.sizes, "bits");
    this.element = make(
      "div.form",
      { onkeydown: ({ key }) => key === "Escape" && this.#forgetRefused() },
      make("div.row", {}, this.methods, bits, this.parameters.element, this.about, this.last),
      make(
        "div.row",
        {},
        this.operands.element,
        example("Random", "New random operands", "random"),
        example("Long carries", "Operands whose result has long runs of zeros and ones", "carries"),
        this.chip,
      ),
      this.error,
      this.note,
    );
  }

  show(state, side) {
    showMenu(this.methods, state.methods.filter((name) => !side.lacks.includes(name)), side.method);
    this.chip.textContent = side.chip;
    showMenu(this.sizes, side.sizes, side.bits);
    this.parameters.show(side.parameters);
    this.parameters.all.forEach(({ box }, k) => (box.placeholder = side.parameters[k][2]));
    this.operands.show(side.operands);
    this.operands.all.forEach(({ box }, k) => box.style.setProperty("--letters", 2 + 2 * side.operands[k][2]));
    const about = [side.title, side.equation].filter(Boolean).join(" · ");
    this.about.textContent = this.about.title = this.methods.title = about;
    this.isPair = state.sides.length > 1;
    this.last.textContent = this.last.ariaLabel = this.isPair ? "Close" : "Compare";
    this.last.title = this.isPair ? "Keep only the other side" : "Set a second kernel beside this one";
  }

  reset() {
    for (const field of [...this.parameters.all, ...this.operands.all]) field.reset();
    this.error.textContent = this.note.textContent = "";
  }

  #forgetRefused() {
    this.operands.forgetRefused();
    this.parameters.forgetRefused();
    this.error.textContent = this.note.textContent = "";
  }

  /** Drops the refused text that it does not send again, and the messages about that. */
  request(change, to, settle = () => {}) {
    this.#forgetRefused();
    this.ask(change, to, (answer) => {
      settle(answer);
      // The error of an earlier request stays, unless this one was a second try at it.
      if (answer.error || change === this.refused) this.error.textContent = answer.error ?? "";
      if (answer.error) this.refused = change;
      this.note.textContent = answer.error ? "" : (answer.note ?? "");
    });
  }

  /** Operands that the old kernel refused are tried on the new one. */
  #changeKernel(...request) {
    const again = this.operands.isRefused && this.operands.take();
    this.request(...request);
    if (again) this.request("operands", ...again);
  }

  #sendOperands() {
    this.request("operands", ...this.operands.take());
  }

  #sendParameters() {
    const [texts, settle] = this.parameters.take();
    const all = this.parameters.all.map(({ name, value }, k) => [name, texts[k] ?? value]);
    this.#changeKernel("parameters", Object.fromEntries(all), settle);
  }
}
