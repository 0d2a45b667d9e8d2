import re

import pytest


def figure(text):
    return float(re.sub(r"[^\d.−]", "", text).replace("−", "-"))


def probe_point(visitor):
    return [figure(part) for part in visitor.block("test-point").inner_text().split("=")[1:]]


def test_opens_on_texture_patches_and_fills_the_window(visit):
    visitor = visit()
    assert set(visitor.table("classes")) == {
        "planks",
        "sand",
        "lawn",
        "parquet",
        "sandstone",
        "ballast",
    }
    box = visitor.block("plane").bounding_box()
    assert box["width"] > 900
    assert box["height"] > 520
    assert visitor.page.evaluate("document.querySelector('main').scrollHeight") <= 768 - 42


def test_everything_follows_a_centre_before_release_and_undo_restores_it(visit):
    visitor = visit("plane")
    before = visitor.picture("plane"), visitor.table("classes"), visitor.table("accuracy")
    (x, y), (to_x, to_y) = visitor.where("centre-2"), visitor.where("test")
    visitor.drag("centre-2", to_x - x, to_y - y, release=False)
    assert visitor.picture("plane") != before[0]
    _, away, posterior = map(figure, visitor.table("classes")["lawn"])
    assert away < 0.02
    assert posterior > 95
    assert (
        figure(visitor.table("accuracy")["Riemannian"][1]) < figure(before[2]["Riemannian"][1]) - 10
    )
    visitor.page.mouse.up()
    visitor.page.keyboard.press("Control+z")
    visitor.settle()
    assert (visitor.table("classes"), visitor.table("accuracy")) == before[1:]
    assert visitor.where("centre-2") == pytest.approx((x, y), abs=0.1)


def test_the_rim_changes_gamma_and_stays_under_the_pointer(visit):
    visitor = visit()
    gamma, (x, y) = figure(visitor.table("classes")["sand"][0]), visitor.where("rim-1")
    visitor.drag("rim-1", 10, -60)
    assert figure(visitor.table("classes")["sand"][0]) > 2 * gamma
    assert visitor.where("rim-1") == pytest.approx((x + 10, y - 60), abs=1)


def test_axes_keep_circles_round_and_arrow_keys_move_a_handle(visit):
    visitor = visit()
    mu, sigma = probe_point(visitor)
    visitor.handle("test").focus()
    for key in ["Shift+ArrowLeft"] * 5 + ["Shift+ArrowUp"] * 5:
        visitor.page.keyboard.press(key)
    visitor.settle()
    new_mu, new_sigma = probe_point(visitor)
    assert (mu - new_mu) / (new_sigma - sigma) == pytest.approx(2**0.5, rel=0.02)


def test_a_finger_drags_and_two_fingers_zoom(visit):
    visitor = visit(has_touch=True)
    screen = visitor.page.context.new_cdp_session(visitor.page)

    def touch(kind, *fingers):
        points = [{"x": x, "y": y, "id": index} for index, (x, y) in enumerate(fingers)]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        visitor.settle()

    (x, y), (_, sigma) = visitor.where("test"), probe_point(visitor)
    touch("touchStart", (x, y))
    touch("touchMove", (x, y - 80))
    assert probe_point(visitor)[1] > sigma + 5
    touch("touchEnd")
    gap = visitor.where("centre-4")[0] - visitor.where("centre-2")[0]
    visitor.press("Layers")
    visitor.tick("Contours")
    visitor.page.keyboard.press("Escape")
    touch("touchStart", (400, 240), (500, 240))
    touch("touchMove", (375, 240), (525, 240))
    touch("touchEnd")
    assert visitor.where("centre-4")[0] - visitor.where("centre-2")[0] == pytest.approx(
        1.5 * gap, rel=0.02
    )


def test_the_view_and_the_handles_never_go_below_sigma_zero(visit):
    visitor = visit()
    home = visitor.where("centre-1")
    visitor.drag((150, 400), 0, -200)
    assert visitor.where("centre-1") == pytest.approx(home, abs=0.1)
    visitor.drag((150, 220), 40, 0)
    visitor.page.mouse.wheel(0, 600)
    visitor.settle()
    assert visitor.where("centre-1")[1] > home[1]
    visitor.press("Fit to data")
    assert visitor.where("centre-1") == pytest.approx(home, abs=0.1)
    visitor.drag("test", 0, 400)
    assert 0 < probe_point(visitor)[1] < 1


def test_hovering_shows_the_patch_and_its_histogram(visit):
    visitor = visit()
    x, y = visitor.where("centre-2")
    visitor.page.mouse.move(x - 20, y + 8)
    visitor.settle()
    card = visitor.page.locator(".popup:visible")
    assert re.search(r"lawn · patch \d+", card.inner_text())
    assert card.locator(".thumbnail canvas").evaluate("canvas => canvas.width") == 32
    assert visitor.block("card").is_visible()
    visitor.page.mouse.move(5, 5)
    visitor.settle()
    assert card.count() == 0


def test_the_fit_follows_added_dragged_and_deleted_populations(visit):
    visitor = visit()
    visitor.choose("Scene", "Seattle's months")
    fitted = visitor.table("classes")["winter"]
    visitor.press("Edit")
    visitor.press("Add")
    visitor.click(180, 300)
    added = visitor.table("classes")["winter"]
    assert figure(added[0]) > figure(fitted[0])
    visitor.press("Move")
    visitor.drag((180, 300), 700, 0, release=False)
    assert visitor.table("classes")["winter"] != added
    visitor.page.mouse.up()
    visitor.handle("population").press("Delete")
    visitor.settle()
    assert visitor.table("classes")["winter"] == fitted


def test_every_layer_and_map_changes_the_picture(visit):
    visitor = visit()
    seen = [visitor.picture("plane")]
    visitor.press("Layers")
    for layer in ("Populations", "Contours", "Shaded", "Geodesics", "Fisher", "Test"):
        visitor.tick(re.compile(f"^{layer}"))
        seen.append(visitor.picture("plane"))
    for regions in ("By posterior", "None"):
        visitor.press(regions)
        seen.append(visitor.picture("plane"))
    visitor.tick(re.compile("^Centres"))
    assert visitor.page.locator("[data-handle]").count() == 0
    for disk in ("Poincaré disk", "Klein disk"):
        visitor.choose("Map", disk)
        seen.append(visitor.picture("plane"))
    visitor.press("Switch between light and dark")
    seen.append(visitor.picture("plane"))
    assert [seen.index(picture) for picture in seen] == list(range(len(seen)))


def test_two_rules_stand_side_by_side_and_move_together(visit):
    visitor = visit()
    visitor.choose("Scene", "Euclid gets it wrong")
    accuracy = visitor.table("accuracy")
    assert figure(accuracy["Riemannian"][1]) > figure(accuracy["Euclidean"][1]) + 5
    height = visitor.where("test")[1]
    visitor.drag("test-rival", 0, -50)
    assert visitor.where("test")[1] == pytest.approx(height - 50, abs=1)


def test_two_normals_morph_and_measure(visit):
    visitor = visit()
    visitor.press("Two normals")
    row = "Distance, d (Fisher–Rao)"
    apart, bell = figure(visitor.table("measures")[row][0]), visitor.picture("morphing")
    visitor.page.get_by_role("button", name="Play").click()
    visitor.page.wait_for_function(
        "count => paints.length > count", arg=visitor.page.evaluate("paints.length + 5")
    )
    visitor.press("Pause")
    assert visitor.picture("morphing") != bell
    visitor.drag("A", 150, -150)
    assert figure(visitor.table("measures")[row][0]) < apart
    lengths = {name: figure(cells[0]) for name, cells in visitor.table("lengths").items()}
    assert min(lengths, key=lengths.get) == "Fisher–Rao"


def test_the_step_size_decides_the_descent(visit):
    visitor = visit()
    visitor.press("Centre of mass")
    for step, verdict in ((0.8, "converges"), (1.7, "oscillates"), (2.4, "diverges")):
        visitor.slide("Step size", step)
        assert verdict in visitor.block("verdict").inner_text()
    visitor.slide("Position", 0)
    visitor.press("Step forward")
    assert "step 1 of" in visitor.block("descent").inner_text()


def test_an_added_population_keeps_a_centre_set_by_hand_and_the_link_short(visit):
    visitor = visit()
    visitor.drag("centre-0", 40, -60)
    by_hand = visitor.table("classes")["planks"]
    visitor.press("Edit")
    visitor.press("Add the test population")
    visitor.press("Draw 50 from G")
    assert visitor.table("classes")["planks"] == by_hand
    assert "Set by hand, not fitted: planks" in visitor.page.locator(".side").inner_text()
    link = visitor.address()
    assert len(link) < 2000
    other = visit("plane#" + link.partition("#")[2])
    assert "51 populations that you made up" in other.page.locator(".side").inner_text()
    assert other.table("accuracy") == visitor.table("accuracy")


def test_a_comparison_outlasts_a_change_of_scene_and_undo_takes_back_a_reset(visit):
    visitor = visit()
    visitor.choose("Compare with", "Conjugate prior")
    for scene in ("Euclid gets it wrong", "An island"):
        visitor.choose("Scene", scene)
        assert set(visitor.table("accuracy")) == {"Riemannian", "Conjugate"}
    visitor.press("Centre of mass")
    step = visitor.page.get_by_role("slider", name="Step size")
    visitor.slide("Step size", 1.7)
    visitor.press("Reset")
    assert step.input_value() == "0.4"
    visitor.press("Undo")
    assert step.input_value() == "1.7"
    visitor.page.go_back()
    visitor.block("accuracy").wait_for()


def test_a_saved_comparison_has_both_sides_and_says_what_was_made_up(visit):
    visitor = visit()
    visitor.choose("Compare with", "Conjugate prior")
    visitor.press("Edit")
    visitor.press("Add the test population")
    visitor.press("Share")
    saved = visitor.download("SVG").decode()
    assert saved.count("mean of brightness") == 2
    assert "made up or moved" in saved


def test_a_forest_follows_a_drag_and_is_reloaded_saved_and_presented(visit):
    visitor = visit()
    visitor.choose("Compare with", "Random forest")
    first = visitor.table("accuracy")
    assert "Random forest wins here" in visitor.page.locator(".side").inner_text()
    visitor.drag("centre-1-rival", -60, -40)
    dragged = visitor.table("accuracy")
    assert first["Forest"] != dragged["Forest"] != ["…", "…"]
    visitor.address()
    visitor.page.reload()
    visitor.block("accuracy").wait_for()
    visitor.settle()
    assert visitor.table("accuracy") == dragged
    visitor.press("Undo")
    assert visitor.table("accuracy") == first
    visitor.press("Share")
    assert "random forest of 100 trees" in visitor.download("SVG").decode()
    visitor.page.keyboard.press("Escape")
    visitor.press("Present")
    assert visitor.handle("centre-1-rival").is_visible()


def test_other_families_are_dragged_turned_zoomed_and_kept(visit):
    visitor = visit()
    visitor.choose("Family", "Three categories")
    visitor.choose("Map", "Sphere")
    before, words = visitor.where("test"), visitor.block("test-point").inner_text()
    visitor.drag((before[0] - 300, before[1]), 60, 0)
    assert visitor.where("test")[0] > before[0] + 30
    assert visitor.block("test-point").inner_text() == words
    visitor.choose("Family", "Poisson")
    x, y = visitor.where("test")
    visitor.drag((x + 40, y - 200), 50, 80)
    assert visitor.where("test") == pytest.approx((x + 50, y), abs=1)
    visitor.choose("Family", "Gamma")
    visitor.choose("Map", "Log scale")
    x, y = visitor.where("centre-0")
    visitor.drag("centre-0", 60, -40)
    visitor.press("Zoom out")
    moved, classes = visitor.where("centre-0"), visitor.table("classes")
    visitor.address()
    visitor.page.reload()
    visitor.settle()
    assert visitor.where("centre-0") == pytest.approx(moved, abs=1)
    assert visitor.table("classes") == classes
    assert visitor.page.get_by_role("button", name="Two laws").is_visible()
