// The rhombus, laid out as in figures/of_runs/rhombus.py. Dots are on a canvas: there may be 100,000.
import { grouped, make, panel, setText } from "./dom.js";
import { countUpTo } from "./recording.js";

const WAITING = "rgba(128, 128, 128, 0.35)";
const RIM = "rgba(160, 160, 160, 0.8)"; // Sets a dark dot off from a dark theme.
const WAITING_TILE = "rgba(128, 128, 128, 0.18)"; // Tiles overlap, and so darken.
const SMALLEST_DOT = 1.4; // Below this radius, products are tiles.
const LABEL_ROOM = 16;
const AXIS_ROOM = 32;
const LETTER_WIDTH = 5.4;

export class Rhombus {
  constructor(run, go) {
    this.run = run;
    this.done = 0;
    this.canvas = make("canvas");
    this.frame = make("svg:svg");
    this.ring = make("svg:circle.ring");
    this.column = make("svg:rect.column");
    this.count = make("span.aside");
    this.caption = make("div.caption");
    const choose = (event) => {
      const k = this.#nearest(event);
      if (k >= 0) go(run.productStep[k] + 1);
    };
    this.plot = make(
      "div.plot",
      {
        role: "img",
        "data-rhombi": run.panels.length,
        "aria-label": `The ${run.chip.limb} products, filled in as they run`,
        onclick: choose,
        onmousemove: (event) => this.#point(this.#nearest(event)),
        onmouseleave: () => this.#point(-1),
      },
      this.canvas,
      this.frame,
    );
    if (!run.productStep.length) {
      const excuse = run.undrawn
        ? "Its factors could not be named, so there is no rhombus."
        : "This code multiplies nothing, so there is no rhombus.";
      this.plot.replaceChildren(make("div.excuse", {}, excuse));
      this.plot.ariaLabel = excuse;
    }
    this.element = panel("rhombus", [`${run.chip.limb.replace(/^./, (first) => first.toUpperCase())} products`, this.count], this.plot, this.caption);
    this.watcher = new ResizeObserver(() => this.#layOut());
    this.watcher.observe(this.plot);
    this.#point(-1);
  }

  close() {
    this.watcher.disconnect();
  }

  show({ step }) {
    const total = this.run.productStep.length;
    this.done = countUpTo(this.run.productStep, step);
    setText(this.count, total ? `${grouped(this.done)} of ${grouped(total)}` : "");
    if (this.xs) this.#paint();
  }

  #place(row, i, j) {
    return [this.width / 2 + (this.span / 2 - 1 - i - j) * this.pitch, this.centres[row] - (i - j) * this.rise];
  }

  #layOut() {
    const { run, canvas } = this;
    const [width, height] = [this.plot.clientWidth, this.plot.clientHeight];
    if (!width || !height || !run.productStep.length) return;
    const spans = run.panels.map(({ sides: [rows, columns] }) => rows + columns);
    const [steps, labels] = [spans.reduce((sum, each) => sum + each), 2 * LABEL_ROOM * spans.length];
    Object.assign(this, { width, span: Math.max(...spans) });
    this.pitch = Math.min((width - 12) / this.span, 48);
    this.rise = Math.max(Math.min((height - AXIS_ROOM - labels) / steps, 0.8 * this.pitch), 0.1);
    const tall = steps * this.rise + labels;
    let y = (this.top = (height - AXIS_ROOM - tall) / 2);
    this.centres = run.panels.map(({ sides: [rows, columns] }) => {
      y += (rows + columns) * this.rise + 2 * LABEL_ROOM;
      return y - LABEL_ROOM - columns * this.rise;
    });
    this.radius = Math.min(0.36 * Math.min(2 * this.rise, Math.hypot(this.pitch, this.rise)), 13);
    [this.xs, this.ys] = [0, 1].map(() => new Float32Array(run.productStep.length));
    for (let k = 0; k < this.xs.length; k++) {
      // Products that share a place lie one above another, and so keep their column.
      const lift = 0.4 * ((2 * run.productSeat[k] + 1) / run.productSeats[k] - 1);
      [this.xs[k], this.ys[k]] = this.#place(run.productPanel[k], run.productI[k] + lift, run.productJ[k] - lift);
    }
    [canvas.width, canvas.height] = [width, height].map((size) => size * devicePixelRatio);
    canvas.getContext("2d").scale(devicePixelRatio, devicePixelRatio);
    this.ring.setAttribute("r", Math.max(this.radius + 2.5, 5));
    const band = { y: this.top + LABEL_ROOM, height: tall - 2 * LABEL_ROOM, width: this.pitch };
    for (const [name, value] of Object.entries(band)) this.column.setAttribute(name, value);
    const outlines = run.panels.flatMap((each, row) => this.#outlines(each, row));
    this.frame.replaceChildren(this.column, ...outlines, ...this.#axis(this.top + tall), this.ring);
    this.painted = Infinity;
    this.#paint();
  }

  #outlines({ names: [left, right], sides: [rows, columns], blocks, saved }, row) {
    const edges = this.run.colours.depths;
    const outline = (i, j, up, down, depth) => {
      const corners = [[0, 0], [up, 0], [up, down], [0, down]];
      const points = corners.map(([di, dj]) => this.#place(row, i + di - 0.5, j + dj - 0.5));
      const stroke = edges[Math.min(depth, edges.length - 1)];
      return make("svg:polygon", { points: points.join(" "), stroke });
    };
    const shapes = blocks
      .filter(([, , size]) => size * this.pitch > 12)
      .map(([i, j, size, depth]) => outline(i, j, size, size, depth));
    const savings = saved
      .filter(([, , up, down]) => Math.min(up, down) * Math.min(this.pitch / 40, this.rise / 14) >= 1)
      .map(([i, j, up, down, count]) => {
        const [x, y] = this.#place(row, i + (up - 1) / 2, j + (down - 1) / 2);
        return make("svg:text.saved", { x, y: y + 3 }, `${grouped(count)} saved`);
      });
    // A label moves in from the side of the view, and if beside its corner, up until it clears the edge.
    const label = (i, j, across, down) => {
      const text = `${left}[${i}]·${right}[${j}]`;
      const half = (text.length * LETTER_WIDTH) / 2;
      const [x, y] = this.#place(row, i, j);
      const wanted = x + across * (this.pitch + half + 3);
      const kept = Math.min(Math.max(wanted, half), this.width - half);
      const lift = across && (Math.abs(wanted - kept) * this.rise) / this.pitch;
      return make("svg:text", { x: kept, y: y + (lift ? -lift : down), "text-anchor": "middle" }, text);
    };
    const ends = [label(0, 0, 1, 3), label(rows - 1, columns - 1, -1, 3)];
    const tips = [label(rows - 1, 0, 0, -this.rise - 4), label(0, columns - 1, 0, this.rise + 11)];
    const isStrip = rows !== columns && Math.min(rows, columns) === 1;
    return [outline(0, 0, rows, columns, 0), ...shapes, ...savings, ...(isStrip ? [] : tips), ...ends];
  }

  #axis(y) {
    const marks = [];
    const every = 2 ** Math.max(0, Math.ceil(Math.log2(26 / this.pitch)));
    for (let k = 0; k < this.span - 1; k += every) {
      marks.push(make("svg:text", { x: this.#place(0, k, 0)[0], y: y + 13 }, String(k)));
    }
    const title = make("svg:text", { x: this.width / 2, y: y + 27 }, "column i + j");
    return [make("svg:g", { "text-anchor": "middle" }, marks, title)];
  }

  /** Going forward, only the new dots are drawn. */
  #paint() {
    const { done, xs, ys, radius, pitch, rise } = this;
    const pen = this.canvas.getContext("2d");
    const { time, inkOnTime } = this.run.colours;
    const dot = (k, size) => {
      if (radius < SMALLEST_DOT) {
        return pen.fillRect(xs[k] - pitch / 2, ys[k] - rise, pitch + 0.4, 2 * rise + 0.4);
      }
      pen.beginPath();
      pen.arc(xs[k], ys[k], size / this.run.productSeats[k], 0, 2 * Math.PI);
      pen.fill();
    };
    if (done < this.painted) {
      pen.clearRect(0, 0, this.canvas.width, this.canvas.height);
      pen.fillStyle = radius < SMALLEST_DOT ? WAITING_TILE : WAITING;
      for (let k = done; k < xs.length; k++) dot(k, Math.max(0.6 * radius, 1.1));
      this.painted = 0;
    }
    Object.assign(pen, { strokeStyle: RIM, lineWidth: 0.7, textAlign: "center" });
    pen.font = "11px sans-serif";
    const isNumbered = radius >= 8 && xs.length < 100;
    for (let k = this.painted, previous = -1; k < done; k++) {
      const shade = Math.round((k / Math.max(xs.length - 1, 1)) * (time.length - 1));
      if (shade !== previous || isNumbered) pen.fillStyle = time[(previous = shade)];
      dot(k, radius);
      if (radius >= 2 && shade < time.length / 4) pen.stroke();
      if (isNumbered && this.run.productSeats[k] === 1) {
        pen.fillStyle = inkOnTime[shade];
        pen.fillText(k + 1, xs[k], ys[k] + 4);
      }
    }
    this.painted = done;
    this.ring.style.display = this.column.style.display = done ? "" : "none";
    if (done) {
      this.ring.setAttribute("cx", xs[done - 1]);
      this.ring.setAttribute("cy", ys[done - 1]);
      this.column.setAttribute("x", xs[done - 1] - this.pitch / 2);
    }
  }

  #nearest(event) {
    const box = this.plot.getBoundingClientRect();
    const [x, y] = [event.clientX - box.left, event.clientY - box.top];
    let [best, least] = [-1, (this.radius + 6) ** 2];
    this.xs?.forEach((across, k) => {
      const distance = (across - x) ** 2 + (this.ys[k] - y) ** 2;
      if (distance < least) [best, least] = [k, distance];
    });
    return best;
  }

  #point(k) {
    const { factors, productLeft, productRight, productStep, clock, undrawn } = this.run;
    let text = `Click a product to go to it.${undrawn ? ` Not drawn: ${grouped(undrawn)}.` : ""}`;
    if (!productStep.length) text = "";
    if (k >= 0) {
      const when = [`no. ${k + 1}`, `cycle ${grouped(clock[productStep[k]])}`];
      const where = [...when, ...this.run.phaseAt(productStep[k])].join(", ");
      text = `${factors[productLeft[k]]} × ${factors[productRight[k]]}: ${where}`;
    }
    setText(this.caption, text);
    this.plot.style.cursor = k >= 0 ? "pointer" : "";
  }
}
