import pytest


def names_kept(read, names):
    table = read("name,x\n" + "".join(f"{name},{at}.5\n" for at, name in enumerate(names)))
    assert len(table) + sum(each.count for each in table.left_out) == len(names)
    return [row[0] for row in table.preview(99)]


@pytest.mark.parametrize("form", ["{} Total", "{} Ergebnis", "Total {}", "{} Average", "Subtotal"])
@pytest.mark.parametrize("below", [True, False])
def test_subtotals_are_left_out(read, form, below):
    groups = [["Köln"] * 3, ["7"], ["New York"] * 4]
    names = []
    for group in groups:
        total = [form.format(group[0])]
        names += group + total if below else total + group
    assert names_kept(read, [*names, "Grand Total"]) == [name for g in groups for name in g]


@pytest.mark.parametrize(
    "footer",
    [["Mean", "Std"], ["Mean", "SD", "N"], ["Min", "Max", "Median"], ["Average:", "St. dev."]],
)
def test_statistics_below_the_table_are_left_out(read, footer):
    assert names_kept(read, [*"aabb", *footer]) == [*"aabb"]


@pytest.mark.parametrize(
    "names",
    [
        ["Bilirubin"] * 3 + ["Bilirubin Total"] * 3,
        ["Bilirubin", "Bilirubin Total"] * 3,
        ["Total Protein", "Albumin", "Cell Count", "Iron"],
        ["Ada", "Eva", "Jon", "Max"],
        ["ND", "OH", "PA", "SD"],
        ["C", "O", "P", "N"],
    ],
)
def test_true_names_that_look_like_those_stay(read, names):
    assert names_kept(read, names) == names
