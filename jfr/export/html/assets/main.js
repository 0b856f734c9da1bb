// Starts the page.

function wireTheme(redraw) {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const { dataset } = document.documentElement;
  prefersDark.onchange = redraw;
  byId("theme").onclick = () => {
    const isDark = dataset.theme ? dataset.theme === "dark" : prefersDark.matches;
    dataset.theme = isDark ? "light" : "dark";
    redraw();
  };
}

async function main() {
  const data = await loadData();
  useUnit(data.unit);
  const selection = new Selection(data);
  byId("timeline").hidden = !data.timeline;
  byId("flame").hidden = byId("sites").hidden = !data.sites.length;
  byId("memory").hidden = !data.memory;
  byId("holders").hidden = !data.holders;
  if (data.memory?.leads) byId("timeline").before(byId("memory"));

  const table = new SiteTable(selection);
  showSummary(selection, table);
  showTables(data.tables);
  const flame = new FlameGraph(selection);
  if (data.holders) showHolders(data.holders);
  if (data.timeline) showTimeline(selection, table);
  if (data.memory) showMemory(selection);
  wireLongNames();
  followAddress(selection);
  table.showFirstOpen();
  wireTheme(() => flame.draw());
  document.body.dataset.ready = "";
}

main().catch((error) => {
  byId("title").textContent = `This report cannot be shown: ${error.message}`;
  throw error;
});
