"""Fuzzes the agent's ELF and .eh_frame parsers under ASan and UBSan."""

import click

from tests.support.unwinder import fuzz_parsers
from tools import BUILD


@click.command(help=__doc__)
@click.option("--seconds", default=600, show_default=True, help="How long to fuzz.")
def main(seconds: int) -> None:
    log = fuzz_parsers(BUILD / "fuzz-elf" / "corpus", f"-max_total_time={seconds}")
    click.echo("\n".join(log.splitlines()[-2:]))


if __name__ == "__main__":
    main()
