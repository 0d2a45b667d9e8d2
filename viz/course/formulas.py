"""LaTeX as MathML that holds nothing but mathematics."""

import html
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from xml.etree.ElementTree import Element, tostring

from latex2mathml.commands import MATRICES
from latex2mathml.converter import Converter

from raolab.core.errors import InputError

#: The typesetter also passes on what `\href`, `\style` and `\class` are given. That is dropped.
_ATTRIBUTES = frozenset(
    "accent accentunder columnalign columnspacing depth display displaystyle fence form height "  # noqa: SIM905
    "largeop linethickness lspace mathbackground mathcolor mathsize mathvariant maxsize minsize "
    "movablelimits notation rspace scriptlevel separator stretchy symmetric voffset width".split()
)
#: Environments that the typesetter lacks, with the opening and closing of one that it has.
_ENVIRONMENTS = {
    "aligned": (r"\begin{align*}", r"\end{align*}"),
    **dict.fromkeys(("gather", "gather*", "gathered"), (r"\begin{array}{c}", r"\end{array}")),
    **dict.fromkeys(("equation", "equation*"), ("", "")),
}
# The typesetter leaves out the thin space that TeX puts round a function's name.
_FUNCTION = r"\\(?:ln|log|exp|(?:arc)?(?:sin|cos|tan)h?|coth|det)(?![a-z])"
_GAPS = re.compile(
    rf"{_FUNCTION}(?= [A-Za-z]| ?\d| ?\\(?!left|big)[a-z])|[A-Za-z\d)](?= *{_FUNCTION})"
)
#: Commands that it lacks or sets badly, with what it takes in their place.
_REWRITTEN = {
    r"\\(?:renew|provide)command\b\*?|\\newcommand\*": r"\\newcommand",
    r"\\DeclareMathOperator\*": r"\\DeclareMathOperator",
    r"\\(?:mathbbm|mathds|mathbb) *(?:\{1\}|1)": r"\\text{𝟙}",
    r"\\(?:mathbbm|mathds)\b": r"\\mathbb",
    r"\\tag\b": r"\\qquad\\tag",
    r"\\label\{[^}]*\}": "",
    r"\\mathrm\{([A-Za-z])\}": r"\\text{\1}",
}
_RAISED = dict(zip("0123456789+−niT⊤′*", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿⁱᵀᵀ′*", strict=True))
_LOWERED = dict(zip("0123456789+−nijkt", "₀₁₂₃₄₅₆₇₈₉₊₋ₙᵢⱼₖₜ", strict=True))
_ACCENTS = {"^": "\u0302", "~": "\u0303", "¯": "\u0304", "―": "\u0304", "˙": "\u0307"}
_BEFORE_A_SIGN = frozenset("=<>≤≥≈→([{,;/·⋅×")
#: Stands in a formula, with a number after it, for a live value.
SLOT = "\ue000"


class Typesetter:
    """One lesson's formulas, which share their `\\newcommand`s and their equations' numbers."""

    def __init__(self) -> None:
        self._converter = Converter()

    def mathml(self, latex: str, display: bool, slots: Sequence[str] = ()) -> str:
        """`slots` are the keys of the live values that the formula refers to by number.

        A formula that only defines macros gives nothing.
        """
        tree = self._tree(latex, display, slots)
        is_empty = all(each.tag in ("math", "mrow") for each in tree.iter())
        return "" if is_empty else tostring(tree, encoding="unicode", method="html")

    def text(self, latex: str) -> str:
        """The formula as one line of characters, such as N(μ, σ²)."""
        return " ".join(_as_text(self._tree(latex, False, ())).split())

    def _tree(self, latex: str, display: bool, slots: Sequence[str]) -> Element:
        latex = re.sub(r"\\(begin|end)\{([^}]*)\}", self._environment, latex)
        for written, taken in _REWRITTEN.items():
            latex = re.sub(written, taken, latex)
        latex = _GAPS.sub(r"\g<0>\\,", latex)
        self._converter.display = "block" if display else "inline"
        if (bare := re.sub(r"\\.", "", latex)).count("{") != bare.count("}"):
            raise InputError("This formula's curly brackets do not match.")
        try:
            tree = self._converter.convert_to_element(latex)
        except Exception:  # Its errors share no base class, and carry no message.
            raise InputError("This formula is unfinished, or is not LaTeX.") from None
        for element in tree.iter():
            _clean(element, slots)
        for element in tree.iter():
            _space_as_tex_does(element)
        return tree

    def _environment(self, found: re.Match[str]) -> str:
        if found[2] in _ENVIRONMENTS:
            return _ENVIRONMENTS[found[2]][found[1] == "end"]
        if f"\\{found[2]}" not in MATRICES and found[0] not in self._converter.macros:
            raise InputError(f"The environment {found[2]} is not known. Try aligned or cases.")
        return found[0]


def _clean(element: Element, slots: Sequence[str]) -> None:
    element.attrib = {name: x for name, x in element.attrib.items() if name in _ATTRIBUTES}
    text = html.unescape(element.text or "")
    if re.fullmatch(r"\\[A-Za-z]+", text) and element.tag != "mtext":
        raise InputError(f"The command {text} is not known.")
    if text in (numbered := {f"{SLOT}{at}": key for at, key in enumerate(slots)}):
        element.set("data-value", numbered[text])
        text = "…"
    if element.tag == "mi" and text in ("∼", ";"):  # which need the space of an operator
        element.tag = "mo"
    if variant := element.get("mathvariant"):
        text = "".join(_styled(letter, variant) for letter in text)
    element.text = text


def _space_as_tex_does(row: Element) -> None:
    """A browser would space a sign, a slash, a bar, det and a full stop like the + of a sum."""
    before = None
    for each in (child for child in row if child.tag != "mspace"):
        text = each.text if each.tag == "mo" else None
        if text in ("/", ".", "|", "det") or (text in ("−", "+", "±") and before in _BEFORE_A_SIGN):
            each.attrib |= {"lspace": "0", "rspace": "0"}
        before = before if each.tag == "mtext" and not (each.text or "").strip() else each.text


def _as_text(element: Element) -> str:
    def whole(text: str) -> str:
        return text if re.fullmatch(r"\w+", text) else f"({text})"

    def script(text: str, small: dict[str, str], sign: str) -> str:
        return "".join(small[x] for x in text) if set(text) <= small.keys() else sign + whole(text)

    text = element.text or ""
    match element.tag, [_as_text(each) for each in element]:
        case "mfrac", [above, below]:
            return f"{whole(above)}/{whole(below)}"
        case "msqrt", parts:
            return f"√{whole(''.join(parts))}"
        case "mover", [base, accent] if accent in _ACCENTS:
            return base + _ACCENTS[accent]
        case "msup" | "mover", [base, above]:
            return base + script(above, _RAISED, "^")
        case "msub" | "munder", [base, below]:
            return base + script(below, _LOWERED, "_")
        case "msubsup" | "munderover", [base, below, above]:
            return base + script(below, _LOWERED, "_") + script(above, _RAISED, "^")
        case "mspace", _:
            return " "
        case _, [] if element.tag != "mtext" and text in set("=<>≤≥≠≈∼→+∈∥"):
            return f" {text} "
        case _, parts:
            return (", " if text == "," else text) + "".join(parts)
    return text


def _styled(letter: str, variant: str) -> str:
    """Chromium ignores `mathvariant`, so a script or bold letter needs a character of its own."""
    name = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(letter, ""))
    style = variant.upper().replace("BOLD-", "BOLD ")
    for candidate in (f"MATHEMATICAL {style} {name}", f"{style} {name}"):
        with suppress(KeyError):
            return unicodedata.lookup(candidate)
    return letter
