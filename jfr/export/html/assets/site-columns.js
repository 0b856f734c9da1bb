// The columns of the table of sites: what each shows, what it sorts by, and when it is there.

const VERDICT_WORDS = {
  growing: "keeps rising",
  "gc-bound": "is freed only after a garbage collection",
  recent: "is too young to judge",
  steady: "has levelled off, as a pool or a cache does",
};
const VERDICTS = Object.keys(VERDICT_WORDS);
const AMOUNT_TITLES = { bytes: "Allocated", nanoseconds: "Time", samples: "Samples" };

function siteColumns(selection) {
  const { data } = selection;
  const some = (field) => data.sites.some((site) => site[field] !== null);
  const small = (text) => html("small", {}, text);
  const columns = [
    {
      title: "Site",
      ascending: true,
      key: (site) => data.sentences[site.label],
      cell: (site) => [
        longName("button", data.sentences[site.label], { class: "plain", type: "button" }),
        longName("small", data.sentences[site.via]),
      ],
    },
    some("verdict") && {
      title: "Verdict",
      ascending: true,
      key: (site) => VERDICTS.indexOf(site.verdict),
      cell: (site) =>
        site.verdict && html("span", { class: `verdict ${site.verdict}` }, site.verdict),
    },
    some("spread") && {
      title: "Processes",
      key: (site) => site.spread?.processes ?? 0,
      cell: ({ spread }) =>
        spread && [
          formatCount(spread.processes),
          spread.growing && small(`${formatCount(spread.growing)} growing`),
        ],
    },
    some("lost") && {
      title: "Lost",
      hint: "Bytes to which the scan at exit found no pointer",
      key: (site) => site.lost ?? 0,
      cell: (site) => (site.lost ? formatSize(site.lost) : "–"),
    },
    selection.range && {
      title: "In range",
      hint: "The part that is from the chosen time. Other columns are for all time.",
      key: (site) => site.chosenBytes,
      cell: (site) => html("b", {}, formatAmount(site.chosenBytes)),
    },
    some("change") && {
      title: "Change",
      order: "change",
      hint: "Against the base, with the 95% interval",
      key: (site) => site.change?.bytes ?? 0,
      cell: ({ change }) =>
        change && [
          html("b", {}, formatChange(change.bytes, formatAmount)),
          change.bytes !== 0 && small(change.significant ? formatInterval(change) : "within noise"),
        ],
    },
    {
      title: AMOUNT_TITLES[data.unit] ?? "Total",
      order: "bytes",
      hint: "The estimate, and its 95% interval",
      key: (site) => site.bytes,
      cell: (site) => [html("b", {}, formatAmount(site.bytes)), small(formatInterval(site))],
    },
    {
      title: data.isProfile ? "Events" : "Blocks",
      order: "count",
      key: (site) => site.count,
      cell: (site) => [
        formatCount(site.count),
        !data.isProfile && small(plural(site.samples, "sample")),
      ],
    },
    some("rate") && {
      title: "Growth",
      key: (site) => site.rate ?? 0,
      cell: (site) => [
        site.rate ? formatRate(site.rate) : "–",
        site.rate &&
          small(site.touched === null ? "allocated" : `${formatRate(site.rate * site.touched)} resident`),
      ],
    },
    some("age") && {
      title: "Age",
      isMinor: true,
      hint: "The mean age of the live bytes",
      key: (site) => site.age ?? 0,
      cell: (site) => (site.age === null ? "–" : formatSeconds(site.age)),
    },
    !data.isProfile && {
      title: "Sizes",
      isMinor: true,
      hint: `Blocks by size, from ${formatRoundSize(2 ** data.powers[0])}. Sorts by mean size.`,
      key: (site) => site.bytes / (site.count || 1),
      cell: (site) => histogramSpark(site, data.powers),
    },
    data.frees && {
      title: "Live",
      isMinor: true,
      hint: "Live bytes over time. Sorts by the most.",
      key: (site) => site.most,
      cell: liveSpark,
    },
  ];
  return columns.filter(Boolean);
}
