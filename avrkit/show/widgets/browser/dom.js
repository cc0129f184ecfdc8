// Making elements, and writing numbers.

/** `make("div.a.b", {title: "x", onclick: f}, ...children)`; "svg:path" makes an SVG element. */
export function make(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = tag.startsWith("svg:")
    ? document.createElementNS("http://www.w3.org/2000/svg", tag.slice(4))
    : document.createElement(tag);
  element.classList.add(...classes.map((name) => `ax-${name}`));
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value !== undefined) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

export function panel(name, heading, ...children) {
  return make(`section.panel.${name}`, {}, make("div.heading", {}, heading), ...children);
}

export function menu(label, options, chosen, onchange) {
  const items = options.map((option) => {
    const [value, text] = Array.isArray(option) ? option : [option, option];
    return make("option", { value, selected: value === chosen }, String(text));
  });
  return make("select", { "aria-label": label, onchange }, items);
}

/** These two touch the element only if it differs, which keeps a step cheap. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function setLook(element, look, colour = "") {
  if (element.dataset.look !== look) element.dataset.look = look;
  if (element.hue !== colour) element.style.setProperty("--hue", (element.hue = colour));
}

export const hex = (value, digits) => value.toString(16).padStart(digits, "0");
const grouping = new Intl.NumberFormat("en");
export const grouped = (value) => grouping.format(value);
