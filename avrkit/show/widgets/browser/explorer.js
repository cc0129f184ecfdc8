// The explorer's browser half: it shows each state that Python sends.
import { make } from "./dom.js";
import { Form } from "./form.js";
import { shareKeys } from "./keys.js";
import { RUN_AGAIN, saveStandIn, whenPythonGoes } from "./notebook.js";
import { unpack } from "./recording.js";
import { Requests } from "./requests.js";
import { Stage } from "./stage.js";

const HELP =
  "Space plays · ← → instruction · Shift ← → product · ↑ ↓ source line · " +
  "Page Up, Page Down phase · Home, End · Esc leaves";
const PYTHON_GONE = `Python has stopped or restarted, so this run can be stepped but not changed. ${RUN_AGAIN}`;
const RECORDED = "This run is a recording. To change its method, size or operands, open the lesson in JupyterLab.";

function initialize({ model }) {
  const named = ({ method, bits, operands }) =>
    `${method} at ${bits} bits, on ${operands.map(([name, value]) => `${name} = ${value}`).join(" and ")}`;
  saveStandIn(model, () => ({
    caption: `When this notebook was saved, the explorer showed ${model.get("_state").sides.map(named).join("; and ")}.`,
  }));
}

/** `recorded` is for a page with no Python, where `model` only holds one state. */
function render({ model, el, recorded = false }) {
  let [stage, version, forms] = [null, null, []];
  const closing = new AbortController();
  const requests = new Requests(send);
  const onchange = () => forms[0].request("linked", linked.checked);
  const linked = make("input", { type: "checkbox", "aria-label": "Linked", onchange });
  const link = make("label.link", {}, linked, "Give both the same size and operands");
  const [columns, below, note] = [make("div.sides"), make("div.stage"), make("div.note", { role: "status" })];
  const above = make("fieldset.forms", {}, note, columns, link);
  const root = make("div.explorer", { tabindex: 0, role: "group", "aria-label": "Explorer" }, above, below);
  el.append(root);

  function press(event) {
    const isPressing = event.key === " " && event.target.matches("button, input[type=checkbox]");
    if (!isPressing && stage?.press(event)) event.preventDefault();
  }

  function send({ form, id, change, to }) {
    if (forms.includes(form)) model.send({ side: forms.indexOf(form), id, change, to });
    return forms.includes(form);
  }

  function ask(form, change, to, done) {
    if (above.disabled) return;
    root.ariaBusy = true;
    requests.ask(form, change, to, (answer) => {
      done(answer);
      if (change === "compare" && !to && !answer.error && forms.length > 1) remove(form);
    });
  }

  function remove(form) {
    forms = forms.filter((each) => each !== form);
    keepingFocus(() => form.element.remove());
  }

  function keepingFocus(change) {
    const hadFocus = root.contains(document.activeElement);
    change();
    if (hadFocus && !root.contains(document.activeElement)) root.focus({ preventScroll: true });
  }

  async function update() {
    const state = model.get("_state");
    requests.receive(state.answer);
    if (requests.isBusy) return;
    if (state.version !== version) {
      const runs = await Promise.all(state.sides.map((side) => side.recording && unpack(side.recording)));
      if (requests.isBusy || state !== model.get("_state")) return;
      keepingFocus(() => showRuns(state, runs));
    }
    keepingFocus(() => showForms(state));
    root.ariaBusy = false;
  }

  function showForms(state) {
    for (const form of forms.slice(state.sides.length)) remove(form);
    while (forms.length < state.sides.length) {
      const form = new Form((...request) => ask(form, ...request));
      forms.push(form);
      columns.append(form.element);
    }
    forms.forEach((form, k) => form.show(state, state.sides[k]));
    linked.checked = state.linked;
  }

  function showRuns(state, runs) {
    const before = stage;
    before?.close();
    [stage, version] = [new Stage(state.sides, runs), state.version];
    const isPair = (root.dataset.pair = state.sides.length > 1);
    below.replaceChildren(stage.element, make("div.help", {}, HELP, isPair && " · 1, 2 choose the side that steps"));
    stage.open(before);
  }

  function stopAsking(why) {
    note.textContent = why;
    above.disabled = true;
    requests.drop({});
    for (const form of forms) form.reset();
    update();
  }

  shareKeys(root, closing.signal, press);
  whenPythonGoes(model, closing.signal, () => stopAsking(PYTHON_GONE));
  model.on("change:_state", update);
  if (recorded) stopAsking(RECORDED);
  else update();
  return () => {
    closing.abort();
    model.off("change:_state", update);
    stage?.close();
  };
}

export default { initialize, render };
