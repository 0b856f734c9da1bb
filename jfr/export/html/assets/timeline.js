// Live bytes over time for the largest sites, and the controls of the time range.

function showTimeline(selection, table) {
  const { edges, timeline, sites, frees } = selection.data;
  if (!frees) byId("timeline-title").textContent = "Bytes allocated so far, by site";
  const series = timeline.series.map(({ label, values, site, rest }, index) => ({
    label,
    values,
    colour: seriesColour(index, rest),
    open: site === null ? null : () => table.reveal(sites[site]),
  }));
  const chart = new AreaChart(byId("timeline-chart"), {
    times: timeline.times,
    series,
    mark: timeline.peak === null ? null : { time: timeline.peak, label: "peak" },
    onRange: (from, to) => chooseTimes(selection, from, to),
  });

  const [from, to] = [byId("range-from"), byId("range-to")];
  const options = () =>
    edges.map((time, edge) => html("option", { value: edge }, formatSeconds(time)));
  from.append(...options().slice(0, -1));
  to.append(...options().slice(1));
  from.onchange = () => chooseEdges(selection, +from.value, Math.max(+to.value, +from.value + 1));
  to.onchange = () => chooseEdges(selection, Math.min(+from.value, +to.value - 1), +to.value);
  byId("range-reset").onclick = () => selection.change({ range: null });

  selection.watch(() => {
    [from.value, to.value] = selection.range ?? [0, edges.length - 1];
    byId("range-reset").disabled = !selection.range;
    chart.showRange(chosenTimes(selection));
    const at = nearestIndex(
      timeline.times,
      chosenTimes(selection)?.[1] ?? timeline.peak ?? edges.at(-1),
    );
    byId("timeline-legend").replaceChildren(
      ...series.map((one) => legendRow(one, formatSize(one.values[at]))),
    );
  });
}

const chosenTimes = ({ range, data }) => range && range.map((edge) => data.edges[edge]);

function chooseTimes(selection, from, to) {
  const { edges } = selection.data;
  chooseEdges(selection, nearestIndex(edges, from), nearestIndex(edges, to));
}

/** A click without a drag, like the whole width, goes back to all time. */
function chooseEdges(selection, from, to) {
  const isPart = from < to && to - from < selection.data.edges.length - 1;
  selection.change({ range: isPart ? [from, to] : null });
}
