#: What a stop shows: the tab or lesson, the scroll, the open folds, and the player on the screen.
_STOP = """root => {
  const whole = (block) => {
    const { top, bottom } = block.getBoundingClientRect();
    return top >= 0 && bottom <= innerHeight;
  };
  const every = (selector) => [...root.querySelectorAll(selector)];
  const blocks = every(".prose > :not(details), .prose details > *, .exhibit");
  return {
    view: root.querySelector(":is(.tabs, .contents) > [aria-pressed=true]").textContent,
    top: Math.round(root.querySelector(".article")?.scrollTop ?? 0),
    open: every("details[open]").length,
    player: every(".player:not(.waiting *) output").find(whole)?.textContent ?? "",
    blocks: blocks.length,
    whole: [...blocks.keys()].filter((at) => blocks[at].checkVisibility() && whole(blocks[at])),
    cut: every(".exhibit:not(.waiting)").filter((block) => !whole(block)).length,
  };
}"""
_CUT_OFF = """root => [...root.querySelectorAll(".page, .side, .compact, td, .stage > .column")]
  .filter((box) => box.scrollHeight > box.clientHeight + 2 || box.scrollWidth > box.clientWidth + 2)
  .map((box) => box.textContent)"""


def press(visitor, key, times=1):
    for _ in range(times):
        visitor.page.keyboard.press(key)
    visitor.settle()
    return visitor.page.locator(".figure").evaluate(_STOP)


def test_the_remote_goes_through_a_page_and_back_with_the_results_in_sight(visit):
    visitor = visit("plane")
    page = visitor.page

    def go(key, times=1):
        stop = press(visitor, key, times)
        assert page.locator(".figure").evaluate(_CUT_OFF) == []
        return stop["view"], stop["player"].partition(" of ")[0]

    go("p")
    assert visitor.block("classes").is_visible()
    assert not visitor.block("editing").is_visible()
    visitor.choose("Compare with", "Conjugate prior")
    assert go("PageDown", 0) == ("Classify", "")
    page.get_by_role("combobox", name="Rule").click()
    assert go("PageUp") == ("Classify", "")
    assert page.locator("select:open").count() == 0
    visitor.press("Layers")
    assert go("PageDown") == ("Two normals", "t = 0.00")
    assert all(visitor.block(id).is_visible() for id in ("measures", "morphing", "geometry"))
    page.get_by_role("slider", name="Position").focus()
    assert go("PageDown") == ("Two normals", "t = 0.25")
    visitor.handle("A").press("Enter")
    assert go("PageDown") == ("Two normals", "t = 0.50")
    assert go("PageDown", 5) == ("Centre of mass", "step 2")
    page.get_by_role("textbox", name="Step size, λ").fill("2.2")
    assert go("PageDown") == ("Centre of mass", "step 3")
    assert visitor.block("verdict").inner_text() == "It diverges"
    go("PageDown", 2)
    assert "end of the page" in visitor.notice
    assert go("PageUp", 5) == ("Two normals", "t = 1.00")
    assert go("ArrowLeft", 2) == ("Two normals", "t = 0.99")
    assert go("PageUp", 5) == ("Classify", "")

    page.reload()
    visitor.press("Leave")
    assert visitor.block("editing").is_visible()


def test_a_press_during_an_animation_counts(visit):
    visitor = visit("plane", reduced_motion="no-preference")
    press(visitor, "p")
    press(visitor, "PageDown", 4)
    visitor.page.get_by_role("button", name="Play").wait_for()
    assert press(visitor, "PageDown", 0)["player"] == "t = 0.75"


def test_the_remote_shows_all_of_a_lesson_and_retraces_it(visit):
    visitor = visit("learn")
    visitor.press("10. Averaging distributions")
    stops = [press(visitor, "p")]
    while stops[-1]["view"] == stops[0]["view"]:
        assert len(stops) < 90
        stops.append(press(visitor, "PageDown"))
    *stops, following = stops
    assert following["top"] == 0
    assert {at for stop in stops for at in stop["whole"]} == set(range(stops[0]["blocks"]))
    assert not any(stop["cut"] for stop in stops)
    assert stops[0]["open"] == 0 < stops[-1]["open"]
    assert len({stop["player"] for stop in stops} - {""}) >= 4

    def place(stop):
        return stop["view"], stop["top"], stop["open"], stop["player"]

    assert [place(press(visitor, "PageUp")) for _ in stops] == [*map(place, reversed(stops))]
    assert place(press(visitor, "PageDown", len(stops))) == place(following)
