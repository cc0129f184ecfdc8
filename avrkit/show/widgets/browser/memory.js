// The operands, the result and the stack. Byte 0 is on the right, as in the rhombus.
import { hex, make, panel, setLook, setText } from "./dom.js";

const GROUP_BYTES = 8;

export class Memory {
  /** `wrong` has, by address, the byte that the result should end with and does not. */
  constructor(run, go, wrong) {
    Object.assign(this, { run, wrong });
    this.cells = new Map();
    const regions = run.regions.map(({ name, start, stop }) => {
      const groups = [];
      for (let first = start; first < stop; first += GROUP_BYTES) {
        const cells = [];
        for (let address = first; address < Math.min(first + GROUP_BYTES, stop); address++) {
          const onclick = () => go(this.#nextAccess(address));
          const cell = make("span.cell", { onclick, onmouseenter: () => this.#explain(address) });
          cell.classList.toggle("ax-wrong", wrong.has(address));
          this.cells.set(address, cell);
          cells.unshift(cell);
        }
        const offset = name === "stack" ? hex(first, 4) : first - start;
        groups.push(make("span.group", { "data-offset": offset }, cells));
      }
      const heading = make("b", {}, name.replace("_prime", "′"));
      const bytes = make("div.bytes", { tabindex: -1 }, groups);
      return make("div.region", { "data-name": name }, heading, bytes);
    });
    const key = wrong.size > 0 && [make("span.wrong", {}, "ends wrong"), " · "];
    const note = make("span.aside", {}, key, "hexadecimal, with byte 0 on the right");
    this.element = panel("memory", ["Memory", note], make("div.regions", {}, regions));
  }

  show(state) {
    const { position, kind, address, written, byte } = (this.state = state);
    const stack = this.run.regions.find(({ name }) => name === "stack");
    for (const [at, cell] of this.cells) {
      const held = byte(at);
      const isFree = at >= stack?.start && at < stack.stop && at <= this.run.sp[position];
      let look = held && !isFree ? "live" : "dead";
      if (kind?.loads && at === address) look = "read";
      if (written.includes(at)) look = "written";
      setLook(cell, look, held?.colour);
      setText(cell, held ? hex(held.value) : "··");
    }
    if (kind?.loads || kind?.stores) this.#reveal(this.cells.get(address));
  }

  /** Scrolls its region alone: `scrollIntoView` would move the notebook too. */
  #reveal(cell) {
    const [group, box] = [cell?.parentElement, cell?.closest(".ax-bytes")];
    if (!box) return;
    const top = group.getBoundingClientRect().top - box.getBoundingClientRect().top;
    if (top < 0 || top + group.offsetHeight > box.clientHeight) box.scrollTop += top;
  }

  #explain(address) {
    const held = this.state.byte(address);
    const content = held ? `${held.value}: ${held.label}` : "nothing yet";
    const right = this.wrong.has(address) ? `It should end as 0x${hex(this.wrong.get(address))}. ` : "";
    this.cells.get(address).title =
      `${this.run.nameOf(address)}, at 0x${hex(address, 4)}, holds ${content}. ` +
      `${right}Click for its next load or store.`;
  }

  #nextAccess(address) {
    const { position } = this.state;
    const later = this.run.address.indexOf(address, position);
    return (later >= 0 ? later : this.run.address.indexOf(address)) + 1 || position;
  }
}
