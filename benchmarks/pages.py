"""Puts results into the manual, between `<!-- NAME -->` and `<!-- end NAME -->`."""

from pathlib import Path

DOCS = Path(__file__).resolve().parents[1] / "docs"


def write_section(page: Path, name: str, text: str) -> None:
    opening, closing = f"<!-- {name} -->", f"<!-- end {name} -->"
    before, _, rest = page.read_text(encoding="utf-8").partition(opening)
    _, found, after = rest.partition(closing)
    if not found:
        raise SystemExit(f"{page} has no lines {opening} and {closing}.")
    page.write_text(f"{before}{opening}\n{text}\n{closing}{after}", encoding="utf-8")
