"""A disk that fills halfway through a file loses nothing, and is named as the cause."""

import os
from contextlib import contextmanager
from unittest.mock import patch

import pytest

from raolab.core import InputError
from raolab.core.io.output import write_file
from raolab.viz.cli import main
from raolab.viz.runtime import workspace
from raolab.viz.runtime.files import FileDrop, Receiver, Source
from support.tables import as_csv, batches

resource = pytest.importorskip("resource", reason="Windows cannot limit a file's size")


@contextmanager
def room_for(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        # A module that is imported meanwhile would leave half its bytecode, and never load again.
        with patch("sys.dont_write_bytecode", True):
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_failed_output_leaves_the_earlier_one(tmp_path, capsys):
    (table := tmp_path / "in.csv").write_bytes(as_csv(batches()))
    (output := tmp_path / "out.csv").write_text("last week's")
    with pytest.raises(SystemExit, match=r"Cannot write .*out\.csv: File too"), room_for(500):
        main(["classify", str(table), "-o", str(output)])
    assert output.read_text() == "last week's"
    assert set(tmp_path.iterdir()) == {table, output}


def test_an_output_keeps_its_permissions_its_link_and_its_pipe(tmp_path):
    (private := tmp_path / "private.csv").touch(0o600)
    (link := tmp_path / "link.csv").symlink_to(private)
    write_file(link, b"new")
    assert (private.read_bytes(), private.stat().st_mode & 0o777) == (b"new", 0o600)
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_file(pipe, b"piped")
        assert reader.read() == b"piped"


def test_a_full_temporary_folder_is_not_called_damage(tmp_path):
    (table := tmp_path / "in.csv").write_bytes(content := as_csv(batches()))
    (saved := tmp_path / "w").write_bytes(
        workspace.pack("data", {"data": {"file": Source("a", table)}})
    )
    with pytest.raises(InputError, match="temporary folder"), room_for(500):
        workspace.unpack(Source("mine.raolab", saved))
    drop = FileDrop("table", "Open", print, invitation="", suffixes=(), max_bytes=10**9)
    chunk = dict.fromkeys(("opens_drop", "opens_file", "ends_drop"), True)
    with pytest.raises(InputError, match=r"a\.csv .*temporary folder"), room_for(500):
        Receiver().take(drop, chunk | {"name": "a.csv", "bytes": content, "total": len(content)})
