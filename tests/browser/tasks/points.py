import pytest

from support.tasks import task


@task("drag A sideways")
def the_bell_slides_and_narrows(figure):
    def peak():
        vertices = figure.drawn("point-bell", "Lines")[0]["vertices"]
        return max(zip(vertices[1::2], vertices[::2], strict=True))

    height, _ = peak()
    figure.move("point-one-A", -2, 1)
    assert peak() == pytest.approx((height, -2), abs=0.05)
    figure.move("point-one-A", -2, 0.1)
    assert peak()[0] > 4 * height


@task("play ten rounds")
def the_wide_pair_is_harder(figure):
    for game in ("narrow", "wide"):
        for _ in range(10):
            (dots,) = figure.drawn(f"game-{game}", "Dots")
            guess = "AB"[sum(dots["places"][::2]) > 0]
            figure.visitor.block(f"points-game-{game}-{guess}").click()
            figure.visitor.settle()
        assert figure.number(f"game.{game}_rounds") == 10
    assert figure.number("game.wide_yours") < figure.number("game.narrow_yours") == 10


@task("take both points straight down")
def one_step_is_easy_and_then_hard(figure):
    for sigma, accuracy in ((0.1, 100), (6.3, 56.4)):
        figure.move("ruler-two-A", -1, sigma)
        figure.move("ruler-two-B", 1, sigma)
        figure.check_labels()
        assert figure.number("ruler.euclid") == pytest.approx(2, abs=0.08)
        assert figure.number("ruler.accuracy") == pytest.approx(accuracy, abs=0.4)
    accuracy = figure.number("ruler.accuracy")
    figure.press("Halve all")
    assert figure.number("ruler.euclid") == pytest.approx(1, abs=0.04)
    assert figure.number("ruler.accuracy") == accuracy


@task("drag B to the same height")
def the_grains_march_and_then_fan_out(figure):
    def journeys():
        start, end = (each["places"][::2] for each in figure.drawn("sand-moves", "Dots"))
        return [b - a for a, b in zip(start, end, strict=True)]

    figure.move("sand-heaps-B", 1.5, 0.7)
    figure.check_labels()
    assert journeys() == pytest.approx([figure.number("sand.distance")] * 25, abs=0.06)
    figure.move("sand-heaps-B", -2, 1.8)
    first, middle, last = journeys()[::12]
    assert first < -2 < 2 < last
    assert middle == pytest.approx(0, abs=0.05)
