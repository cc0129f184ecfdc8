// What a widget needs to know of its notebook: whether Python is still there, and when it is saved.
// The `context` is that of JupyterLab and Jupyter Notebook. Where there is none, these do nothing.
import { make } from "./dom.js";

const VIEW = "application/vnd.jupyter.widget-view+json";
const STATE = "application/vnd.jupyter.widget-state+json";
const STAND_IN = "ax-stand-in";

export const RUN_AGAIN = "Run this cell, and those that it needs, to use it again.";

/** Calls `gone()` once, when the widget's Python half has gone: in a restart, crash or shutdown. */
export function whenPythonGoes(model, signal, gone) {
  const session = model.widget_manager?.context?.sessionContext;
  if (!session) return;
  const changes = [session.statusChanged, session.kernelChanged];
  const stop = () => changes.forEach((change) => change.disconnect(soon));
  const soon = () => setTimeout(look); // A restart is announced before the comms are dropped.
  let isGone = false;
  function look() {
    if (isGone || signal.aborted || session.session?.kernel?.hasComm(model.get("ids").output)) return;
    isGone = true;
    stop();
    gone();
  }
  changes.forEach((change) => change.connect(soon));
  signal.addEventListener("abort", stop);
  look();
}

/** Whenever the notebook is saved, saves a stand-in for this widget: a `caption` and a `picture`.
 *
 * A cell's output holds only the ID of the widget's model. On opening a notebook, JupyterLab looks
 * for that in the kernel, then in the notebook's metadata, and failing both shows "model not
 * found". So a model of plain HTML goes into the metadata, under the same ID.
 */
export function saveStandIn(model, describe) {
  const context = model.widget_manager?.context;
  const id = model.get("ids").output;
  function save(_, stage) {
    if (stage !== "started") return;
    const notebook = context.model;
    const shown = shownIds(notebook);
    const { [STATE]: saved, ...others } = notebook.getMetadata("widgets") ?? {};
    // With "Save Widget State Automatically", the models themselves are there, and they stay.
    const isOurs = (entry) => entry.state?._dom_classes?.includes(STAND_IN);
    const entries = Object.entries(saved?.state ?? {}).filter(([key, entry]) => shown.has(key) || !isOurs(entry));
    const state = Object.fromEntries(entries);
    if (shown.has(id) && (!state[id] || isOurs(state[id]))) state[id] = standIn(describe());
    if (Object.keys(state).length) others[STATE] = { version_major: 2, version_minor: 0, state };
    if (Object.keys(others).length) notebook.setMetadata("widgets", others);
    else notebook.deleteMetadata("widgets");
  }
  context?.saveState.connect(save);
}

function shownIds(notebook) {
  const outputs = [...notebook.cells].flatMap(({ outputs }) =>
    Array.from({ length: outputs?.length ?? 0 }, (_, k) => outputs.get(k)),
  );
  return new Set(outputs.map((output) => output.data[VIEW]?.model_id));
}

function standIn({ caption, picture = "" }) {
  const style = "padding:0.4em 0.8em;border-left:4px solid #888;line-height:1.4;overflow-wrap:anywhere";
  const note = make("div", { style }, `${caption} `, make("b", {}, RUN_AGAIN));
  return {
    model_name: "HTMLModel",
    model_module: "@jupyter-widgets/controls",
    model_module_version: "2.0.0",
    state: { _dom_classes: [STAND_IN], value: note.outerHTML + picture },
  };
}
