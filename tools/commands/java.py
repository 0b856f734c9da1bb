"""`./dev java`: compile the package's Java into the classes that are committed."""

import click

from tools.java_classes import JavaError, write_classes
from tools.provision import ProvisionError


@click.command()
def java() -> None:
    """Compile recorder/java with JDK 8. Commit the classes with their sources."""
    try:
        write_classes()
    except (JavaError, ProvisionError) as error:
        raise click.ClickException(str(error)) from None
