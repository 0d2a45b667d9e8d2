import csv
import io
import json

import pytest

from support.courses import PAIR, said, student, write

LESSON = f"""{PAIR}
::: exercise
What is half the square of {{{{m}}}}?

```check
name: number
vary: {{m: 1 to 40}}
answer: m^2 / 2
within: 0.01
```
### Hint
First.
### Hint
Second.
### Solution
Square it.
:::

::: exercise
Which?

- [x] $a$
- [ ] b
- [x] c

```check
name: choice
```
:::

::: exercise
Drag.

```check
name: goal
goal: [pair.kl_ab = 2, pair.mu_b < 0]
within: 2 %
```
:::
"""


@pytest.fixture
def course(tmp_path):
    return write(tmp_path, a=LESSON)


def verdict(remote, name):
    return remote.text(f"exercise-a-{name}-verdict")


def kept(remote):
    return remote.find("progress")["text"]


def with_seed(seed):
    return json.dumps({"format": 1, "seed": seed, "student": "", "attempts": {}})


def test_a_number_is_marked_against_the_students_own_draw(course):
    drawn = [int(said(student(course, progress=with_seed(seed)))["m"]) for seed in range(8)]
    assert len(set(drawn)) > 4
    remote = student(course, progress=with_seed(3))
    right = drawn[3] ** 2 / 2
    assert "no known number" in remote.send("exercise-a-number", "enter", "many")
    remote.send("exercise-a-number", "enter", f"{right + 0.02}")
    assert verdict(remote, "number").startswith("Not yet.")
    remote.send("exercise-a-number", "enter", f"{right - 0.01:.2f}".replace(".", ","))
    assert verdict(remote, "number") == "Right."
    assert remote.find("exercise-a-number-solution")


def test_hints_come_one_by_one(course):
    remote = student(course)
    for shown in range(2):
        assert remote.text("exercise-a-number-card").count("Hint ") == shown
        remote.send("exercise-a-number-hint", "press")
    remote.send("exercise-a-number-reveal", "press")
    answer = float(remote.text("exercise-a-number-key").split()[-1].rstrip("."))
    assert answer == int(said(remote)["m"]) ** 2 / 2
    assert remote.text("score").startswith("Solved: 0 of 3")


def test_a_choice_needs_every_right_option_and_no_other(course):
    remote = student(course)
    for picked, is_right in (([0], False), ([0, 1, 2], False), ([0, 2], True)):
        remote.send("exercise-a-choice", "enter", picked)
        assert (verdict(remote, "choice") == "Right.") == is_right


def test_a_goal_is_met_where_a_drag_rests_and_stays_met(course):
    remote = student(course)

    def drag(*places):
        for place in places:
            remote.send("a-pair-B", "drag", {"place": place, "gesture": 1})
        remote.ask()

    drag([-2, 1], [2, 1])
    assert verdict(remote, "goal").startswith("kl ab: now 2; the goal is 2, within 2")
    drag([-2.01, 1])
    drag([5, 3])
    assert verdict(remote, "goal").startswith("Done.")


def test_progress_is_the_browsers_alone_and_downloads_as_one_safe_file(course):
    write(course, b="::: exercise\nOne?\n```check\nanswer: 1\n```\n:::")
    first = student(course)
    link = first.find("copy-link")["text"]
    first.send("exercise-a-choice", "enter", [0, 2])
    first.send("exercise-a-number", "enter", "-1+2")
    first.send("student", "enter", "=Zoë()")
    assert first.find("copy-link")["text"] == link
    assert not first.find("undo")["enabled"]
    write(course, a=LESSON.replace("Which?", "Which, then?"))
    later = student(course, progress=kept(first))
    assert (said(later)["m"], verdict(later, "choice")) == (said(first)["m"], "Right.")
    name, content = later.download("hand-in")
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    assert name.endswith("zoë-progress.csv")
    assert [row["solved"] for row in rows] == ["no", "yes", "no", "no"]
    assert (rows[0]["student"], rows[0]["last answer"]) == ("'=Zoë()", "'-1+2")
    assert rows[0]["numbers"] == f"m = {said(first)['m']}"


@pytest.mark.parametrize("text", ["", "[]", "{", '{"seed": -1}', '{"seed": 1, "student": 2}'])
def test_a_browser_with_nothing_usable_starts_afresh(course, text):
    assert json.loads(kept(student(course, progress=text)))["attempts"] == {}


def test_a_goal_of_several_conditions_names_each(tmp_path):
    check = "name: both\ngoal: [The mean of B: pair.mu_b > 3, 0.5 * pair.sigma_a < 0.1]"
    goal = f"::: exercise\nGo.\n```check\n{check}\n```\n:::"
    assert verdict(student(write(tmp_path, a=PAIR + goal)), "both").startswith(
        "The mean of B: now 1; the goal is at least 3.\n"
        "0.5 * sigma a: now 0.500; the goal is at most 0.1."
    )
