// All that is known of one site: the evidence, the remedy, its stack, sizes and threads.

function siteDetail(site, data) {
  const frames = (site.example ?? site.stack).map((index) => ({
    ...frameOf(data.frames[index], data),
    isOwn: index === site.own,
  }));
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
    html("h3", {}, stackHeading, copyButton(() => siteAsText(site, frames, data))),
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

function frameRow(frame) {
  const style = frame.isOwn ? `${frame.kind} own` : frame.kind;
  return html(
    "li",
    { class: style, "data-text": searchedText(frame) },
    html("code", {}, frame.name),
    html("span", {}, whereabouts(frame)),
  );
}

function siteAsText(site, frames, data) {
  const figures = [
    site.change && formatChange(site.change.bytes, formatAmount),
    formatAmount(site.bytes) + (data.isProfile ? "" : " allocated"),
    site.resident !== null && `${formatSize(site.resident)} resident`,
    site.verdict,
    site.rate && formatRate(site.rate),
  ];
  const lines = frames.map((frame) => `  ${frame.name}  ${whereabouts(frame)}`.trimEnd());
  return [data.sentences[site.label], figures.filter(Boolean).join(", "), ...lines].join("\n");
}

/** A page from plain http, or in a frame, has no clipboard API or may not use it. */
async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    const box = html("textarea", { style: { position: "fixed", top: 0, opacity: 0 } }, text);
    document.body.append(box);
    box.select();
    const isCopied = document.execCommand("copy");
    box.remove();
    return isCopied;
  }
}

function copyButton(textOf) {
  const click = async ({ target }) => {
    const isCopied = await copyText(textOf());
    target.textContent = isCopied ? "Copied" : "Copying failed: select the text";
    target.focus();
  };
  return html("button", { type: "button", "aria-live": "polite", click }, "Copy");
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
