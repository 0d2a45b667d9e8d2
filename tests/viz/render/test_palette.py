import re

import numpy as np
import pytest
from skimage.color import deltaE_ciede2000, rgb2lab

from raolab.viz.scene.palette import CLASS_COLOURS, theme_css

# On linear RGB, from Machado, Oliveira and Fernandes (2009), with the least difference asked for.
EYES = {
    "normal": (np.eye(3), 18),
    "green-blind": ([[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]], 8),
    "red-blind": ([[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]], 8),
}


@pytest.mark.parametrize("eye", EYES)
@pytest.mark.parametrize("theme", [0, 1], ids=["light", "dark"])
def test_any_two_classes_look_different(eye, theme):
    shades = re.findall(r"--class-\d+:#(\w+)", theme_css())
    rgb = np.reshape([list(bytes.fromhex(shade)) for shade in shades], (2, -1, 3))[theme] / 255
    matrix, least = EYES[eye]
    seen = rgb2lab((rgb**2.2 @ np.transpose(matrix)).clip(0, 1) ** (1 / 2.2))
    first, second = np.triu_indices(CLASS_COLOURS, 1)
    assert deltaE_ciede2000(seen[first], seen[second]).min() > least
