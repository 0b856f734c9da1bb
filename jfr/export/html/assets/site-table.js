// The sortable table of sites. It holds a page of rows at a time, however many sites there are.

const PAGE_ROWS = 25;

class SiteTable {
  /** The title of the column that was clicked; null keeps the report's own order. */
  #sortedBy = null;
  #ascending = false;
  #rows = PAGE_ROWS;
  #open = new Set();

  constructor(selection) {
    this.selection = selection;
    byId("sites-more").onclick = () => {
      this.#rows += 4 * PAGE_ROWS;
      this.#draw();
    };
    this.#addVerdictFilters();
    selection.watch(() => {
      this.#rows = PAGE_ROWS;
      this.#draw();
    });
  }

  /** Open a site and scroll to it, giving up the choices that hide it. */
  reveal(site) {
    this.#open.add(site);
    this.#sortedBy = null;
    this.selection.change({ range: null, search: "", verdict: null, zoom: [] });
    const position = this.sorted.indexOf(site);
    if (position >= this.#rows) this.sorted.unshift(...this.sorted.splice(position, 1));
    this.#drawRows();
    byId("sites-body").querySelectorAll("tr.site")[this.sorted.indexOf(site)].scrollIntoView();
  }

  #addVerdictFilters() {
    const { selection } = this;
    for (const verdict of VERDICTS) {
      const count = selection.data.sites.filter((site) => site.verdict === verdict).length;
      if (!count) continue;
      const click = () =>
        selection.change({ verdict: selection.verdict === verdict ? null : verdict });
      const button = html("button", { class: verdict, click }, `${formatCount(count)} ${verdict}`);
      byId("verdicts").append(button);
      selection.watch(() => button.setAttribute("aria-pressed", selection.verdict === verdict));
    }
  }

  #draw() {
    const { listed, data, range } = this.selection;
    this.columns = siteColumns(this.selection);
    const titled = (title) => this.columns.find((column) => column.title === title);
    const chosen = titled(this.#sortedBy);
    const column = chosen ?? titled(range ? "In range" : data.order);
    const ascending = !!chosen && this.#ascending;
    this.sorted = chosen || range ? sortedBy(listed, column.key, ascending) : [...listed];

    const headings = this.columns.map((one) => this.#heading(one, one === column, ascending));
    byId("sites-head").replaceChildren(html("tr", {}, headings));
    const [shown, all] = [listed, data.sites].map((sites) =>
      sum(sites.map((site) => site.standsFor)),
    );
    const some = shown < all ? `${formatCount(shown)} of ` : "";
    byId("sites-status").textContent =
      `${some}${plural(all, "site")}, ${formatSize(chosenTotal(listed))}`;
    this.#drawRows();
  }

  #heading({ title, hint = null, ascending: startsAscending = false }, isSorted, ascending) {
    const click = () => {
      [this.#sortedBy, this.#ascending] = [title, isSorted ? !ascending : startsAscending];
      this.#draw();
      byId("sites-head").querySelector("[aria-sort] button").focus();
    };
    const order = ascending ? "ascending" : "descending";
    const button = html("button", { class: "plain", title: hint, click }, title);
    return html("th", { scope: "col", "aria-sort": isSorted ? order : null }, button);
  }

  #drawRows() {
    byId("sites-body").replaceChildren();
    for (const site of this.sorted.slice(0, this.#rows)) {
      const cells = this.columns.map((column) => html("td", {}, column.cell(site)));
      const click = () => this.#setOpen(site, row, !this.#open.has(site));
      const row = byId("sites-body").appendChild(html("tr", { class: "site", click }, cells));
      this.#setOpen(site, row, this.#open.has(site));
    }
    byId("sites-more").hidden = this.sorted.length <= this.#rows;
  }

  #setOpen(site, row, isOpen) {
    this.#open[isOpen ? "add" : "delete"](site);
    row.classList.toggle("open", isOpen);
    row.querySelector("button").setAttribute("aria-expanded", isOpen);
    if (row.nextElementSibling?.matches(".detail")) row.nextElementSibling.remove();
    if (!isOpen) return;
    const detail = html(
      "td",
      { colspan: this.columns.length },
      siteDetail(site, this.selection.data),
    );
    row.after(html("tr", { class: "detail" }, detail));
  }
}

function sortedBy(sites, key, ascending) {
  const sign = ascending ? 1 : -1;
  return sites
    .map((site) => [key(site), site])
    .sort(([a], [b]) => sign * ((a > b) - (a < b)))
    .map(([, site]) => site);
}
