"""Views that a browser cannot run, as a site plays them back."""

import gzip
import pickle
import sys

import numpy as np
import pytest
from PIL import Image

from raolab.assets import ROOT
from raolab.core.populations import feature_baselines
from raolab.core.populations.blend import Blend
from raolab.viz.course.folder import CourseFolder
from raolab.viz.runtime.store import SessionStore
from raolab.viz.runtime.tasks import Scheduler
from raolab.viz.site.edition import EDITION_FILE, opened
from raolab.viz.site.preparation import Preparation
from support.courses import said, student, write
from support.drift import stepped
from support.shared import complaint, link, shared
from support.tables import batches

LESSON = """
```view segment.segment
name: mine
picture: mine.jpg
show: [picture, painting, {method: [CIG-DS, k-means]}]
try: paint.
```
```view mixtures.race
name: rows
table: t.csv
show: [cloud, standings]
```
{{mine.regions}} {{mine.method}} {{mine.remarks}} {{rows.log_likelihood}}

::: exercise
Make nine regions.
```check
goal: mine.regions = 9
```
:::
"""


def prepared(folder):
    files = {}

    def store(content):
        files[name := str(len(files))] = content
        return name

    preparation = Preparation(CourseFolder(folder).read(), store)
    files[EDITION_FILE] = pickle.dumps(preparation.edition)
    return preparation, files


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    (exif := Image.Exif())[0x013B] = "The photographer's address"
    with Image.open(ROOT / "photos/stream.jpg") as photo:
        photo.resize((192, 128)).save(folder / "mine.jpg", exif=exif)
    table = batches()
    table.assign(pupil=np.char.add("Secret name ", table.index.astype(str).to_numpy(str))).to_csv(
        folder / "t.csv", index=False
    )
    preparation, files = prepared(write(folder, a=LESSON))
    return folder, files, preparation.held


def visitor(files, path="learn", fragment=""):
    store = SessionStore(Scheduler(), opened(lambda name: files[name.partition("?")[0]]))
    return shared(path, fragment, store=store)


def test_a_recording_says_what_the_live_view_does_and_a_link_keeps_its_choice(built):
    folder, files, _ = built
    live, played = student(folder), visitor(files)
    assert said(played) == said(live)
    live.choose("a-mine-method", "k-means")
    played = visitor(files, fragment=link(live))
    assert (complaint(played), said(played)) == ("", said(live))
    assert said(played)["mine.method"] == "k-means"
    assert played.text("a-mine").count("Recorded when") == 1
    assert "paint." not in played.text()


def test_all_that_is_left_to_work_does(built):
    played = visitor(built[1])
    assert not (played.all("Handle") or played.all("Toggle") or played.all("Slider"))
    last = played.find("a-rows-cloud")["layers"]
    assert played.send("a-rows-replay", "seek", 0) == ""
    assert played.find("a-rows-cloud")["layers"] != last
    estimate = visitor(built[1], "estimate")
    estimate.choose("view", "Your table")
    assert "Recorded when" in estimate.text()
    assert len(estimate.all("Plot")) == 2
    assert "Penguins, or yours" not in visitor(built[1], "mixtures").find("source")["options"]


def test_a_goal_on_a_recording_says_that_it_may_need_the_app(built):
    (exercise,) = pickle.loads(built[1][EDITION_FILE]).course.lessons["a"].exercises
    assert b"installed raolab app" in exercise.question.html


def test_it_holds_no_more_than_it_says(built):
    folder, files, held = built
    assert [line.partition(",")[0] for line in held[:2]] == ["mine.jpg", "t.csv"]
    everything = b"".join(
        x if name == EDITION_FILE else gzip.decompress(x) for name, x in files.items()
    )
    for secret in ("Secret name", "photographer's address", str(folder)):
        assert secret.encode() not in everything


def test_a_reduced_table_gives_the_apps_verdicts_without_its_rows(tmp_path, quick_validation):
    rng = np.random.default_rng(0)
    values, batch = rng.standard_t(3, 1200) + np.arange(1200) // 600, np.arange(1200) // 40
    rows = [f"b{b},{'xy'[b // 15]},{x:.9f},Pupil {b}" for b, x in zip(batch, values, strict=True)]
    (tmp_path / "t.csv").write_text("\n".join(["batch,kind,value,secret", *rows]))
    recipe = "set:\n  file.recipe: {values: [value], population: [batch], label: kind}"
    lesson = "".join(
        f"```view data.{name}\nname: {name}\ntable: t.csv\nshow: [plane]\n{recipe}\n```\n"
        for name in ("validate", "odd")
    )
    write(tmp_path, a=lesson + "{{validate.accuracies}} {{odd.summary}}")
    preparation, files = prepared(tmp_path)
    assert said(visitor(files)) == said(student(tmp_path))
    assert "copy-markdown" not in [each["id"] for each in visitor(files).all("Copy")]
    (held,) = preparation.held
    assert "30 populations" in held
    everything = b"".join(
        x if at == EDITION_FILE else gzip.decompress(x) for at, x in files.items()
    )
    assert b"Pupil" not in everything
    assert b"populations.blend" not in everything
    assert not any(np.float64(f"{x:.9f}").tobytes() in everything for x in values)


COMPARISONS = """
```view plane.classify
name: set
show: [plane, accuracy]
set: {preset_name: An island, rival: qda}
```
```view plane.classify
name: listed
show: [plane]
set: {preset_name: An island}
```
```view plane.classify
name: listed
show: [accuracy, {rival: [Nothing, SVM]}]
```
```view plane.classify
name: live
show: [plane, rival]
```
```view learn.baselines
name: contest
show: [rival_map, {data: [Photographs]}, {size: [192]}, {rival: [Random forest]}]
set: {data: textures}
try: choose the forest.
```
{{set.accuracy}} {{listed.accuracy}} {{contest.forest}}
"""


def test_what_needs_scikit_learn_is_recorded_or_not_offered(tmp_path, monkeypatch):
    files = prepared(write(tmp_path, a=COMPARISONS))[1]
    live = student(tmp_path)
    live.choose(next(x["id"] for x in live.all("Choice") if "SVM" in x["options"]), "SVM")
    in_app = shared("plane")
    in_app.choose("rival", "k-NN")
    fragment = link(in_app)
    monkeypatch.setitem(sys.modules, "sklearn.svm", None)
    played = visitor(files)
    played.choose(next(x["id"] for x in played.all("Choice") if "SVM" in x["options"]), "SVM")
    assert said(played) == said(live)
    assert "QDA" in said(played)["set.accuracy"] and "SVM" in said(played)["listed.accuracy"]
    assert "choose the forest." in played.text("a-contest")
    assert "QDA" not in played.find("a-live-rival")["options"]
    assert any(x["id"].startswith("a-live") for x in played.all("Handle"))
    plane = visitor(files, "plane", fragment)
    assert complaint(plane) == "" and "k-NN" not in plane.find("rival")["options"]
    assert "k-NN needs scikit-learn, and so the installed app" in plane.text()


def test_a_reduced_table_changes_its_rule_as_the_app_does(tmp_path, monkeypatch, quick_validation):
    batches(("a", "b"), each=3, rows=10)[:-10].to_csv(tmp_path / "t.csv", index=False)
    block = "name: v\ntable: t.csv\nshow: [accuracies, rule, priors]\nset: {rule: joint}"
    write(tmp_path, a=f"```view data.validate\n{block}\n```\n{{{{v.accuracies}}}}")
    app, files = student(tmp_path), prepared(tmp_path)[1]
    moves = [
        ("rule", "Automatic blend"),
        ("priors", "As frequent as here"),
        ("rule", "Mixture prior"),
    ]

    def seen_by(remote):
        return [remote.choose(f"a-v-{name}", option) or said(remote) for name, option in moves]

    expected = seen_by(app)
    assert "Mixture prior" in str(expected[2])
    monkeypatch.setattr(Blend, "fit", None)
    monkeypatch.setattr(feature_baselines, "_standardised", None)
    assert seen_by(visitor(files)) == expected


def test_a_site_explains_and_maps_without_the_rows(tmp_path):
    batches(each=8, rows=10).to_csv(tmp_path / "t.csv", index=False)
    why = (
        "```view data.why\nname: v\ntable: t.csv\nshow: [verdict, evidence, ranking, weights]\n```"
    )
    write(tmp_path, a=f"{why}\n```view data.map\nname: w\ntable: t.csv\n```")
    site = visitor(prepared(tmp_path)[1])
    for words in ("level of weight", "correlation were not tried", "Automatic blend", "map keeps"):
        assert words in site.text()


def test_a_site_shows_a_recording_of_the_time_tab(tmp_path):
    stepped().to_csv(tmp_path / "t.csv", index=False)
    write(tmp_path, a="```view data.time\nname: v\ntable: t.csv\n```")
    site = visitor(prepared(tmp_path)[1])
    assert "Change at 2022-07" in site.text()
    assert len(site.all("Plot")) == 3


def test_a_site_says_why_it_cannot_fit_the_blend_anew(tmp_path):
    batches(each=3, rows=10).to_csv(tmp_path / "t.csv", index=False)
    write(tmp_path, a="```view data.explore\nname: v\ntable: t.csv\nshow: [plane, rule]\n```")
    site = visitor(prepared(tmp_path)[1])
    site.view.exhibits["v"].view.analysis.priors = "frequency"  # as a link could
    site.ask()
    site.wait()
    assert "need the table's rows" in site.text()
    site.choose("a-v-rule", "Joint prior")
    assert site.all("Plot")
