"""report.py DATA OUT DOCUMENT...: puts the findings of the recorded runs into LaTeX and Markdown.

OUT/findings.tex defines \\finding{name} for the paper. In a Markdown document, whatever stands
between the lines <!-- table: name --> and <!-- end --> is replaced by that table.
"""

from __future__ import annotations

import re
import sys
from pathlib import Path

from choices import choice_tables
from findings import all_findings
from markup import Table, latex, latex_table, markdown_table
from runs import RunError


def latex_with_code(text: str) -> str:
    """Findings put the names of variants between backticks."""
    parts = map(latex, text.split("`"))
    return "".join(rf"\texttt{{{part}}}" if index % 2 else part for index, part in enumerate(parts))


def as_latex(finding: str | Table) -> str:
    if isinstance(finding, str):
        return latex(finding)
    return latex_table([list(map(latex_with_code, line)) for line in finding])


def refresh(document: Path, findings: dict[str, str | Table]) -> None:
    def fill(match: re.Match[str]) -> str:
        table = findings.get(match[2])
        if not isinstance(table, list):
            raise RunError(f"'{document}' asks for the table '{match[2]}', and there is none")
        return (
            match[1]
            + markdown_table([[cell.replace("|", r"\|") for cell in line] for line in table])
            + match[3]
        )

    before = document.read_text(encoding="utf-8")
    after = re.sub(r"(<!-- table: (\S+) -->\n).*?(<!-- end -->)", fill, before, flags=re.DOTALL)
    if after != before:
        document.write_text(after, encoding="utf-8")
        print(f"updated the tables in {document}")


def main(data: str, out: str, *documents: str) -> int:
    try:
        findings = all_findings(Path(data))
        choices = choice_tables(Path(__file__).parent.parent / "algos")
        for document in documents:
            refresh(Path(document), {**findings, **choices})
    except RunError as error:
        print(f"sortlab: {error}", file=sys.stderr)
        return 2
    definitions = (rf"\definefinding{{{name}}}{{{as_latex(value)}}}" for name, value in findings.items())
    Path(out).mkdir(parents=True, exist_ok=True)
    (Path(out) / "findings.tex").write_text("\n".join(definitions) + "\n", encoding="utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
