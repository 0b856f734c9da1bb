// Long names keep their end, which says more than their package. Hover and focus give the whole.
/* global html, showTooltip, hideTooltip */
/* exported longName, wireLongNames, markMatches */

function longName(tag, text, attributes = {}) {
  const style = ["name", attributes.class].filter(Boolean).join(" ");
  return html(tag, { ...attributes, class: style }, html("bdi", { dir: "ltr" }, text));
}

function wireLongNames() {
  let shown = null;
  const show = ({ target }) => {
    const name = target.closest?.(".name");
    if (!name || name.scrollWidth <= name.clientWidth) return;
    const { left, bottom } = name.getBoundingClientRect();
    showTooltip({ clientX: left, clientY: bottom - 10 }, html("code", {}, name.textContent));
    shown = name;
  };
  const hide = ({ target }) => shown?.contains(target) && hideTooltip();
  for (const event of ["pointerover", "focusin"]) addEventListener(event, show);
  for (const event of ["pointerout", "focusout"]) addEventListener(event, hide);
  // Focus may scroll the page, and the tooltip has to follow.
  addEventListener("scroll", () => shown === document.activeElement && show({ target: shown }));
}

/** Marks the frames of an open row that the search finds, and scrolls its stack to the first. */
function markMatches(detail, needle) {
  const found = [...detail.querySelectorAll(".stack li")].filter(
    (frame) => needle && frame.dataset.text.includes(needle),
  );
  for (const frame of found) frame.classList.add("found");
  if (found.length) found[0].parentNode.scrollTop = found[0].offsetTop - 40;
}
