// The instructions that ran, and the source that they came from.
import { hex, make, panel, setText } from "./dom.js";

const LINE_HEIGHT = 17;
const C_COMMENT = /\/\*[^]*?\*\/|\/\/.*/g;
const COMMENTS = { py: /"""[^]*?"""|#.*/g, c: C_COMMENT, h: C_COMMENT };
const ASSEMBLY_COMMENT = /\/\*[^]*?\*\/|(;|\/\/).*/g;

/** For each line of a file, where a comment that reaches its end starts, or else its length. */
function commentStarts(file, text) {
  const comment = COMMENTS[file.split(".").pop()] ?? ASSEMBLY_COMMENT;
  const blanked = text.replace(comment, (found) => found.replace(/./g, " "));
  return blanked.split("\n").map((line) => line.trimEnd().length);
}

/** A scrolling list in which only the rows in view exist, for a kernel may have 50,000. */
class Lines {
  constructor(choose) {
    this.rows = make("div.rows");
    this.choose = choose;
    this.element = make("div.lines", { tabindex: -1, onscroll: () => this.#draw() }, this.rows);
    this.watcher = new ResizeObserver(([{ contentRect }]) => {
      this.height = contentRect.height;
      this.mark(this.current);
    });
    this.watcher.observe(this.element);
    this.height = this.count = 0;
  }

  fill(count, contentOf) {
    Object.assign(this, { count, contentOf, drawn: "" });
    this.rows.style.height = `${count * LINE_HEIGHT}px`;
  }

  mark(current) {
    this.current = current;
    const offset = current * LINE_HEIGHT - this.element.scrollTop;
    if (offset < LINE_HEIGHT || offset > this.height - 2 * LINE_HEIGHT) {
      this.element.scrollTop = (current - Math.floor(this.height / LINE_HEIGHT / 3)) * LINE_HEIGHT;
    }
    this.#draw();
  }

  #draw() {
    const first = Math.floor(this.element.scrollTop / LINE_HEIGHT);
    const end = Math.min(first + Math.ceil(this.height / LINE_HEIGHT) + 1, this.count);
    if (this.drawn === (this.drawn = `${first} ${end} ${this.current}`)) return;
    const rows = [];
    for (let k = first; k < end; k++) {
      const attributes = { "aria-current": k === this.current, onclick: () => this.choose(k) };
      rows.push(make("div.line", attributes, this.contentOf(k)));
    }
    this.rows.style.paddingTop = `${first * LINE_HEIGHT}px`;
    this.rows.replaceChildren(...rows);
  }
}

export class Listing {
  constructor(run, go) {
    this.run = run;
    this.lines = new Lines((row) => go(run.nextVisit(this.position, (each) => each === row)));
    this.lines.fill(run.codeAddress.length, (row) => {
      const { text, group } = run.kinds[run.kind[row]];
      const swatch = make("i.swatch", { style: `--hue: ${run.colours.groups[group][1]}` });
      const words = row === run.fault?.row ? make("span.wrong", { title: "The fault is here" }, text) : text;
      return [make("span.number", {}, hex(run.codeAddress[row], 4)), swatch, words];
    });
    this.element = panel("listing", "Instructions", this.lines.element);
  }

  close() {
    this.lines.watcher.disconnect();
  }

  show({ position, step }) {
    this.position = position;
    this.lines.mark(position ? this.run.row[step] : -1);
  }
}

export class SourceText {
  constructor(run, go) {
    this.run = run;
    this.lines = new Lines((k) => {
      const place = run.places.indexOf(`${this.file}:${k + 1}`);
      go(run.nextVisit(this.position, (row) => [run.place[row], run.outerPlace[row]].includes(place)));
    });
    this.where = make("span.aside");
    this.element = panel("source", ["Source", this.where], this.lines.element);
  }

  close() {
    this.lines.watcher.disconnect();
  }

  show({ position, step }) {
    const { places, place, outerPlace, row } = this.run;
    const [here, outer] = [place, outerPlace].map((of) => places[of[row[Math.max(step, 0)]]]);
    const [, file, line] = here.match(/^(.*):(\d+)$/) ?? [];
    this.position = position;
    if (file !== this.file || !this.lines.count) this.#open(file);
    setText(this.where, here === outer ? here : `${here}, from ${outer}`);
    this.lines.mark(Object.hasOwn(this.run.sources, file) ? line - 1 : -1);
  }

  #open(file) {
    this.file = file;
    if (!Object.hasOwn(this.run.sources, file)) {
      return this.lines.fill(1, () => make("span.comment", {}, " This code came without its source."));
    }
    const texts = this.run.sources[file].split(/\r?\n/);
    const starts = commentStarts(file, this.run.sources[file]);
    const ran = new Set(this.run.places);
    this.lines.fill(texts.length, (k) => {
      const indent = texts[k].match(/^ */)[0];
      const split = Math.max(starts[k], indent.length);
      return [
        make(ran.has(`${file}:${k + 1}`) ? "span.number.ran" : "span.number", {}, k + 1),
        make("span.indent", {}, indent),
        texts[k].slice(indent.length, split),
        make("span.comment", {}, texts[k].slice(split)),
      ];
    });
  }
}
