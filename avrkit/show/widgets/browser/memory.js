// The operands, the result and the stack. Limb 0 is on the right, as in the rhombus.
import { make, panel, setLook, setText } from "./dom.js";

const GROUP_BYTES = 8;

export class Memory {
  /** `wrong` has, by cell, the limb that the result should end with and does not. */
  constructor(run, go, wrong) {
    Object.assign(this, { run, wrong });
    this.boxes = []; // With their cells. A cell has two if z lies over an operand.
    const groupCells = GROUP_BYTES / run.chip.limbBytes;
    const regions = run.regions.map(({ name, start, stop }) => {
      const groups = [];
      for (let first = start; first < stop; first += groupCells) {
        const boxes = [];
        for (let cell = first; cell < Math.min(first + groupCells, stop); cell++) {
          const onclick = () => go(run.nextAccess(this.state.position, cell));
          const box = make("span.cell", { onclick, onmouseenter: () => this.#explain(cell, box) });
          box.classList.toggle("ax-wrong", name === "z" && wrong.has(cell));
          this.boxes.push([cell, box]);
          boxes.unshift(box);
        }
        const offset = name === "stack" ? run.hexAddress(first) : first - start;
        groups.push(make("span.group", { "data-offset": offset }, boxes));
      }
      const heading = make("b", {}, name.replace("_prime", "′"));
      const limbs = make("div.limbs", { tabindex: -1 }, groups);
      return make("div.region", { "data-name": name }, heading, limbs);
    });
    const key = wrong.size > 0 && !run.resultRegisters.length && [make("span.wrong", {}, "ends wrong"), " · "];
    const note = make("span.aside", {}, key, `hexadecimal, with ${run.chip.limb} 0 on the right`);
    const all = make("div.regions", { style: `--limb-bytes: ${run.chip.limbBytes}` }, regions);
    this.element = panel("memory", ["Memory", regions.length ? note : make("span.aside", {}, "not used")], all);
  }

  show(state) {
    const { position, loaded, stored, written, limb } = (this.state = state);
    const stack = this.run.regions.find(({ name }) => name === "stack");
    for (const [at, box] of this.boxes) {
      const held = limb(at);
      const isFree = at >= stack?.start && at < stack.stop && at <= this.run.sp[position];
      let look = held && !isFree ? "live" : "dead";
      if (loaded.includes(at)) look = "read";
      if (written.includes(at)) look = "written";
      setLook(box, look, held?.colour);
      if (loaded.includes(at) || stored.includes(at)) this.#reveal(box);
      setText(box, held ? this.run.hexLimb(held.value) : "··".repeat(this.run.chip.limbBytes));
    }
  }

  /** Scrolls its region alone: `scrollIntoView` would move the notebook too. */
  #reveal(box) {
    const [group, region] = [box.parentElement, box.closest(".ax-limbs")];
    const top = group.getBoundingClientRect().top - region.getBoundingClientRect().top;
    if (top < 0 || top + group.offsetHeight > region.clientHeight) region.scrollTop += top;
  }

  #explain(cell, box) {
    const held = this.state.limb(cell);
    const content = held ? `${held.value}: ${held.label}` : "nothing yet";
    const right = this.wrong.has(cell) ? `It should end as 0x${this.run.hexLimb(this.wrong.get(cell))}. ` : "";
    box.title =
      `${this.run.nameOf(cell)}, at 0x${this.run.hexAddress(cell)}, holds ${content}. ` +
      `${right}Click for its next load or store.`;
  }
}
