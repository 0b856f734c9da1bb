// The sortable table of sites. It holds a page of rows at a time, however many sites there are.

const PAGE_ROWS = 25;

class SiteTable {
  #rows = PAGE_ROWS;
  #drawn = {};

  constructor(selection) {
    this.selection = selection;
    byId("sites-more").onclick = () => {
      this.#rows += 4 * PAGE_ROWS;
      this.#drawRows();
    };
    this.#addVerdictFilters();
    selection.watch(() => this.#update());
  }

  /** Open the site of this index and go to it, giving up the choices that hide it. */
  reveal(index) {
    this.selection.change({ range: null, search: "", verdict: null, zoom: [], open: [index] });
    this.showFirstOpen()?.querySelector("button").focus({ preventScroll: true });
  }

  showFirstOpen() {
    const row = byId("sites-body").querySelector("tr.open");
    row?.scrollIntoView();
    return row;
  }

  #addVerdictFilters() {
    const { selection } = this;
    const present = VERDICTS.filter((each) => selection.data.sites.some((site) => site.verdict === each));
    for (const verdict of present) {
      const click = () =>
        selection.change({ verdict: selection.verdict === verdict ? null : verdict });
      const title = `Only what ${VERDICT_WORDS[verdict]}`;
      const button = html("button", { class: verdict, title, click }, verdict);
      byId("verdicts").append(button);
      byId("verdict-words").append(html("b", { class: verdict }, verdict), ` ${VERDICT_WORDS[verdict]}. `);
      selection.watch(() => button.setAttribute("aria-pressed", selection.verdict === verdict));
    }
  }

  #update() {
    const { listed, sort } = this.selection;
    if (this.#drawn.listed !== listed || this.#drawn.sort !== sort) {
      [this.#drawn, this.#rows] = [{ listed, sort }, PAGE_ROWS];
      this.#draw();
    } else {
      this.#showOpen();
    }
  }

  #draw() {
    const { listed, data, range, sort } = this.selection;
    this.columns = siteColumns(this.selection);
    const titled = (title) => this.columns.find((column) => column.title === title);
    const chosen = sort && titled(sort.title);
    const column =
      chosen || titled("In range") || this.columns.find(({ order }) => order === data.order);
    const ascending = !!chosen && sort.ascending;
    this.sorted = column ? sortedBy(listed, column.key, ascending) : listed;

    const headings = this.columns.map((one) => this.#heading(one, one === column, ascending));
    byId("sites-head").replaceChildren(html("tr", {}, headings));
    const shown = sum(listed.map((site) => site.chosenStacks ?? site.standsFor));
    const all = sum(data.sites.map((site) => site.standsFor));
    const some = shown < all ? `${formatCount(shown)} of ` : "";
    byId("sites-status").textContent =
      `${some}${plural(all, "stack")}, ${formatAmount(chosenTotal(listed))}${range ? " in range" : ""}`;
    this.#drawRows();
  }

  #heading({ title, hint = null, isMinor, ascending: startsAscending = false }, isSorted, ascending) {
    const click = () => {
      this.selection.change({ sort: { title, ascending: isSorted ? !ascending : startsAscending } });
      byId("sites-head").querySelector("[aria-sort] button").focus();
    };
    const order = ascending ? "ascending" : "descending";
    const button = html("button", { class: "plain", title: hint, click }, title);
    const style = isMinor ? "minor" : null;
    return html("th", { scope: "col", class: style, "aria-sort": isSorted ? order : null }, button);
  }

  #drawRows() {
    const { selection } = this;
    const isShown = (site, position) => position < this.#rows || selection.open.includes(site.index);
    this.rowOf = new Map(this.sorted.filter(isShown).map((site) => [site, this.#row(site)]));
    byId("sites-body").replaceChildren(...this.rowOf.values());
    byId("sites-more").hidden = this.sorted.length <= this.#rows;
    this.#showOpen();
  }

  #row(site) {
    const { selection } = this;
    const cells = this.columns.map(({ isMinor, cell }) =>
      html("td", { class: isMinor ? "minor" : null }, cell(site)),
    );
    const click = () => {
      const others = selection.open.filter((index) => index !== site.index);
      selection.change({ open: others.length < selection.open.length ? others : [...others, site.index] });
    };
    return html("tr", { class: "site", click }, cells);
  }

  #showOpen() {
    const { open, data, needle } = this.selection;
    for (const [site, row] of this.rowOf) {
      const isOpen = open.includes(site.index);
      row.querySelector("button").setAttribute("aria-expanded", isOpen);
      if (row.matches(".open") === isOpen) continue;
      if (!row.classList.toggle("open")) {
        row.nextElementSibling.remove();
        continue;
      }
      const detail = html("td", { colspan: this.columns.length }, siteDetail(site, data));
      row.after(html("tr", { class: "detail" }, detail));
      markMatches(detail, needle);
    }
  }
}

function sortedBy(sites, key, ascending) {
  const sign = ascending ? 1 : -1;
  return sites
    .map((site) => [key(site), site])
    .sort(([a], [b]) => sign * ((a > b) - (a < b)))
    .map(([, site]) => site);
}
