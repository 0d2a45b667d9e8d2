"""Makes all the files of a site, in memory."""

import json
import pickle
from collections.abc import Callable
from pathlib import Path

from raolab.viz.course.script import Course
from raolab.viz.site.bundle import python_files
from raolab.viz.site.edition import EDITION_FILE, opened
from raolab.viz.site.pages import Pages, digest, shared_files
from raolab.viz.site.preparation import Preparation


class Site:
    """`report` hears what is being done. `held` says which of the lecturer's data it holds."""

    def __init__(self, course: Course, report: Callable[[str], None] = lambda _: None) -> None:
        self.files: dict[str, bytes] = {}
        report("Preparing Python for the browser")
        python = self._store_folder(python_files())
        report("Reducing tables, and recording the views of pictures")
        prepared = Preparation(course, self._store)
        edition, self.held = prepared.edition, prepared.held
        self.files[f"static/{EDITION_FILE}"] = pickle.dumps(edition, 5)
        report("Drawing the pages")
        # The first scenes come from what the browser will get, so they can show nothing more.
        published = opened(lambda name: self.files[f"static/{name.partition('?')[0]}"])
        shared = self._store_folder(shared_files(edition.course))
        self.files |= dict(Pages(edition, published, self._store, shared, python).files())
        self.files["offline.js"] = self._service_worker()
        self.files[".nojekyll"] = b""  # GitHub Pages would otherwise leave out some files.

    def _store(self, content: bytes, suffix: str = ".bin") -> str:
        """A name that follows the content lets browsers keep a file for ever."""
        self.files[f"static/{(name := digest(content) + suffix)}"] = content
        return name

    def _store_folder(self, files: dict[str, bytes]) -> str:
        folder = digest(*(files[name] for name in sorted(files)))
        self.files |= {f"static/{folder}/{name}": content for name, content in files.items()}
        return folder

    def _service_worker(self) -> bytes:
        """It changes with any file, which is how a browser learns that the site has."""
        # A picture of a first scene is only for readers without scripts.
        names = [x for x in sorted(self.files) if not (x.endswith(".svg") and x.count("/") == 1)]
        version = digest(*(self.files[name] for name in names))
        source = (Path(__file__).parent / "js" / "offline.js").read_text("utf-8")
        return f"// {version}\nself.FILES = {json.dumps(names)};\n{source}".encode()
