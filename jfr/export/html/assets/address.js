// Keeps the reader's choices in the address, so that a reload, Back and a link all keep the view.
/* exported followAddress */

const numbersIn = (text) => (text ? text.split(".").map(Number) : []);
const isIndex = (list) => (number) => Number.isInteger(number) && number in list;

function addressOf({ range, zoom, search, inverted, verdict, open, sort }) {
  const choices = {
    range: range?.join("."),
    zoom: zoom.join("."),
    search,
    inverted: inverted && "1",
    verdict,
    open: open.join("."),
    sort: sort && `${sort.ascending ? "" : "-"}${sort.title}`,
  };
  return String(new URLSearchParams(Object.entries(choices).filter(([, value]) => value)));
}

/** What does not fit this report is left out: the link may be of another, or cut short. */
function choicesIn(address, data) {
  const given = new URLSearchParams(address);
  const [range, zoom, open] = ["range", "zoom", "open"].map((name) => numbersIn(given.get(name)));
  const [verdict, sort] = [given.get("verdict"), given.get("sort")];
  const isRange = range.length === 2 && range.every(isIndex(data.edges)) && range[0] < range[1];
  return {
    range: isRange ? range : null,
    zoom: zoom.every(isIndex(data.functions)) ? zoom : [],
    search: given.get("search") ?? "",
    inverted: given.get("inverted") === "1",
    verdict: data.sites.some((site) => site.verdict === verdict) ? verdict : null,
    open: open.filter(isIndex(data.sites)),
    sort: sort && { title: sort.replace(/^-/, ""), ascending: !sort.startsWith("-") },
  };
}

function followAddress(selection) {
  let isReading = false;
  let last = null;
  const read = () => {
    isReading = true;
    selection.change(choicesIn(location.hash.slice(1), selection.data));
    isReading = false;
  };
  const write = () => {
    const now = addressOf(selection);
    // A word that is being typed is one step of the history.
    const isTyping = last?.search && addressOf({ ...selection, search: last.search }) === last.text;
    try {
      if (last && !isReading && now !== last.text) {
        history[isTyping ? "replaceState" : "pushState"](null, "", `#${now}`);
      }
    } catch {
      // A page in a sandboxed frame, as in some ticket systems, has no address of its own.
    }
    last = { text: now, search: selection.search };
  };
  selection.watch(write);
  addEventListener("hashchange", read);
  if (location.hash.length > 1) read();
}
