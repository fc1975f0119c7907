"""Escaping that keeps a user's text as text in a terminal, in Markdown and in LaTeX."""

import re
from collections.abc import Iterable
from functools import lru_cache

# Control characters, line separators, marks that reorder text, and undecodable bytes.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
# An underscore between letters or digits starts no emphasis, so `naive_bayes` stays as it is.
_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])")
_LIST_MARKER = re.compile(r"^(\d+(?=[.)] )|(?=[-+] ))")
_HTML_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_LATEX_COMMANDS = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    # Braced, these join no ligature and are no argument of the `\\` that ended the last row.
    **{character: f"{{{character}}}" for character in "[]*`"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "±": r"$\pm$",
    "×": r"$\times$",
    "−": "$-$",
    "–": "--",
    "—": "---",
    "…": r"\dots{}",
    "≥": r"$\geq$",
    "≤": r"$\leq$",
    "²": "$^2$",
    "•": r"$\bullet$",
    "◦": r"$\circ$",
    **{
        letter: f"$\\{name}$"
        for letter, name in zip(
            "αβγδεζηθικλμνξπρστυφχψω",
            re.findall(
                r"\w+",
                "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi "
                "rho sigma tau upsilon varphi chi psi omega",
            ),
            strict=True,
        )
    },
}
_LATEX_TABLE = str.maketrans(_LATEX_COMMANDS)
# All but these commands and the letters that pdflatex sets with T1 fonts and no further package.
_BEYOND_LATEX = re.compile(f"[^ -~À-ÖØ-öø-ĥĨ-ķĹ-ľŁ-ňŊ-ťŨ-ž{re.escape(''.join(_LATEX_COMMANDS))}]")
_LIGATURE = re.compile(r"(?<=([-,']))(?=\1)")  # two would merge into a dash or a quotation mark
_remembered = lru_cache(maxsize=4096)  # every table repeats the same names


def printable(text: str) -> str:
    """One line in which control characters show as escapes, such as `\\x1b`."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def shorten(names: Iterable[str], longest: int) -> dict[str, str]:
    """Printable names, with the middle cut out of long ones. No two come out the same."""
    short: dict[str, str] = {}
    taken = set()
    for position, name in enumerate(dict.fromkeys(names), 1):
        text = printable(name)
        if len(text) > longest:
            text = f"{text[: (longest - 1) // 2]}…{text[-(longest // 2) :]}"
        if text in taken:
            text = f"{text[: longest - 6]}… #{position}"
        short[name] = text
        taken.add(text)
    return short


@_remembered
def markdown(text: str) -> str:
    """Text for a paragraph or a table cell."""
    escaped = _MARKDOWN_SYNTAX.sub(r"\\\g<0>", printable(text)).translate(_HTML_ENTITIES)
    return _LIST_MARKER.sub(r"\1\\", escaped)


@_remembered
def spelled_for_latex(text: str) -> str:
    """Printable text in which a character that pdflatex cannot set shows as its code point."""
    return _BEYOND_LATEX.sub(lambda match: f"(U+{ord(match[0]):04X})", printable(text))


@_remembered
def latex(text: str) -> str:
    """Text for pdflatex with T1 fonts."""
    escaped = _LIGATURE.sub("\0", spelled_for_latex(text)).translate(_LATEX_TABLE)
    return escaped.replace("\0", "{}")
