// Builds elements. Text only ever becomes a text node, so no name can turn into markup.

const byId = (id) => document.getElementById(id);

function fill(node, { style = {}, ...attributes }, children) {
  Object.assign(node.style, style);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== null) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter(Boolean));
  return node;
}

/** An attribute whose value is a function is a listener. Children that are falsy are left out. */
const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const swatch = (colour) => html("i", { class: "swatch", style: { background: colour } });

function showTooltip(event, ...children) {
  const tooltip = byId("tooltip");
  tooltip.replaceChildren(...children.filter(Boolean));
  tooltip.hidden = false;
  const place = (pointer, length, room) =>
    `${Math.max(4, pointer + length + 36 < room ? pointer + 14 : pointer - length - 14)}px`;
  tooltip.style.left = place(event.clientX, tooltip.offsetWidth, innerWidth);
  tooltip.style.top = place(event.clientY, tooltip.offsetHeight, innerHeight);
}

function hideTooltip() {
  byId("tooltip").hidden = true;
}

/** The colour that a variable of the theme has right now, for a canvas. */
function themeColour(name) {
  const probe = document.body.appendChild(html("i", { style: { color: `var(--${name})` } }));
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

function onWidthChange(element, redraw) {
  let width = element.clientWidth;
  new ResizeObserver(() => {
    if (width === element.clientWidth) return;
    width = element.clientWidth;
    requestAnimationFrame(redraw);
  }).observe(element);
}
