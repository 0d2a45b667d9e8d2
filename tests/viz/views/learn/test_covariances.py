import numpy as np
import pytest
from scipy.linalg import eigvalsh, fractional_matrix_power, sqrtm
from scipy.special import digamma

from raolab.core.families import family
from raolab.viz.scene.layers import Label, Lines
from raolab.viz.views.learn.parts import FISHER, MIXTURE
from support.reader import Reader

FAMILY = family("covariance")


@pytest.fixture
def reader():
    return Reader("covariances")


def distance(a, b):
    return np.sqrt((np.log(eigvalsh(b, a)) ** 2).sum() / 2)


def test_the_starting_figure_can_be_checked_by_hand(reader):
    a, b = reader["film"].ends.reshape(2, 2, 2)
    assert np.allclose([a, b], [np.diag([4, 0.25]), np.diag([0.25, 4])])
    assert (reader.number("film.plain"), reader.number("film.geodesic")) == (2.125, 1)
    assert FAMILY.geodesic(a, b, 0.5, 1) == pytest.approx(0.47 * np.eye(2), abs=0.005)
    labels = reader.layers("covariances-film-strip", Label)
    assert [x.text for x in labels if x.colour == FISHER] == ["1.0"] * 5 + ["geodesic"]


def test_the_theorem_and_its_split_into_size_and_shape(reader):
    reader.set("covariances-path-size", 3)
    a, b = reader["path"].ends.reshape(2, 2, 2)
    said, root, mixing = reader["path"].quantities(), sqrtm(a), np.array([[1000, 1], [1, -1]])
    assert said["distance"] == pytest.approx(distance(a, b))
    assert said["distance"] == pytest.approx(distance(*(mixing @ [a, b] @ mixing.T)))
    assert said["distance"] == pytest.approx(np.hypot(np.log(3), said["shape_distance"]))
    inner = np.linalg.inv(root) @ b @ np.linalg.inv(root)
    point = root @ fractional_matrix_power(inner, 0.3) @ root
    assert FAMILY.geodesic(a, b, 0.3) == pytest.approx(point)
    assert np.linalg.det(point) == pytest.approx(9**0.3)


def test_both_paths_lie_on_one_circle_that_meets_the_rim_squarely(reader):
    reader.set("covariances-path-size", 3)
    lines = reader.layers("covariances-path-disk", Lines)
    places = np.concatenate([x.paths[0] for x in lines if x.colour in (FISHER, MIXTURE)])
    # Such a circle, with the centre c, is |z|² + 1 = 2c·z.
    assert np.linalg.lstsq(2 * places, (places**2).sum(axis=1) + 1)[1] < 1e-20


def test_equal_sizes_swell_by_the_cosh_of_half_the_distance(reader):
    said = reader["path"].quantities()
    assert said["swelling"] == pytest.approx(np.cosh(said["distance"] / 2))
    assert distance(np.eye(2), np.diag([3, 1 / 3])) == pytest.approx(np.log(3))


def test_each_average_is_right_for_one_cloud(reader):
    reader.set("covariances-many-turn", 90)
    reader.set("covariances-many-rows", 3)
    said = reader["many"].quantities()
    assert said["turned_centre"] == pytest.approx(1)
    assert said["turned_plain"] == pytest.approx((1.8**2 + 1.8**-2) / 2)
    limit = 2 / 3 * np.exp((digamma(1.5) + digamma(1)) / 2)  # From Wishart's mean ln det.
    assert limit == pytest.approx(0.5, abs=0.01)
    assert (said["fitted_plain"], said["fitted_centre"]) == pytest.approx((1, limit), abs=0.06)
    for rows in range(3, 41):
        reader["many"].rows = rows
        said = reader["many"].quantities()
        assert abs(said["fitted_plain"] - 1) < abs(said["fitted_centre"] - 1), rows


def test_the_longest_needles_swell_more_than_four_times_at_right_angles(reader):
    reader.put("covariances-film-tip", A=[-9, 0], B=[12.5, 3.5])
    assert reader.number("film.plain") == pytest.approx((9 + 1 / 9) / 2, abs=0.001)
    reader.put("covariances-film-tip", B=[16, 0])
    assert reader.number("film.plain") == 1


def test_the_exercises(reader):
    a, b = np.diag([1.0, 9]), np.diag([4.0, 1])
    assert distance(a, 25 * a) == pytest.approx(2 * np.log(5))
    for alpha, variances in {0: [2, 3], -1: [2.5, 5], 1: [1.6, 1.8]}.items():
        assert np.diag(FAMILY.geodesic(a, b, 0.5, alpha)) == pytest.approx(variances)
    reader.put("covariances-film-tip", A=[5.8**0.5 - 12.5, 0], B=[12.5, 5.8**0.5])
    said = reader["film"].quantities()
    assert (said["plain"], said["distance"]) == pytest.approx((3, 3.5), abs=0.03)
    assert reader.number("one.correlation") > 0
    reader.drag("covariances-one-shape", [0, -0.5])
    said = reader["one"].quantities()
    assert [said[x] for x in ("correlation", "ratio", "first")] == pytest.approx(
        [-0.8, 3, said["second"]]
    )


def test_circles_do_no_harm(reader):
    reader.put("covariances-film-tip", A=[-12.5, 0], B=[12.5, 0])
    reader.put("covariances-path-shape", A=[0, 0], B=[5, 5])
    assert reader.number("film.plain") == 1
