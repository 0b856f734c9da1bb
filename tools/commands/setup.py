"""`./dev setup`: install what the whole test matrix needs and pip cannot bring."""

import platform

import click

from tools.jdks import SUPPORTED
from tools.provision import ProvisionError, provide_aarch64_root, provide_jdk


@click.command()
def setup() -> None:
    """Install the missing JDKs from conda-forge, and Debian's aarch64 JDK, into ~/.cache."""
    try:
        for version in SUPPORTED:
            provide_jdk(version)
        if platform.machine() != "aarch64":
            provide_aarch64_root()
    except ProvisionError as error:
        raise click.ClickException(str(error)) from None
