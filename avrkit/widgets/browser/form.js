// Choosing a side's method, size, parameters and operands. Python checks them all.
import { make, menu } from "./dom.js";

function field(name, value, placeholder, onchange) {
  const attributes = { type: "text", "aria-label": name, spellcheck: "false", value, placeholder };
  const box = make("input", { ...attributes, onchange });
  box.addEventListener("input", () => (box.isUnsent = true));
  for (const type of ["change", "blur"]) box.addEventListener(type, () => (box.isUnsent = false));
  return box;
}

/** `ask(change, to)` sends a request about this side. */
export function form(state, index, ask) {
  const side = state.sides[index];
  const methods = menu("Method", state.methods, side.method, (e) => ask("method", e.target.value));
  const sizes = menu("Bits", side.sizes, side.bits, (e) => ask("bits", Number(e.target.value)));
  const parameters = side.parameters.map(([name, value, usual]) =>
    field(name, value, usual, () => {
      ask("parameters", Object.fromEntries(parameters.map((box) => [box.ariaLabel, box.value])));
    }),
  );
  const operands = side.operands.map(([name, value]) =>
    field(name, value, "", () => ask("operands", operands.map((box) => box.value))),
  );
  const labelled = (kind) => (box) => make(`label.${kind}`, {}, box.ariaLabel, box);
  const button = (text, title, ...request) =>
    make("button", { title, "aria-label": text, onclick: () => ask(...request) }, text);

  const about = [side.title, side.equation].filter(Boolean).join(" · ");
  const last =
    state.sides.length > 1
      ? button("Close", "Keep only the other side", "compare", false)
      : button("Compare", "Set a second kernel beside this one", "compare", true);
  last.classList.add("ax-last");
  methods.title = about;
  return make(
    "div.form",
    {},
    make(
      "div.row",
      {},
      methods,
      make("label", {}, sizes, "bits"),
      parameters.map(labelled("parameter")),
      make("span.about", { title: about }, about),
      last,
    ),
    make(
      "div.row",
      {},
      operands.map(labelled("operand")),
      button("Random", "New random operands", "example", "random"),
      button("Long carries", "Operands whose result has runs of 00 and ff", "example", "carries"),
    ),
    make("div.error", { role: "alert" }),
  );
}

export function link(state, ask) {
  const onchange = (event) => ask("linked", event.target.checked);
  const box = make("input", { type: "checkbox", "aria-label": "Linked", checked: state.linked, onchange });
  return make("label.link", {}, box, "Give both the same size and operands");
}

/** Shows `fresh` in place of `old`. If only the texts differ, `old` stays, with any typing in it. */
export function renew(old, fresh) {
  const shape = (form) => form.innerHTML.replace(/(<input[^>]*?) value="[^"]*"/g, "$1");
  if (shape(old) !== shape(fresh)) return old.replaceWith(fresh);
  const texts = fresh.querySelectorAll("input");
  old.querySelectorAll("input").forEach((box, k) => {
    if (!box.isUnsent) box.value = texts[k].value;
  });
}
