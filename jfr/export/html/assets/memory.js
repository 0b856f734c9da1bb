// The parts of the process's resident memory over time, and what they mean.

function showMemory(selection) {
  const { memory, edges } = selection.data;
  const series = memory.parts.map((part, index) => ({
    ...part,
    colour: seriesColour(index, part.rest),
  }));
  const chart = new AreaChart(byId("memory-chart"), {
    times: memory.times,
    series,
    mark: memory.limit,
    onRange: edges.length > 1 && ((from, to) => chooseTimes(selection, from, to)),
  });
  byId("memory-conclusion").textContent = memory.conclusion;
  byId("memory-conclusion").hidden = memory.leads;
  byId("memory-findings").append(...memory.findings.map(findingBlock));
  if (memory.beforeRecording !== null) {
    const older = `About ${formatSize(memory.beforeRecording)} of what malloc has handed out`;
    byId("memory-findings").append(
      html("p", {}, `${older} is from before the recording, and has no stack.`),
    );
  }
  byId("memory-range-reset").hidden = edges.length < 2;
  byId("memory-range-reset").onclick = () => selection.change({ range: null });

  selection.watch(() => {
    byId("memory-range-reset").disabled = !selection.range;
    const times = chosenTimes(selection);
    chart.showRange(times);
    const [first, last] = times?.map((time) => nearestIndex(memory.times, time)) ?? [
      0,
      memory.times.length - 1,
    ];
    const [since, until] = [first, last].map((at) => formatSeconds(memory.times[at]));
    byId("memory-status").textContent =
      `${formatSize(chart.totals[last])} at ${until}; change since ${since}`;
    const present = series.filter((part) => part.values[last]);
    const rows = present.map((part) =>
      legendRow(
        part,
        formatSize(part.values[last]),
        formatChange(part.values[last] - part.values[first]),
      ),
    );
    byId("memory-legend").replaceChildren(...rows.reverse());
  });
}

function findingBlock({ summary, evidence, remedy, stack }, place = null) {
  return html(
    "div",
    {},
    html("b", {}, summary),
    place && html("p", {}, place),
    evidence.map((sentence) => html("p", { class: "muted" }, sentence)),
    html(
      "ol",
      { class: "stack" },
      stack.map((frame) => html("li", {}, html("code", {}, frame))),
    ),
    html("p", {}, remedy),
  );
}
