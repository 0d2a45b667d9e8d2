import numpy as np

from support.tasks import task


@task("drag B towards A")
def the_arch_flattens(figure):
    def top():
        lines = [each for each in figure.drawn("pair-two", "Lines") if each["colour"] == 2]
        return max(np.max(each["vertices"][1::2]) for each in lines)

    far, high = figure.number("pair.distance"), top()
    figure.move("pair-B", -1, 0.6)
    assert figure.number("pair.distance") < far / 2
    assert 0.6 < top() < high / 2
