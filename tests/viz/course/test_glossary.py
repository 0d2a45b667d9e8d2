"""A course's parts, its opening page and its glossary."""

from raolab.viz.course.folder import CourseFolder
from support.courses import mistakes, student, write

GLOSSARY = """\
    # Words

    ## Fisher–Rao distance

    The length $d$ of a [geodesic](term:geodesic), as in [one](a.md). <script>x</script>

    More, which stays in the glossary.

    ## Chentsov's theorem

    It is unique.

    ## Geodesic

    A shortest path.
    """


def html_of(folder, key):
    return b"".join(each.html for each in folder.read().lessons[key].passages).decode()


def test_a_term_holds_its_first_paragraph_with_no_link_and_no_script(tmp_path):
    lesson = "The [*distance*](term:fisher-rao-distance), by [him](<term:Chentsov’s theorem>)."
    html = html_of(CourseFolder(write(tmp_path, a=lesson, glossary=GLOSSARY)), "a")
    assert mistakes(tmp_path) == []
    assert '<em>distance</em><span class="gloss">The length' in html
    assert "of a geodesic, as in one. &lt;script&gt;" in html
    assert 'him<span class="gloss">It is unique.</span></span>.' in html
    assert "<math" in html
    assert not any(each in html for each in ("<a", "</a>", "More"))


def test_a_missing_term_or_glossary_is_named_and_a_saved_one_shows_at_once(tmp_path):
    folder = CourseFolder(write(tmp_path, a="# A\n\nA [line](term:geodesics)."))
    assert "line" in html_of(folder, "a")
    (said,) = mistakes(tmp_path)
    assert said.startswith("a.md:3: There is no file glossary.md")
    (said,) = mistakes(write(tmp_path, glossary=GLOSSARY))
    assert said.startswith("a.md:3:") and "geodesic?" in said
    write(tmp_path, glossary="## Geodesics\n\nStraight lines.")
    assert "Straight lines." in html_of(folder, "a")


def test_an_included_lesson_keeps_the_built_in_definitions(tmp_path):
    (tmp_path / "course.yaml").write_text("lessons: [raolab:metric]")
    assert mistakes(tmp_path) == []
    assert 'class="gloss"' in html_of(CourseFolder(tmp_path), "metric")


def test_the_opening_and_the_glossary_get_no_number_and_parts_head_the_list(tmp_path):
    write(tmp_path, a="# A", z="# Z", index="# Welcome", glossary=GLOSSARY)
    assert student(tmp_path).find("view")["options"] == ["Welcome", "1. A", "2. Z", "Words"]
    (tmp_path / "course.yaml").write_text("lessons: [index.md, part: One, z.md, a.md]")
    contents = student(tmp_path).find("view")
    assert contents["options"] == ["Welcome", "1. Z", "2. A"]
    assert contents["headings"] == ["", "One", ""]
