// Sharing the keyboard with JupyterLab. A widget keeps the plain keys, which JupyterLab would take
// to move, convert or delete cells, and leaves it the shortcuts, such as Ctrl+S and Shift+Enter.

const KERNEL_KEYS = ["i", "0"]; // Pressed twice, they interrupt and restart.
const UNDO_KEYS = ["z", "y"];

function isShortcut({ key, ctrlKey, altKey, metaKey, shiftKey }) {
  return ctrlKey || altKey || metaKey || /^F\d+$/.test(key) || (shiftKey && key === "Enter");
}

/** `press(event)` is given each plain key that no control needs. `signal` ends the sharing. */
export function shareKeys(root, signal, press = () => {}) {
  const cell = () => root.parentElement.closest(".jp-Cell, [tabindex='0']");
  const isTyping = ({ target }) => target.matches(":read-write");

  function plain(event) {
    if (isShortcut(event)) return;
    const isNeeded = isTyping(event) || event.target.matches("select");
    if (!isNeeded && KERNEL_KEYS.includes(event.key)) return;
    event.stopPropagation();
    if (event.key === "Escape") cell()?.focus({ preventScroll: true });
    else if (!isNeeded) press(event);
  }

  // ipywidgets' text boxes stop every key, and from any text box JupyterLab runs no cell and would
  // undo the cell's code. So there a shortcut is caught on its way in, and sent on from outside.
  function shortcut(event) {
    if (!isShortcut(event) || !isTyping(event)) return;
    event.stopPropagation();
    if (UNDO_KEYS.includes(event.key.toLowerCase())) return;
    if (event.key === "Enter") cell()?.focus({ preventScroll: true });
    const from = root.contains(document.activeElement) ? root.parentElement : document.activeElement;
    if (!from.dispatchEvent(new KeyboardEvent("keydown", event))) event.preventDefault();
  }

  root.addEventListener("keydown", plain, { signal });
  root.addEventListener("keydown", shortcut, { signal, capture: true });
  root.addEventListener("beforeinput", (event) => event.stopPropagation(), { signal }); // JupyterLab cancels an undo.
}
