"""report.py DATA OUT DOCUMENT...: puts the findings of the recorded runs into LaTeX and Markdown.

OUT/findings.tex defines \\finding{name} for the paper. In a Markdown document, whatever stands
between the lines <!-- table: name --> and <!-- end --> is replaced by that table.
"""

from __future__ import annotations

import re
import sys
from pathlib import Path

from findings import Table, all_findings
from recorded import Recorded
from runs import RunError

LATEX_SPELLINGS = {
    **{character: "\\" + character for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "×": r"$\times$",
    "µ": r"$\mu$",
    "–": "--",
    "…": r"\dots{}",
}


def latex(text: str) -> str:
    def spell(match: re.Match[str]) -> str:
        if match[1]:
            return f"$2^{{{match[1]}}}$"
        if (
            match[0] == "-"
            and re.match(r"\d", text[match.end() :])
            and not text[: match.start()][-1:].strip()
        ):
            return "$-$"
        if match[2]:
            return rf"\texttt{{{latex(match[2])}}}"
        return LATEX_SPELLINGS.get(match[0], match[0] if " " <= match[0] <= "~" else "?")

    return re.sub(r"\b2\^(\d+)|`([^`]+)`|.", spell, text, flags=re.DOTALL)


def latex_table(table: Table) -> str:
    header, *lines = (" & ".join(map(latex, line)) + r" \\" for line in table)
    shape = "l" + "r" * (len(table[0]) - 1)
    return "\n".join(
        [
            rf"\begin{{tabular}}{{@{{}}{shape}@{{}}}}\toprule",
            header,
            r"\midrule",
            *lines,
            r"\bottomrule\end{tabular}",
        ]
    )


def markdown_table(table: Table) -> str:
    header, *lines = ("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |\n" for line in table)
    return "".join([header, "|---" * len(table[0]) + "|\n", *lines])


def refresh(document: Path, findings: dict[str, str | Table]) -> None:
    def fill(match: re.Match[str]) -> str:
        table = findings.get(match[2])
        if not isinstance(table, list):
            raise RunError(f"'{document}' asks for the table '{match[2]}', and there is none")
        return match[1] + markdown_table(table) + match[3]

    before = document.read_text(encoding="utf-8")
    after = re.sub(r"(<!-- table: (\S+) -->\n).*?(<!-- end -->)", fill, before, flags=re.DOTALL)
    if after != before:
        document.write_text(after, encoding="utf-8")
        print(f"updated the tables in {document}")


def main(data: str, out: str, *documents: str) -> int:
    try:
        findings = all_findings(lambda name: Recorded.read(Path(data) / name))
        for document in documents:
            refresh(Path(document), findings)
    except RunError as error:
        print(f"sortlab: {error}", file=sys.stderr)
        return 2
    definitions = (
        rf"\definefinding{{{name}}}{{{latex(value) if isinstance(value, str) else latex_table(value)}}}"
        for name, value in findings.items()
    )
    Path(out).mkdir(parents=True, exist_ok=True)
    (Path(out) / "findings.tex").write_text("\n".join(definitions) + "\n", encoding="utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
