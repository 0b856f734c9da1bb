// Live bytes over time for the largest sites, and the controls of the time range.

function showTimeline(selection, table) {
  const { edges, timeline, frees, isProfile, unit } = selection.data;
  if (!frees) {
    byId("timeline-title").textContent = `${isProfile ? "Total" : "Allocated"} so far, by place`;
  }
  const chart = new AreaChart(byId("timeline-chart"), {
    times: timeline.times,
    series: [],
    mark: timeline.peak === null ? null : { time: timeline.peak, label: "peak" },
    onRange: (from, to) => chooseTimes(selection, from, to),
    unit,
  });
  const seriesOf = (verdict) =>
    (timeline.byVerdict[verdict] ?? timeline.series).map(({ site, ...one }, index) => ({
      ...one,
      colour: seriesColour(index, one.rest),
      open: site === null ? null : () => table.reveal(site),
    }));
  let verdict;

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
    if (verdict !== selection.verdict) chart.showSeries(seriesOf((verdict = selection.verdict)));
    const times = chosenTimes(selection);
    chart.showRange(times);
    const at = times ? nearestIndex(timeline.times, times[1]) : timeline.at;
    const moment = timeline.peak !== null && !times ? "the peak" : formatSeconds(timeline.times[at]);
    byId("timeline-moment").textContent = `At ${moment}`;
    byId("timeline-legend").replaceChildren(...chart.legendAt(at));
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
