// All that is known of one site: the evidence, the remedy, its stack, sizes and threads.

function siteDetail(site, data) {
  const frames = (site.example ?? site.stack).map((index) => {
    const frame = data.frames[index];
    return { ...data.functions[frame.function], ...frame, isOwn: index === site.own };
  });
  const sizes = site.histogram.map(([power, count, bytes]) => [
    sizeClassName(power),
    count,
    `${formatCount(count)} · ${formatSize(bytes)}`,
  ]);
  const threads = site.threads.map(([name, bytes]) => [name, bytes, formatSize(bytes)]);
  const stackHeading = site.example ? "Largest stack, innermost first" : "Stack, innermost first";
  const story = html(
    "div",
    {},
    site.sentences.map((index) => html("p", {}, data.sentences[index])),
    site.cause && [
      html("h3", {}, data.sentences[site.cause[0]]),
      html("p", {}, data.sentences[site.cause[1]]),
    ],
    html("h3", {}, stackHeading, copyButton(frames)),
    html("ol", { class: "stack" }, frames.map(frameRow)),
  );
  const figures = html(
    "div",
    {},
    barList("Blocks by size", sizes),
    barList("Live bytes by thread", threads),
  );
  return html("div", { class: "detail-columns" }, story, figures);
}

const whereabouts = (frame) =>
  [frame.location, frame.library, frame.inlined && "inlined"].filter(Boolean).join(" · ");

function frameRow(frame) {
  const style = frame.isOwn ? `${frame.kind} own` : frame.kind;
  return html(
    "li",
    { class: style },
    html("code", {}, frame.name),
    html("span", {}, whereabouts(frame)),
  );
}

function copyButton(frames) {
  const copy = async ({ target }) => {
    const lines = frames.map((frame) => `${frame.name}  ${whereabouts(frame)}`.trim());
    await navigator.clipboard.writeText(lines.join("\n"));
    target.textContent = "Copied";
  };
  return navigator.clipboard && html("button", { type: "button", click: copy }, "Copy");
}

/** `rows` is [[label, length of the bar, amount as text]]. */
function barList(heading, rows) {
  if (!rows.length) return null;
  const longest = Math.max(...rows.map(([, length]) => length));
  const cells = rows.flatMap(([label, length, amount]) => [
    html("span", { class: "clipped", title: label }, label),
    html("i", { style: { width: formatShare(length, longest) } }),
    html("span", { class: "muted" }, amount),
  ]);
  return [html("h3", {}, heading), html("div", { class: "bars" }, cells)];
}
