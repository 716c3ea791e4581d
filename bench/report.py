"""The results, as Markdown tables and as JSON."""

import json
import math
from pathlib import Path

type Row = dict[str, object]


def format_cell(value: object) -> str:
    if isinstance(value, float) and math.isfinite(value):
        digits = math.floor(math.log10(abs(value))) + 1 if value else 1
        return f"{value:,.{max(0, 3 - max(digits, 0))}f}"
    if isinstance(value, list):
        value = "; ".join(map(str, value))
    return " ".join(str(value).replace("|", r"\|").split())


def format_table(rows: list[Row]) -> str:
    """A table with a column for each key that any row has."""
    keys = list(dict.fromkeys(key for row in rows for key in row))
    header = [format_cell(key) for key in keys]
    body = [[format_cell(row.get(key, "")) for key in keys] for row in rows]
    widths = [max(map(len, column)) for column in zip(header, *body, strict=True)]
    lines = [header, ["-" * width for width in widths], *body]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


class Report:
    """Rows under headings. The JSON file is kept current, so an interrupted run loses nothing."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._sections: dict[str, list[Row]] = {}

    def add(self, heading: str, row: Row) -> None:
        self._sections.setdefault(heading, []).append(row)
        self._path.write_text(json.dumps(self._sections, indent=2) + "\n")

    def markdown(self) -> str:
        sections = self._sections.items()
        return "\n\n".join(f"## {heading}\n\n{format_table(rows)}" for heading, rows in sections)
