import pytest

from raolab.core.prose import distinctive


@pytest.mark.parametrize(
    ("names", "short"),
    [
        (
            ["Recording of May, take 1 (raw)", "Recording of May, take 12 (raw)"],
            ["…take 1…", "…take 12…"],
        ),
        (["New York winter", "New York summer"], None),
        (["the only class that there is"] * 2, None),
        (["a_long_name_without_spaces_1", "a_long_name_without_spaces_2"], None),
        ([], None),
    ],
)
def test_long_names_lose_the_words_that_they_share(names, short):
    assert distinctive(names) == (short or names)


def test_different_names_stay_different_and_keep_a_word(rng):
    for _ in range(300):
        names = list({" ".join(rng.choice(["a", "b"], rng.integers(1, 6))) for _ in range(3)})
        short = distinctive(names, most=0)
        assert len(set(short)) == len(names)
        assert all(name.strip("…") for name in short)
