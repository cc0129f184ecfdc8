// The form's text boxes. They last through Python's answers, so typing is never lost or cut short.
import { make } from "./dom.js";

/** A box's state is "shown" if it has Python's value; or else "typing", "sent" or "refused". */
class Field {
  constructor(kind, name, apply) {
    this.name = name;
    const finish = () => {
      // Leaving the window does not finish the typing, nor does the box's removal.
      if (this.state !== "typing" || !document.hasFocus()) return;
      this.state = "sent";
      apply();
    };
    const onkeydown = ({ key }) => {
      if (key === "Escape" && this.state === "typing") this.reset();
      if (key === "Enter" && this.state === "refused") this.state = "typing";
      if (key === "Enter") finish();
    };
    const events = { oninput: () => (this.state = "typing"), onchange: finish, onblur: finish, onkeydown };
    this.box = make("input", { type: "text", "aria-label": name, spellcheck: "false", ...events });
    this.element = make(`label.${kind}`, {}, name, this.box);
    this.state = "shown";
  }

  get state() {
    return this.box.dataset.state;
  }

  set state(state) {
    this.box.dataset.state = state;
  }

  show(value) {
    const { box } = this;
    box.title = this.value = value;
    if (this.state !== "shown" || box.value === value) return;
    const isSelected = box.matches(":focus") && box.selectionEnd - box.selectionStart === box.value.length;
    box.value = value;
    if (isSelected) box.select();
  }

  reset() {
    this.state = "shown";
    this.show(this.value);
  }
}

export class Fields {
  all = [];

  /** `apply()` is called when the typing in one of them is finished. */
  constructor(kind, apply) {
    Object.assign(this, { kind, apply, element: make("span.fields") });
  }

  /** From a list of names and values. */
  show(entries) {
    const names = entries.map(([name]) => name);
    for (const field of this.all.filter(({ name }) => !names.includes(name))) {
      field.reset();
      field.element.remove();
    }
    this.all = entries.map(([name, value], k) => {
      const field = this.all.find((each) => each.name === name) ?? new Field(this.kind, name, this.apply);
      if (this.element.children[k] !== field.element) this.element.insertBefore(field.element, this.element.children[k]);
      field.show(value);
      return field;
    });
  }

  get isRefused() {
    return this.all.some(({ state }) => state === "refused");
  }

  /** For each box, its finished text if Python lacks that, or null; and what to call with the answer. */
  take() {
    const fields = this.all;
    const texts = fields.map(({ state, box }) => (state === "sent" || state === "refused" ? box.value : null));
    for (const field of fields) if (field.state === "refused") field.state = "sent";
    const settle = ({ error }) =>
      fields.forEach((field, k) => {
        // What was refused stays, to be corrected.
        if (field.state !== "typing" && field.box.value === texts[k]) field.state = error ? "refused" : "shown";
      });
    return [texts, settle];
  }

  forgetRefused() {
    for (const field of this.all) if (field.state === "refused") field.reset();
  }
}
