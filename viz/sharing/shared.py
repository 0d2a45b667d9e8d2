"""A page, with its Share menu, its address and its presentation mode round it."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from raolab.core.errors import InputError
from raolab.viz.figure.controls import Address, Button, CopyLink, Menu, Presenter
from raolab.viz.figure.exhibit import Exhibit
from raolab.viz.figure.files import FileDrop, Source
from raolab.viz.figure.jobs import Job
from raolab.viz.figure.layers import Box
from raolab.viz.figure.saving import Saver
from raolab.viz.figure.scene import Block, Blocks, Group, Progress, Text
from raolab.viz.figure.tree import blocks_in
from raolab.viz.sharing import workspaces
from raolab.viz.sharing.export_menu import ExportMenu
from raolab.viz.sharing.links import from_fragment, to_fragment
from raolab.viz.sharing.restoring import MISSING, Restoring, View, view_of


class Shared(Exhibit):
    """`hand_over` gives a view to this tab's exhibit of another page."""

    def __init__(
        self,
        path: str,
        first: Exhibit,
        fresh: Callable[[], Exhibit],
        hand_over: Callable[[str, View], None],
    ) -> None:
        super().__init__()
        self._path, self._fresh, self._hand_over = path, fresh, hand_over
        self._show(first)
        #: The work that links and workspaces displaced, the latest last.
        self._displaced: list[Exhibit] = []
        #: The page that the browser is to go to, told once.
        self._destination = ""
        self._message = ""
        self._restoring: Restoring | None = None
        self._cameras: list[tuple[str, Box]] = []
        self._openings = 0
        self._at_rest: str | None = None
        self._link: tuple[str, bool] | None = None
        #: Hashes of the latest addresses, by which a reload is told from a colleague's link.
        self._given: deque[int] = deque(maxlen=200)
        self._incoming: Source | None = None
        self._unpacking: Job[tuple[str, dict[str, Any]]] = Job("Opening the workspace")
        self._saver = Saver(self.downloads)
        self._exports = ExportMenu(path, self._saver)

    def _show(self, exhibit: Exhibit) -> None:
        self.page, self.viewports = exhibit, exhibit.viewports

    @property
    def holds_work(self) -> bool:
        return self.page.holds_work or bool(self._displaced)

    def arrive(self, fragment: str) -> None:
        if fragment and hash(fragment) not in self._given:
            self._follow(fragment)

    def _follow(self, fragment: str) -> None:
        try:
            self.restore(from_fragment(fragment) if fragment else {})
        except InputError as damage:
            self._message = f"{damage} The page is as it would be without it."

    def restore(self, view: View) -> None:
        if self.page.holds_work:
            self._displaced.append(self.page)
        self._show(self._fresh())
        self._restoring, self._message, self._at_rest = Restoring(self.page, view), "", ""
        self._restoring.step()

    def _go_back(self) -> None:
        if self._displaced:
            self._show(self._displaced.pop())
        self._restoring, self._message = None, ""

    def _dismiss(self) -> None:
        self._displaced, self._message = [], ""

    def advance(self) -> None:
        self._open_workspace()
        self.page.advance()
        while (restoring := self._restoring) and not any(blocks_in(self.page.scene(), Progress)):
            if restoring.step():
                self.page.advance()
                continue
            self._cameras, self._restoring = restoring.cameras(), None
            self._openings += 1
            self._message = _complaint(restoring)
        self.downloads += self.page.downloads
        self.page.downloads.clear()
        if error := self._saver.advance():
            self._message = str(error)

    def _open_workspace(self) -> None:
        if (source := self._incoming) is None:
            return
        found = self._unpacking.want(source, lambda _: workspaces.unpack(source))
        if self._unpacking.running:
            return
        try:
            if found is None:
                self._message = str(self._unpacking.error)
            elif found[0] == self._path:
                self.restore(found[1])
            else:
                self._hand_over(*found)
                self._destination = found[0]
        except InputError as refusal:
            self._message = f"{source.name} cannot be opened. {refusal}"
        self._incoming = None
        self._unpacking.clear()

    def _save_workspace(self) -> None:
        work = partial(workspaces.pack, self._path, view_of(self.page, private=True))
        self._saver.save(self._path + workspaces.SUFFIX, work)

    def scene(self) -> Block:
        scene = self.page.scene()
        # A link can take as long to make as a frame, so it waits for the end of a motion.
        stale = self.in_motion and self._link is not None and self._at_rest is not None
        if self._link is None or not stale:
            view = view_of(self.page, private=False)
            self._link = to_fragment(view), MISSING in view
        (fragment, lacks_files), busy = self._link, any(blocks_in(scene, Progress))
        if self._at_rest is None and not busy:
            self._at_rest = fragment
        # An untouched page keeps a clean address, and a link stays as it is until it has opened.
        shown = (
            None
            if self._restoring or self._at_rest is None
            else ""
            if fragment == self._at_rest
            else fragment
        )
        if not self._given or self._given[-1] != hash(fragment):
            self._given.append(hash(fragment))
        destination, self._destination = self._destination, ""
        address = Address(
            "address",
            shown,
            stale,
            self._openings,
            self._cameras,
            destination,
            self._follow,
            self._exports.offer,
        )
        progress = self._unpacking.progress() or self._saver.progress()
        tools = [
            progress,
            Presenter(),
            Menu("share", "Share", self._menu(scene, fragment, lacks_files)),
        ]
        return Group("shared", [self._banner(), scene, Group("share-bar", tools), address])

    def _banner(self) -> Block | None:
        if not (self._message or self._displaced):
            return None
        back = Button("back-to-work", "Back to my work", self._go_back) if self._displaced else None
        message = self._message or "What you were working on is kept until you dismiss this."
        return Group(
            "toolbar inset",
            [
                Text(message, "alert" if self._message else "body", "share-message"),
                back,
                Button("share-dismiss", "Dismiss", self._dismiss),
            ],
        )

    def _menu(self, scene: Block, fragment: str, lacks_files: bool) -> Blocks:
        missing = (
            "The link will not carry your files, nor choices that tell of them. A workspace does."
        )
        takes_drops = any(drop.invitation for drop in blocks_in(scene, FileDrop))
        opener = FileDrop(
            "open-workspace",
            "Open a workspace",
            lambda sources: setattr(self, "_incoming", sources[0]),
            invitation="" if takes_drops else "Open a workspace",
            anywhere=True,
            suffixes=(workspaces.SUFFIX,),
            most_bytes=workspaces.MOST_BYTES,
        )
        return [
            CopyLink(
                "copy-link",
                "Copy a link, without your files" if lacks_files else "Copy a link to this view",
                fragment,
            ),
            Text(missing, "note", "link-note") if lacks_files else None,
            Group(
                "cluster",
                [Button("save-workspace", "Save a workspace", self._save_workspace), opener],
            ),
            *self._exports.blocks(self.page, scene),
        ]


def _complaint(restoring: Restoring) -> str:
    sentences = []
    if restoring.lacks_files:
        sentences.append(
            "This view used its author's own files, which a link does not carry. Ask "
            "for a workspace, or open the files again."
        )
    if restoring.refused:
        sentences.append(
            "Some settings were out of range, and were left as usual: "
            f"{', '.join(restoring.refused)}."
        )
    return " ".join(sentences)
