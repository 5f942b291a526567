"""Text and tables as LaTeX and as Markdown."""

from __future__ import annotations

import re

Table = list[list[str]]

LATEX_SPELLINGS = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: "{" + character + "}" for character in "[*"},  # or a line break would take it as an option
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "×": r"$\times$",
    "µ": r"$\mu$",
    "–": "--",
    "…": r"\dots{}",
}


def latex(text: str) -> str:
    """Text stays text, but for powers of two and minus signs."""

    def spell(match: re.Match[str]) -> str:
        if match["power"]:
            return f"$2^{{{match['power']}}}$"
        if match["minus"]:
            return "$-$"
        if match["dash"]:
            return "-{}"
        return LATEX_SPELLINGS.get(match[0], match[0] if match[0].isprintable() else " ")

    pattern = r"\b2\^(?P<power>\d+)|(?P<minus>(?<!\S)-(?=\d))|(?P<dash>-(?=-))|."
    return re.sub(pattern, spell, text, flags=re.DOTALL)


def markdown(text: str) -> str:
    """An underscore within a word means nothing to Markdown."""
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))


def latex_table(cells: Table, names: int = 1) -> str:
    """The cells are LaTeX already. The first columns hold names, and the rest numbers."""
    header, *lines = (" & ".join(line) + r" \\" for line in cells)
    shape = "l" * names + "r" * (len(cells[0]) - names)
    opening = [rf"\begin{{tabular}}{{@{{}}{shape}@{{}}}}", r"\toprule", header, r"\midrule"]
    return "\n".join([*opening, *lines, r"\bottomrule", r"\end{tabular}"])


def markdown_table(cells: Table, names: int | None = None) -> str:
    """The cells are Markdown already. Those after the `names` are aligned to the right."""
    header, *lines = ("| " + " | ".join(line) + " |\n" for line in cells)
    left = len(cells[0]) if names is None else names
    return "".join([header, "|---" * left + "|---:" * (len(cells[0]) - left) + "|\n", *lines])
