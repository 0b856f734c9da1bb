// Who holds the memory, as an inspection found.
/* global byId, formatSize, html */
/* exported showHolders */

function showHolders({ conclusion, rows, tables }) {
  byId("holders-conclusion").textContent = conclusion;
  byId("holders-conclusion").hidden = !conclusion;
  byId("holders-body").append(...rows.map(holderRow));
  byId("holders-tables").append(...tables.map(inspectedTable));
}

function holderRow({ bytes, amount, state, how, details, path }) {
  const fields = path.map((field) => html("li", {}, html("code", {}, field)));
  return html(
    "tr",
    {},
    html("td", { class: "figure" }, formatSize(bytes)),
    html("td", {}, amount),
    html("td", {}, state),
    html(
      "td",
      {},
      fields.length
        ? html("details", {}, html("summary", {}, how), html("ol", { class: "stack" }, fields))
        : how,
      details && html("p", { class: "muted" }, details),
    ),
  );
}

function inspectedTable({ title, rows }) {
  const line = ({ name, count, bytes }) =>
    html(
      "tr",
      {},
      html("td", { class: "figure" }, count.toLocaleString("en")),
      html("td", { class: "figure" }, bytes > 0 && formatSize(bytes)),
      html("td", {}, name),
    );
  return html(
    "details",
    {},
    html("summary", {}, title),
    html("table", {}, html("tbody", {}, rows.map(line))),
  );
}
