"""An inspection, as the page shows it."""

from __future__ import annotations

from typing import Any

from jfr.format.text import printable
from jfr.model.holders import Inspection
from jfr.report.holders import (
    amount_of,
    held_how,
    holder_details,
    holders_conclusion,
    row_name,
    tables_of,
)


def holders_card(found: Inspection, *, leads: bool) -> dict[str, Any]:
    return {
        "conclusion": "" if leads else printable(" ".join(holders_conclusion(found))),
        "rows": [
            {
                "bytes": each.bytes,
                "amount": printable(amount_of(each)),
                "state": each.state,
                "how": printable(held_how(each)),
                "details": printable(" ".join(holder_details(each))),
                "path": [printable(field) for field in each.path],
            }
            for each in found.holders
        ],
        "tables": [
            {
                "title": title,
                "rows": [
                    {"name": printable(row_name(row)), "count": row.count, "bytes": row.bytes}
                    for row in rows
                ],
            }
            for title, rows in tables_of(found)
        ],
    }
