"""Publishing replaces and removes only what it wrote."""

import json

import pytest

from raolab.core.errors import InputError
from raolab.viz.site.folder import LISTING, write_site


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != LISTING)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_a_second_site_replaces_the_first_and_keeps_what_others_put_there(tmp_path):
    (tmp_path / ".git").mkdir()
    (tmp_path / "CNAME").write_bytes(b"hers")
    write_site(
        tmp_path, {"index.html": b"1", "learn/a/index.html": b"a", "learn/b/index.html": b""}
    )
    (tmp_path / "learn/a/slides.pdf").write_bytes(b"hers")
    write_site(tmp_path, {"index.html": b"2"})
    assert contents(tmp_path) == {
        "index.html": b"2",
        "CNAME": b"hers",
        "learn/a/slides.pdf": b"hers",
    }
    assert (tmp_path / ".git").is_dir()
    assert not (tmp_path / "learn/b").exists()


@pytest.mark.parametrize("is_site", [False, True])
def test_a_file_that_it_did_not_write_is_never_replaced(tmp_path, is_site):
    if is_site:
        write_site(tmp_path, {"a": b"1"})
    (tmp_path / "index.html").write_bytes(b"hers")
    before = contents(tmp_path)
    with pytest.raises(InputError, match="did not write"):
        write_site(tmp_path, {"a": b"2", "index.html": b"ours"})
    assert contents(tmp_path) == before


def test_neither_a_listing_nor_a_link_reaches_outside(tmp_path):
    (hers := tmp_path / "thesis.tex").write_bytes(b"hers")
    write_site(site := tmp_path / "site", {})
    (site / "up").symlink_to(tmp_path)
    names = ["../thesis.tex", str(hers), "up/thesis.tex", ".", "up"]
    (site / LISTING).write_text(json.dumps({"files": names}))
    with pytest.raises(InputError, match="in the way"):
        write_site(site, {"up/thesis.tex": b"ours"})
    write_site(site, {"index.html": b""})
    assert hers.read_bytes() == b"hers"
