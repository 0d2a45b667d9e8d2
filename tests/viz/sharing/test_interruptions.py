"""Work outlasts a long cut, and whatever the user does while a page waits for its files."""

import pytest

from raolab.viz.hosts.threads import ThreadScheduler
from raolab.viz.runtime import store as storing
from raolab.viz.runtime.store import SessionStore
from raolab.viz.runtime.workspace import to_backup
from support.shared import complaint, hello, link, picture, reopened, shared
from support.tables import as_csv, batches

FIRST, SECOND = ("first.csv", as_csv(batches())), ("second.csv", as_csv(batches(("x", "y"))))


def restarted(remote):
    """The same tab at a new server."""
    backups = {remote.page.path: to_backup(remote.page.stored())}
    return shared(remote.page.path, backups=backups, place=remote.page.view)


@pytest.fixture
def analyst():
    remote = shared("data")
    remote.upload("table", FIRST)
    return remote


def explore(remote):
    remote.send("values", "set", [1])
    remote.send("explore", "press")
    assert picture(remote)
    return picture(remote)


def test_a_file_opened_in_the_place_of_a_missing_one_is_what_a_workspace_holds(analyst):
    remote = restarted(analyst)
    remote.upload("table", SECOND)
    work = explore(remote)
    assert picture(reopened(remote)) == work


def test_work_that_waits_for_its_file_comes_back_after_a_link(analyst):
    work, remote = explore(analyst), restarted(analyst)
    remote.send("address", "follow", link(shared("data")))
    remote.send("back-to-work", "press")
    remote.upload("missing-files", FIRST)
    assert picture(remote) == work


def test_a_workspace_gives_its_files_to_the_later_work_that_waits_for_them(analyst):
    saved = analyst.download("save-workspace")
    work, remote = explore(analyst), restarted(analyst)
    remote.upload("open-workspace", saved)
    remote.send("back-to-work", "press")
    assert (picture(remote), complaint(remote)) == (work, "")


def test_entering_the_pages_own_address_again_keeps_its_files(analyst):
    work = explore(analyst)
    analyst.send("address", "follow", link(analyst))
    assert (picture(analyst), complaint(analyst)) == (work, "")


def begin_upload(remote):
    flags = {"opens_drop": True, "opens_file": True, "ends_drop": False}
    remote.send("open-workspace", "upload", {"name": "a.raolab", "bytes": b"P", "total": 9} | flags)


def undo_everything(remote):
    remote.choose("rule", "Conjugate prior")
    remote.send("undo", "press")


@pytest.mark.parametrize(
    ("act", "kept"),
    [
        (begin_upload, True),
        (undo_everything, True),
        (lambda remote: remote.download("save-workspace"), True),
        (lambda remote: remote.ask(), False),
    ],
    ids=["upload", "redo", "download", "nothing"],
)
def test_a_long_cut_loses_nothing_that_only_the_server_has(act, kept, monkeypatch):
    store, said = SessionStore(ThreadScheduler()), hello()
    remote = shared("plane", store=store, tab=said["tab"], document=said["document"])
    act(remote)
    store.disconnect(said["tab"])
    later = storing.monotonic() + 60
    monkeypatch.setattr(storing, "monotonic", lambda: later)
    store.forget_closed_tabs()
    assert (store.connect("plane", said) is remote.session) == kept


def test_a_forgotten_tabs_upload_is_deleted_though_the_server_is_idle(monkeypatch):
    store, said = SessionStore(ThreadScheduler()), hello()
    remote = shared("estimate", store=store, tab=said["tab"], document=said["document"])
    remote.choose("view", "Your table")
    remote.upload("table", ("a.csv", b"x\n1.5\n2.5\n4.25\n"))
    upload = remote.view.source.file.file.path
    del remote
    store.disconnect(said["tab"])
    assert upload.exists()
    later = storing.monotonic() + storing.KEEP_SECONDS + 1
    monkeypatch.setattr(storing, "monotonic", lambda: later)
    store.forget_closed_tabs()
    assert not upload.exists()
