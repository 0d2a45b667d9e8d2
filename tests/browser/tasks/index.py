from support.tasks import task


@task("drag B towards A")
def the_arch_flattens(figure):
    def rise():
        (tenths,) = figure.drawn("pair-plane", "Dots")
        return max(tenths["places"][1::2]) - 0.5

    assert figure.number("pair.distance") < figure.number("pair.straight")
    high = rise()
    figure.move("pair-ends-B", -1.2, 0.5)
    assert 0 < rise() < high / 4
