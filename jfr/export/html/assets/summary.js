// The answer: the conclusion, the place, the remedy, the headline figures, and then the evidence.

function showSummary(selection, table) {
  const { data } = selection;
  const paragraphs = (sentences) => sentences.map((sentence) => html("p", {}, sentence));
  const placeLink = ({ place, site }) => {
    if (site === null) return html("code", {}, place);
    const click = (event) => {
      event.preventDefault();
      table.reveal(site);
    };
    return html("a", { href: `#open=${site}`, click }, html("code", {}, place));
  };
  byId("title").textContent = data.title;
  byId("subject").append(...data.subjects.map((text) => html("p", { title: text }, text)));
  byId("conclusion").append(...paragraphs(data.conclusion.slice(0, 1)));
  byId("reasons").append(...paragraphs(data.conclusion.slice(1)));
  const { lead } = data;
  const rows = [
    lead?.place && ["Where", placeLink(lead)],
    lead?.remedy && ["What to do", lead.remedy],
  ];
  for (const [label, content] of rows.filter(Boolean)) {
    byId("lead").append(html("dt", {}, label), html("dd", {}, content));
  }
  byId("evidence").hidden = !data.findings.length;
  byId("findings").append(
    ...data.findings.map((finding) => findingBlock(finding, finding.place && placeLink(finding))),
  );
  byId("notes").append(...data.notes.map((note) => html("li", {}, note)));
  selection.watch(() => byId("figures").replaceChildren(...figures(selection).map(figureBlock)));
}

function figures({ data, range }) {
  if (!range || !data.sites.length) return data.figures;
  const span = range.map((edge) => formatSeconds(data.edges[edge])).join(" to ");
  const remark = data.isProfile ? span : `allocated from ${span}`;
  const value = formatAmount(chosenTotal(data.sites));
  return [...data.figures, { label: data.inRange, value, remark, style: "" }];
}

function figureBlock({ label, value, remark, style }) {
  const content = html("dd", { class: style }, value, html("small", {}, remark));
  return html("div", {}, html("dt", {}, label), content);
}
