import subprocess
import sys

SCRIPT = """
import sys, time
del time.thread_time
from raolab.core.imaging import segmentation, transfer
from raolab.core.simulations import lab, landscapes, mixture_race, mixture_trials, one_normal
from raolab.core.simulations.problem import Problem
from raolab.core.steps import finish

for estimator in lab.ESTIMATORS:
    assert finish(lab.race(Problem(size=200), estimator, lab.StepSettings())).seconds[-1] > 0
sample = mixture_race.PRESETS["separated"](0)
finish(mixture_race.record(sample, sample.start_centres, "mggd", "em"))
finish(mixture_race.choose_k(sample.points[:200], "mggd", 2))
heavy = {"pandas", "pyarrow", "sklearn", "PIL", "skimage", "scipy.stats"} & set(sys.modules)
assert not heavy, heavy
"""


def test_simulations_need_no_heavy_library_and_no_thread_clock():
    subprocess.run([sys.executable, "-c", SCRIPT], check=True)
