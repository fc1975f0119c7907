"""Escaping that keeps a user's text as text in a terminal, in Markdown and in LaTeX."""

import re

# Control characters, line separators, marks that reorder text, and undecodable bytes.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
# An underscore between letters or digits starts no emphasis, so `naive_bayes` stays as it is.
_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])")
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
# The letters that pdflatex sets with the T1 font encoding and no further package.
_LATEX_LETTERS = re.compile(r"[ -~À-ÖØ-öø-ĥĨ-ķĹ-ľŁ-ňŊ-ťŨ-ž]")


def printable(text: str) -> str:
    """One line in which control characters show as escapes, such as `\\x1b`."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def markdown(text: str) -> str:
    """Text for a paragraph or a table cell."""
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", printable(text)).translate(_HTML_ENTITIES)


def latex(text: str) -> str:
    """Text for pdflatex with T1 fonts. A character that it cannot set shows as its code point."""
    return re.sub(".", _latex_character, printable(text))


def _latex_character(match: re.Match[str]) -> str:
    character = match[0]
    if match.string.startswith(("--", ",,", "''"), match.start()):
        return character + "{}"  # two would merge into a dash or a quotation mark
    if character in _LATEX_COMMANDS:
        return _LATEX_COMMANDS[character]
    return character if _LATEX_LETTERS.match(character) else f"(U+{ord(character):04X})"
