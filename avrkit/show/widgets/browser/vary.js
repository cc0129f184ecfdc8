// The result of `vary`, below ipywidgets' own controls. It says when it is not the result for those
// controls, which Python cannot do while it is busy or gone.
import { make } from "./dom.js";
import { shareKeys } from "./keys.js";
import { RUN_AGAIN, saveStandIn, whenPythonGoes } from "./notebook.js";

const LARGEST_PICTURE = 200_000; // Characters of HTML that a notebook keeps for one widget.

const controlsOf = (model) => Promise.all(model.get("ids").controls.map((id) => model.widget_manager.get_model(id)));
const labelsOf = (control) => control.get("_options_labels");
const settingOf = (control) => control.get(labelsOf(control) ? "index" : "value");

async function saveResult(model) {
  const controls = await controlsOf(model);
  saveStandIn(model, () => {
    const named = model.get("settings").map(
      (setting, k) => `${controls[k].get("description")} = ${labelsOf(controls[k])?.[setting] ?? setting}`,
    );
    const picture = model.get("value");
    if (picture.length > LARGEST_PICTURE) return { caption: `The result for ${named.join(", ")} was too large to save.` };
    return { caption: `This is a saved picture of the result for ${named.join(", ")}.`, picture };
  });
}

/** Moves a slider to the choice nearest to a number. Returns what needs saying, if anything. */
function moveTo(slider, text) {
  const [labels, name] = [labelsOf(slider), slider.get("description")];
  const number = Number(text.replaceAll("_", "") || NaN);
  let index = labels.indexOf(text);
  if (index < 0 && Number.isFinite(number)) {
    const distances = labels.map((label) => Math.abs(label - number));
    index = distances.indexOf(Math.min(...distances));
  }
  if (index < 0) return `"${text}" is not a number, so ${name} stays at ${labels[slider.get("index")]}.`;
  slider.set("index", index);
  slider.save_changes();
  const isExact = labels[index] === text || Number(labels[index]) === number;
  return isExact ? "" : `${name} cannot be ${text}, so it is the nearest choice, ${labels[index]}.`;
}

/** ipywidgets lets the number beside a slider of choices be edited, and then does nothing with it. */
function readTypedNumbers(root, sliders, signal, say) {
  const sliderOf = (target) => sliders[[...root.querySelectorAll(".widget-readout")].indexOf(target)];
  function finish({ target, key }) {
    const slider = sliderOf(target);
    const label = () => labelsOf(slider)[slider.get("index")];
    const text = target.textContent.trim();
    if (key !== "Escape" && text !== label()) say(moveTo(slider, text));
    target.textContent = label();
  }
  function press(event) {
    if (!sliderOf(event.target) || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    finish(event);
    getSelection().selectAllChildren(event.target);
  }
  const leave = (event) => sliderOf(event.target) && document.hasFocus() && finish(event);
  root.addEventListener("keydown", press, { signal });
  root.addEventListener("focusout", leave, { signal });
}

/** Has Jupyter set the Markdown and LaTeX, which come as their source. */
async function typeset(result, rendermime) {
  for (const part of rendermime ? result.querySelectorAll("[data-markup]") : []) {
    const renderer = rendermime.createRenderer(part.dataset.markup);
    await renderer.renderModel(rendermime.createModel({ data: { [part.dataset.markup]: part.textContent }, trusted: true }));
    part.replaceChildren(renderer.node);
    rendermime.latexTypesetter?.typeset(part);
  }
}

/** The box that holds `el`, once ipywidgets has put it there. */
function boxOf(el, signal) {
  return new Promise((found) => {
    const look = () => (el.closest(".ax-vary") ? found(el.closest(".ax-vary")) : signal.aborted || setTimeout(look, 20));
    look();
  });
}

async function watch(model, el, signal) {
  const [controls, root] = await Promise.all([controlsOf(model), boxOf(el, signal)]);
  const [note, waiting] = [make("div.remark", { role: "status" }), make("div.waiting", { role: "status" })];
  el.prepend(note, waiting);
  let isGone = false;

  function compare() {
    const isOld = JSON.stringify(controls.map(settingOf)) !== JSON.stringify(model.get("settings"));
    root.dataset.old = isOld;
    root.ariaBusy = isOld && !isGone;
    waiting.textContent = !isOld ? "" : isGone ? "This result is out of date." : "Waiting for Python to compute the new result…";
  }

  function moved() {
    if (!isGone) note.textContent = "";
    compare();
  }

  const listen = (source, events, listener) => {
    source.on(events, listener);
    signal.addEventListener("abort", () => source.off(events, listener));
  };
  listen(model, "change:settings", compare);
  for (const control of controls) listen(control, "change:index change:value", moved);
  const sliders = controls.filter((control) => control.get("_view_name") === "SelectionSliderView");
  readTypedNumbers(root, sliders, signal, (text) => (note.textContent = text));
  shareKeys(root, signal);
  whenPythonGoes(model, signal, () => {
    isGone = true;
    note.textContent = `Python has stopped or restarted. ${RUN_AGAIN}`;
    for (const control of controls) control.set("disabled", true);
    compare();
  });
  compare();
}

// Neither is waited for: `el` is not placed until `render` has returned.
export default {
  initialize({ model }) {
    saveResult(model);
  },
  render({ model, el }) {
    const closing = new AbortController();
    const result = make("div.result");
    function draw() {
      result.innerHTML = model.get("value");
      typeset(result, model.widget_manager.rendermime);
    }
    result.classList.add("widget-html");
    el.append(result);
    model.on("change:value", draw);
    draw();
    watch(model, el, closing.signal);
    return () => {
      closing.abort();
      model.off("change:value", draw);
    };
  },
};
