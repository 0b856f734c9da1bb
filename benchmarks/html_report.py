"""How fast the HTML report answers in headless Chromium, with 50,000 distinct stacks."""

import statistics
import tempfile
import time
from pathlib import Path

import click

from jfr.export.html import render
from tests.support.browser import chromium, opened
from tests.support.reports import wide_report

# Each is JavaScript that does what a reader would, differently for odd and even `turn`.
ACTIONS = {
    "Search": "set('search', turn % 2 ? '' : 'method300', 'input')",
    "Invert": "byId('invert').click()",
    "Time range": "set('range-from', 1 - turn % 2, 'change')",
    "Sort": "document.querySelector('#sites-head button').click()",
}
UNTIL_PAINTED = """async (turn) => {
  const set = (id, value, event) => {
    byId(id).value = value;
    byId(id).dispatchEvent(new Event(event));
  };
  const start = performance.now();
  ACTION;
  await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
  return performance.now() - start;
}"""
TURNS = 6


@click.command(help=__doc__)
@click.option("--stacks", default=50_000, show_default=True)
def main(stacks: int) -> None:
    report = wide_report(stacks)
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        path = Path(folder, "report.html")
        start = time.perf_counter()
        size = path.write_bytes(render(report))
        took = time.perf_counter() - start
        print(f"{stacks:,} stacks: {size / 1e6:.1f} MB, written in {took:.1f} s")
        with opened(browser, path) as page:
            print(f"Ready {page.evaluate('performance.now()'):.0f} ms after opening\n")
            print("| Action | Median until painted | Slowest |\n|---|---|---|")
            for name, action in ACTIONS.items():
                script = UNTIL_PAINTED.replace("ACTION", action)
                times = [page.evaluate(script, turn) for turn in range(TURNS)]
                print(f"| {name} | {statistics.median(times):.0f} ms | {max(times):.0f} ms |")


if __name__ == "__main__":
    main()
