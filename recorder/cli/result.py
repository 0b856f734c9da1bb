"""Prints the result of `heap`, `leak` or `cache`, after the program's own output."""

import json
from collections.abc import Mapping

from recorder.cli.messages import show


def print_json(result: Mapping[str, object]) -> None:
    # The program may have left a line open, and the result must be the last line.
    show(f"\n{json.dumps(result)}")


def print_yaml(result: Mapping[str, object]) -> None:
    import yaml

    document = yaml.safe_dump(dict(result), sort_keys=False, explicit_start=True, width=1 << 16)
    show(f"\n{document}", end="")
