import numpy as np

from raolab.core.populations.confusion import confusion_order


def test_confused_classes_stand_together_and_the_worst_come_first():
    counts = 100 * np.eye(9, dtype=int)
    counts[1, 6], counts[8, 3], counts[3, 5], counts[2, 2] = 20, 90, 30, 0
    assert confusion_order(counts) == [3, 8, 5, 1, 6, 0, 2, 4, 7]


def test_every_class_has_one_place(rng):
    counts = rng.poisson(0.3, (54, 54))
    assert sorted(confusion_order(counts)) == list(range(54))
