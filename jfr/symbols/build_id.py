"""Tells a build id from other text, since both come from recordings."""

import re

_BUILD_ID = re.compile(r"(?:[0-9a-f]{2}){2,64}")


def is_build_id(text: str | None) -> bool:
    """Whether the text is a build id in hex, and so is also safe in a file name."""
    return text is not None and _BUILD_ID.fullmatch(text) is not None
