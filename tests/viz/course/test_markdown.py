"""What a lesson's prose becomes, and what `raolab course check` says of its mistakes."""

import re
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from raolab.viz.cli import main
from raolab.viz.course.folder import CourseFolder
from raolab.viz.course.script import Passage
from support.courses import PAIR, mistakes, said, student, write

MANUAL = (Path(__file__).parents[3] / "docs/how-to/write-a-course.md").read_text("utf-8")


def html_of(folder):
    (script,) = CourseFolder(folder).read().lessons.values()
    passages = [part for part in script.parts if isinstance(part, Passage)]
    passages += [passage for exercise in script.exercises for passage in exercise.passages]
    return b"".join(passage.html for passage in passages).decode()


class Elements(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.found = []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, dict(attributes)))


def test_statements_formulas_and_pictures(tmp_path):
    Image.new("RGB", (4, 4)).save(tmp_path / "my line.png")
    text = r"""
        ---
        title: "Bottles: <b>"
        author: no
        ---
        :::: theorem Rao's $d$
        True.
        ::: proof
        $$
        \begin{aligned} a &= \mathcal{N} \\ &= 2 \end{aligned}
        $$
        :::
        ::::

        ::: Theorem
        It costs $5 and $10. $\newcommand{\KL}{\mathrm{KL}}\KL$, then $\KL^{{a}}$.
        :::

        ![A line](my%20line.png "Its caption")
    """
    write(tmp_path, a=text.lstrip("\n"))
    assert mistakes(tmp_path) == []
    html = html_of(tmp_path)
    assert '<h1>Bottles: &lt;b&gt;</h1><p class="byline">no</p>' in html
    assert re.search(
        "Theorem 1 · Rao’s .*<details.*Proof.*</details></div>.*Theorem 2<", html, re.S
    )
    cells = [x["columnalign"] for tag, x in Elements(html).found if tag == "mtd"]
    assert cells == ["right", "left"] * 2
    assert all(part in html for part in ("𝒩", "$5 and $10", "data:image/png", "Its caption"))
    assert html.count(">K</mi>") == 2


def test_it_reads_what_a_user_of_latex_writes(tmp_path):
    Image.new("RGB", (4, 4)).save(tmp_path / "a.png")
    text = r"""
        ---
        title: Week 1: $N(\mu, \sigma^2)$
        ---
        \newcommand{\E}{\mathbb{E}}
        \DeclareMathOperator*{\Var}{Var}
        \renewcommand{\P}{
          \mathbbm{1}}

        Let \(\E X\) be[^why] <!-- secret -->
        \[
        \Var X
        + \P
        \]
        and
        $$
        a
        - b
        $$

        <!--
        secret

        ```view secret
        ```
        -->

        [^why]: Because.

        | $P(A|B)$ | US$ | CA$ |
        |---|---|---|
        | $\|x\|$ | $5 | last |

        ![a](a.png "Of $\beta$"){width=50%}

        ```view estimate.race
        name: race
        set: {beta: 7, family: student-t}
        try: note: make $\hat\beta_1 = \frac{1}{2}$.
        ```

        ::: exercise On $\gamma$
        Is it {{race.beta}}? <!-- secret -->

        - [x] Yes

        ### Hint:
        Look.

        ### Worked solution
        It is.
        :::
    """
    assert mistakes(write(tmp_path, a=text.lstrip("\n"))) == []
    html, (script,) = html_of(tmp_path), CourseFolder(tmp_path).read().lessons.values()
    assert not re.search(r"secret|\\|<li>|\[\^|\{width", html + script.exercises[0].source)
    assert html.count('class="displayed"') == html.count("<sup>1</sup>") == 2
    assert all(x in html for x in ("𝔼", "𝟙", "‖", ">last<", ">CA$<", 'width="50%"', "Of <span"))
    assert script.title == "Week 1: N(μ, σ²)"
    *_, embed, question = script.parts
    assert embed.task == "note: make β̂₁ = 1/2."
    assert (question.title, len(question.hints), bool(question.solution)) == ("On γ", 1, True)
    assert float(said(student(tmp_path))["race.beta"]) == 7


def test_a_recipe_takes_one_column_without_brackets_and_one_named_by_a_year(tmp_path):
    (tmp_path / "t.csv").write_text("g,2024\na,1.5\na,2\nb,4\nb,7\n")
    recipe = "table: t.csv\nset:\n  file.recipe: {values: [2024], population: g}"
    assert mistakes(write(tmp_path, a=view("data.explore", recipe))) == []


def test_a_list_of_lessons_under_another_ending_is_not_passed_over(tmp_path):
    (tmp_path / "course.yml").write_text("title: Mine")
    assert "Rename it course.yaml" in mistakes(write(tmp_path, a="# A"))[0]


@pytest.mark.parametrize(
    "text",
    [
        "<script>x</script> <img src=x onerror=x>",
        "[a](javascript:x) [b](JAVASCRIPT:x) <javascript:x> [c](data:text/html,x) [d](//host/x)",
        '[a](https://example.org/"onclick="x "t\\" onclick=x")',
        r"$\href{javascript:x}{y}$ $\style{background:url(//host)}{y}$ $\class{a}{y}$",
        r"$\text{<img src=x onerror=x>}$ $\text{&lt;script&gt;}$ $\unicode{x3c}script$",
        r'$\color{red" onclick="x}{y}$ $\operatorname{<script>}$ $\tag{<script>}$',
        "::: theorem <script>x</script>\n:::\n\n::: <script>\n:::",
        '![" onerror="x](a.svg "<script>") ![a](https://example.org/a.png)',
        '```x" onclick="x\n<script>\n```\n\n{{a.b:"onclick=x}} # <script>',
        "---\ntitle: <script>\nsummary: <img src=x onerror=x>\n---",
        "::: exercise <script>\n<script>\n\n- [x] <script>\n- [ ] $\\href{javascript:x}{y}$\n:::",
    ],
)
def test_markup_holds_no_script_and_asks_no_other_host(tmp_path, text):
    (tmp_path / "a.svg").write_text("<svg><script>x</script></svg>")
    for tag, attributes in Elements(html_of(write(tmp_path, a=text))).found:
        assert tag not in ("script", "iframe", "svg", "style")
        assert not any(name.startswith("on") or name == "style" for name in attributes)
        assert attributes.get("href", "https://").startswith("https://")
        assert attributes.get("src", "data:image/").startswith("data:image/")


def exercise(check):
    return f"::: exercise\nWhy?\n\n```check\n{check}\n```\n:::\n"


def view(name, settings):
    return f"```view {name}\n{settings}\n```\n"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (view("plane.tow", ""), 1, "Did you mean plane.two?"),
        ("```view\n```", 1, "Name one view"),
        ("```view plane.two\nname: x", 1, "no closing ```"),
        (view("plane.two", "name: a\nshwo: [plane]"), 3, "Did you mean show?"),
        (view("plane.two", "show:\n  - plane\n  - bels"), 4, "Did you mean bells?"),
        (view("plane.two", "show:\n  - path: [Euclid]"), 3, "Did you mean Euclidean?"),
        (view("plane.centre", "set:\n  newton: true\n  step: 7"), 4, "from 0.05 to 2.5"),
        (view("plane.centre", "set:\n  step: true"), 3, "step cannot be true"),
        (view("plane.centre", "set:\n  stpe: 1"), 3, "Did you mean step?"),
        (view("plane.two", "set:\n  ends: [[0, 1], [1, -2]]"), 3, "2 × 2 numbers"),
        (view("plane.two", "set:\n  path: round"), 3, "one of fisher"),
        (view("estimate.race", "set:\n  truth: {center: [0, 1]}"), 3, "Did you mean centre?"),
        (view("plane.two", "size: this: that"), 2, "in quotes"),
        (view("plane.two", "name: &a b\nsize: *a"), 3, "in quotes"),
        (view("plane.two", "ends: [[0, 1], [1, 2]]"), 2, "under set:"),
        (view("plane.two", "name: a\ntry: pass {{a.distance}}"), 1, "not in a title or task"),
        (view("estimate.race", "set:\n  beta: 900"), 3, "a number from"),
        (view("data.odd", "table: t.csv\nset:\n  file.recipe: {window: 1}"), 4, "Its window takes"),
        ("```plane.two\n```", 1, "with the word view"),
        ("```{view} plane.two\n```", 1, "with the word view"),
        ("a\n\\textbf{b}", 2, "only in a formula"),
        ("\\begin{theorem}\nx\n\\end{theorem}", 1, "::: theorem"),
        ("![a](my line.png)", 1, "angle brackets"),
        ("[a](T.CSV)", 1, "Did you mean t.csv?"),
        ("#Heading", 1, "a space after"),
        ("a <!-- b\n\nc -->", 1, "Close this comment"),
        ("a <!-- b\nc --> $\\alhpa$", 2, "not known"),
        ("::: solution\nx\n:::", 1, "### Solution"),
        (exercise("answer: 0,5"), 5, "decimal point"),
        (view("plane.two", "name: my pair"), 2, "cannot be a name"),
        (view("plane.two", "zoom:\n  three: [0, 1, 0, 1]"), 3, "no plot to zoom"),
        (view("plane.two", "zoom:\n  two: [1, 0, 0, 1]"), 3, "left, right"),
        (view("plane.two", "table: t.csv"), 2, "takes no table"),
        (view("data.explore", "table: absent.csv"), 2, "no file absent.csv"),
        (view("data.explore", ""), 1, "lack its table"),
        (
            view("data.explore", "table: t.csv\nset:\n  file.recipe: {shape: long, values: [w]}"),
            1,
            "w",
        ),
        (view("colour.transfer", "set:\n  photo: ../secret.png\nshow: strength"), 3, "samples"),
        (PAIR + PAIR, 6, "is taken on line 1"),
        (PAIR + view("plane.two", "name: pair"), 6, "already"),
        (PAIR + "One\ntwo {{pair.distnace}}", 7, "Did you mean distance?"),
        (PAIR + "| a |\n|---|\n| {{piar.distance}} |", 8, "Did you mean pair?"),
        (PAIR + "{{pair.distance:5d}}", 6, "no format"),
        ("a\nb [c](gone.md)", 2, "no file gone.md"),
        ("[c](raolab:metric)", 1, "not in this course"),
        ("## Here\n\n[c](#her)", 3, "Did you mean here?"),
        ("[c](view:pair)", 1, "no view block"),
        ("[c](page:plain)", 1, "Did you mean plane?"),
        ("![c](t.csv)", 1, "must end in"),
        ("a\n$\\frac{1}{2$", 2, "do not match"),
        ("The mean $ \\mu $.", 1, "no space just inside"),
        ("$$\\alhpa$$", 1, "\\alhpa is not known"),
        ("$$\\begin{tikz}x\\end{tikz}$$", 1, "tikz is not known"),
        ("::: theorem\nx", 1, "no closing :::"),
        ("::: theorm\nx\n:::", 1, "Did you mean theorem?"),
        ("::: note\n::: proof\nx\n:::\n:::", 5, "closes nothing"),
        (f"::: note\n{PAIR}:::", 2, "inside another block"),
        ("::: exercise\nWhy?\n:::", 1, "exactly one"),
        ("::: exercise\nWhy?\n\n- [ ] a\n- [ ] b\n:::", 1, "Mark the right"),
        (exercise("answer: m + 1"), 5, "not under vary"),
        (exercise("answer: 1\nwithin: lots"), 6, "lots"),
        (exercise("vary: {m: 5 to 1}\nanswer: m"), 5, "upwards"),
        (exercise("vary: {m: 0 to 3}\nanswer: 1 / m"), 6, "With m = 0"),
        (PAIR + exercise("goal: pair.distance"), 10, "compares two things"),
        (PAIR + exercise("goal: pair.distance > 1"), 10, "met before"),
        (PAIR + exercise("goal: pair.distance = 0"), 10, "no percentage"),
        (PAIR + exercise("goal: pair.path = 1"), 10, "is a word"),
        (exercise("answer: 1") * 2, 8, "same question"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, text, line, words):
    (tmp_path / "t.csv").write_text("g,x\na,1\na,2\nb,4\nb,7\n")
    first, *_ = mistakes(write(tmp_path, a=text))
    assert first.startswith(f"a.md:{line}: ")
    assert words in first


def test_nothing_outside_the_folder_is_read(tmp_path):
    (secret := tmp_path / "secret.csv").write_text("g,x\na,1\n")
    (tmp_path / "other.md").write_text("# Secret")
    (folder := tmp_path / "course").mkdir()
    (folder / "linked.csv").symlink_to(secret)
    (folder / "up").symlink_to(tmp_path)
    paths = ["../secret.csv", str(secret), "linked.csv", "up/secret.csv", "..\\secret.csv"]
    blocks = [view("data.explore", f"table: {path}") for path in paths]
    write(folder, a="\n".join([*blocks, "[a](%2e%2e/secret.csv) ![b](linked.csv)"]))
    (folder / "course.yaml").write_text("lessons: [a.md, ../other.md]")
    found = mistakes(folder)
    assert len(found) == len(paths) + 3
    assert all("outside the course's folder" in each for each in found)


def test_lessons_are_ordered_by_the_list_or_by_their_numbers(tmp_path):
    write(tmp_path, **{"10 end": "# End", "2.start": "# Start", "README": "# Read me"})
    assert list(student(tmp_path).page.tabs()) == ["1. Start", "2. End"]
    listing = "title: Mine\nlessons:\n- raolab:lines\n- 10 end.md\n- raolab: points\n- gone.md"
    (tmp_path / "course.yaml").write_text(listing)
    assert list(student(tmp_path).page.tabs().values()) == ["lines", "10-end", "points", "gone"]
    assert mistakes(tmp_path) == ["course.yaml:6: There is no file gone.md beside course.yaml."]


def test_a_file_from_windows_reads_as_a_clean_one_or_names_its_encoding(tmp_path):
    text = f"---\ntitle: Zoë\n---\n{PAIR}\n::: note\n{{{{pair.kl_ab}}}}\n:::\n"
    (tmp_path / "a.md").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    remote = student(tmp_path)
    assert (list(remote.page.tabs()), said(remote)) == (["1. Zoë"], {"pair.kl_ab": "0.443"})
    for encoding in ("cp1252", "utf-16"):
        (tmp_path / "a.md").write_bytes(text.encode(encoding))
        assert mistakes(tmp_path) == [
            "a.md:1: a.md is not in UTF-8. Save it again with that encoding."
        ]


def test_no_damage_to_a_lesson_is_more_than_a_mistake(tmp_path):
    main(["course", "new", str(tmp_path)])
    (tmp_path / "course.yaml").write_text("lessons: [distance.md]")
    whole, generator = (tmp_path / "distance.md").read_text("utf-8"), np.random.default_rng(0)
    for _ in range(120):
        text = list(whole)
        for at in generator.integers(len(whole), size=25):
            text[at] = generator.choice(["", "\n", *"{}[]:$`#-*\\'\" ,0"])
        found = mistakes(write(tmp_path, distance="".join(text)))
        assert not any("inside raolab" in each for each in found), "".join(text)


def test_the_manuals_examples_pass_the_check(tmp_path):
    rows = (
        f"{c},{'AB'[c % 2]},{50 + c % 2 * 9 + c * n % 7}" for c in range(1, 7) for n in range(9)
    )
    (tmp_path / "bottles.csv").write_text("\n".join(["crate,factory,weight", *rows]))
    examples = re.findall(r"^(````?)markdown\n(.*?)^\1$", MANUAL, re.S | re.M)
    assert len(examples) == 4
    assert mistakes(write(tmp_path, a="\n".join(text for _, text in examples))) == []


def test_the_commands(tmp_path, capsys):
    main(["course", "new", str(folder := tmp_path / "new")])
    with pytest.raises(SystemExit, match="not empty"):
        main(["course", "new", str(folder)])
    main(["course", "check", str(folder)])
    assert "3 lessons, 7 exercises, no mistakes" in capsys.readouterr().out
    (folder / "weather.csv").unlink()
    with pytest.raises(SystemExit) as failed:
        main(["course", "check", str(folder)])
    assert failed.value.code == 1
    assert f"{folder / 'seasons.md'}:7: There is no file weather.csv" in capsys.readouterr().out
    main(["course", "views", "plane.two"])
    assert re.search(
        "figures: plane, bells.*kl_ab.*circles: true or false", capsys.readouterr().out, re.S
    )
    with pytest.raises(SystemExit, match="holds no lesson"):
        main(["--course", str(tmp_path), "--no-browser"])


def test_a_sign_stands_close_to_its_number_and_a_difference_does_not(tmp_path):
    html = html_of(write(tmp_path, a=r"$a = -1$ and $(b,\, -c)$, but $d - e$ and $f(x) - 1$."))
    assert re.findall(r"<mo( lspace[^>]*)?>−", html) == [' lspace="0" rspace="0"'] * 2 + [""] * 2


def test_functions_and_bars_are_spaced_as_tex_does(tmp_path):
    html = html_of(write(tmp_path, a=r"$\ln 3$, $2\arccos x$, $a|b|$, $(\det A)$, $(b,\ -c)$."))
    assert re.findall(r"(\w+)</m\w><mspace", html) == ["ln", "2", "arccos", "det"]
    assert re.findall(r'rspace="0">([^<]+)', html) == ["|", "|", "det", "−"]
