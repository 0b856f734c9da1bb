// The conclusion, the headline figures, and the notes on what was not seen.

function showSummary(selection) {
  const { data } = selection;
  byId("title").textContent = data.title;
  byId("subject").textContent = byId("subject").title = data.subject;
  byId("conclusion").append(...data.conclusion.map((sentence) => html("p", {}, sentence)));
  byId("findings").append(...data.findings.map(findingBlock));
  byId("notes").append(...data.notes.map((note) => html("li", {}, note)));
  if (data.total) selection.watch(() => byId("figures").replaceChildren(...figures(selection)));
}

function figures({ data, range }) {
  const { total, edges } = data;
  const figure = (label, value, remark, style = null) =>
    html(
      "div",
      {},
      html("dt", {}, label),
      html("dd", { class: style }, value, html("small", {}, remark)),
    );

  const shown = [figure("Total", formatSize(total.bytes), formatInterval(total))];
  if (range) {
    const span = range.map((edge) => formatSeconds(edges[edge])).join(" to ");
    shown.push(figure("Allocated in range", formatSize(chosenTotal(data.sites)), span));
  }
  const growing = data.sites.filter((site) => site.verdict === "growing");
  if (growing.length) {
    const rate = formatRate(sum(growing.map((site) => site.rate)));
    const remark = `allocated at ${plural(growing.length, "site")}`;
    shown.push(figure("Growing", rate, remark, "growing"));
  }
  shown.push(figure("Blocks", formatCount(total.count), plural(total.samples, "sample")));
  return shown;
}

function formatInterval({ low, high, samples }) {
  if (samples === 0) return "none seen";
  if (low === high) return "exact";
  const [from, to] = [low, high].map(formatSize);
  return from === to ? "nearly exact" : `${from} to ${to}`;
}
