// What the site adds to its plain pages. It is no module, so that it also loads from a folder.
const isNarrow = matchMedia("(max-width: 1099px)");
const contents = document.querySelector(".contents");
const foldContents = () => (contents.open = !isNarrow.matches);
foldContents();
isNarrow.addEventListener("change", foldContents);
contents.addEventListener("click", ({ target }) => target.closest("a") && foldContents());
if (!isNarrow.matches) contents.scrollTop = contents.querySelector("[aria-current]").offsetTop - innerHeight / 3;

const embedded = (element) => JSON.parse(element.querySelector("script").textContent);

// A figure starts as a picture. Plotly, which is large, takes over once the figure comes into view.
let plotly;
async function makeInteractive(figure) {
  await (plotly ??= new Promise((onload) => {
    document.head.append(Object.assign(document.createElement("script"), { src: "plotly.min.js", onload }));
  }));
  const { data, layout, config } = embedded(figure);
  const [picture, plot] = [figure.querySelector("img"), document.createElement("div")];
  Object.assign(plot, { role: "img", ariaLabel: picture.alt });
  picture.replaceWith(plot);
  // A finger that drags must scroll the page. The toolbar still zooms.
  if (matchMedia("(pointer: coarse)").matches) layout.dragmode = false;
  await Plotly.newPlot(plot, data, layout, config);
}

const inView = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (!isIntersecting) continue;
    inView.unobserve(target);
    makeInteractive(target);
  }
});
document.querySelectorAll(".figure").forEach((figure) => inView.observe(figure));

/** A page that has an explorer calls this with the explorer's own `render`. */
function showRecordings(render) {
  for (const el of document.querySelectorAll(".recorded")) {
    const state = embedded(el);
    for (const side of state.sides) side.recording = Uint8Array.from(atob(side.recording), (c) => c.charCodeAt());
    render({ el, recorded: true, model: { get: () => state, on() {} } });
  }
}
