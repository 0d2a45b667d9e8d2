import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from raolab.viz.cli import main
from support.tables import AWKWARD_NAMES, batches, next_month

COLUMNS = ["--value", "weight", "noise", "--population", "batch", "--label", "class"]


@pytest.fixture
def classify(tmp_path, monkeypatch, capsys, quick_validation):
    monkeypatch.chdir(tmp_path)

    def run(table, *arguments):
        table.to_csv("table.csv", index=False)
        main(["classify", "table.csv", *arguments])
        printed = capsys.readouterr().out
        return json.loads(printed) if "--json" in arguments else printed

    return run


def test_saved_parameters_are_said_to_keep_the_papers_scale(classify):
    assert "2014 paper's scale" in classify(batches(), *COLUMNS, "--parameters", "fit.csv")


def test_json_has_the_counts_and_a_cross_validated_accuracy(classify):
    result = classify(batches(), *COLUMNS, "--json")
    assert (result["populations"], set(result["classes"]), result["accuracy"]) == (
        36,
        set(AWKWARD_NAMES),
        1,
    )


def test_it_says_what_tells_the_classes_apart(classify):
    why = classify(batches(), *COLUMNS, "--json")["why"]
    assert why["summary"] == "The classes differ in the level of weight."
    assert [(x["aspect"], x["bands"]) for x in why["findings"]] == [("level", ["weight"])]
    assert sum(why["weights"].values()) == pytest.approx(1)
    assert why["summary"] in classify(batches(), *COLUMNS, "--rule", "euclidean")


def test_the_odd_ones_are_those_of_the_page(classify):
    table = batches(("low", "high"))
    table.loc[(table["class"] == "low") & (table["batch"] == "batch 2"), "weight"] += 10
    result = classify(table, "--json")
    assert result["odd_ones"][0]["population"] == "low · batch 2"
    assert "low · batch 2" not in result["fit_no_class"]
    assert "low · batch 2" in classify(table).partition("Odd for their own class")[2]


@pytest.mark.parametrize("skewed", [False, True])
def test_one_process_is_one_cluster(skewed, classify):
    rng = np.random.default_rng(0)
    batch = np.arange(200).repeat(30 if skewed else rng.choice([10, 100], 200))
    x = rng.exponential(size=len(batch)) if skewed else rng.normal(50, 2, len(batch))
    table = pd.DataFrame({"batch": [f"b{number}" for number in batch], "x": x.round(3)})
    assert classify(table, "--json")["classes"] == ["cluster 1"]


def test_what_is_left_unsaid_is_proposed_and_printed(classify):
    printed = classify(batches(), "--compare")
    assert "population: batch" in printed
    assert all(word in printed for word in ("auto", "joint", "forest", "None of these does better"))


def test_compare_says_when_an_ordinary_classifier_wins(classify):
    table = batches(("a", "b"), each=6)
    table["weight"] = np.where(table["class"] == "a", 1, -1) * table["noise"]
    table["weight"] += np.random.default_rng(0).normal(0, 0.1, len(table))
    found = classify(table, *COLUMNS, "--compare", "--rule", "riemannian", "--json")
    assert found["rules"]["lda"]["mean"] > found["accuracy"]
    assert "ordinary classifier" in found["notes"][-1]


def test_the_default_is_auto_and_it_owns_up_to_options_that_it_lacks(classify):
    found = classify(batches(each=3), *COLUMNS, "--laplace", "--json")
    assert found["rule"] == "auto"
    assert any("--rule riemannian" in note for note in found["notes"])


@pytest.mark.parametrize("rule", ["riemannian", "auto"])
def test_a_rule_alone_does_not_load_scikit_learn(rule, tmp_path):
    batches(each=3).to_csv(table := tmp_path / "table.csv", index=False)
    code = "import sys, raolab.viz.cli as cli; cli.main(); assert 'sklearn' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, "classify", table, "--rule", rule], check=True)


def test_predictions_of_a_new_file_are_saved_with_no_formula(classify):
    next_month().to_csv("next.csv", index=False)
    classify(batches(), *COLUMNS, "--predict", "next.csv", "-o", "out.csv")
    predicted = pd.read_csv("out.csv")["predicted"]
    assert len(predicted) == 3
    assert predicted[0].endswith("=1+1")
    assert not predicted[0].startswith("=")


def test_a_database_summary_gives_the_points_of_the_raw_rows(classify):
    table = batches(("a", "b"))
    classify(table, "--value", "weight", *COLUMNS[3:], "-o", "raw.csv")
    summary = table.groupby(["class", "batch"])["weight"].agg(["mean", "std", "count"])
    flags = ["--value", "mean", "--sd", "std", "--n", "count"]
    classify(summary.reset_index(), *flags, *COLUMNS[3:], "-o", "summary.csv")
    raw, reduced = (
        pd.read_csv(name).iloc[:, -3:].to_numpy() for name in ("raw.csv", "summary.csv")
    )
    assert np.allclose(raw, reduced, rtol=1e-12)


def test_without_labels_it_finds_clusters(classify):
    result = classify(batches(), "--no-label", "--json")
    assert (result["populations"], len(result["classes"]), result["accuracy"]) == (36, 3, None)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["-o", "table.csv"], "will not be overwritten"), (["--value", "height"], "height")],
)
def test_refusals_name_their_cause(classify, arguments, cause):
    with pytest.raises(SystemExit, match=cause):
        classify(batches(), *arguments)
    assert len(pd.read_csv("table.csv")) == len(batches())


def test_classes_whose_names_differ_only_in_case_are_pointed_out(classify):
    found = classify(batches(("mM", "MM", "other")), *COLUMNS, "--json")
    assert len(found["classes"]) == 3
    (note,) = [note for note in found["notes"] if "look alike" in note]
    assert ("'mM'" in note, "'MM'" in note, "other" in note) == (True, True, False)
