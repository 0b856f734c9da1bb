"""`./dev setup`: install what the whole test matrix needs and pip cannot bring."""

import platform

import click

from tools.jdks import SUPPORTED
from tools.provision import (
    ProvisionError,
    provide_aarch64_root,
    provide_aarch64_runtimes,
    provide_geckodriver,
    provide_jdk,
    provide_old_glibc,
)


@click.command()
def setup() -> None:
    """Install every extra, and into ~/.cache the JDKs, geckodriver and the other systems."""
    try:
        for version in SUPPORTED:
            provide_jdk(version)
        provide_geckodriver()
        if platform.machine() == "x86_64":
            provide_old_glibc()
            provide_aarch64_root()
            provide_aarch64_runtimes()
    except ProvisionError as error:
        raise click.ClickException(str(error)) from None
