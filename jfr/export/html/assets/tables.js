// The small tables beside the answer: pools, the container's parts, and the JVM's own figures.
/* global byId, html */
/* exported showTables */

function showTables(tables) {
  byId("tables").hidden = !tables.length;
  byId("tables").append(...tables.map(tableCard));
}

function tableCard({ id, title, columns, rows }) {
  const line = (cell) => (texts) => html("tr", {}, texts.map((text) => html(cell, {}, text)));
  return html(
    "section",
    { id, class: "card" },
    html("header", {}, html("h2", {}, title)),
    html("table", {}, html("thead", {}, line("th")(columns)), html("tbody", {}, rows.map(line("td")))),
  );
}
