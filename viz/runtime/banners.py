"""What stands above any page: failed tasks, messages, and files that have gone missing."""

from functools import partial

from raolab.core.prose import listed
from raolab.viz.runtime.files import FileDrop
from raolab.viz.runtime.page import Banner, Page
from raolab.viz.runtime.workspace import MAX_BYTES
from raolab.viz.scene.blocks import Block, Blocks, Group, Text
from raolab.viz.scene.controls import Button

_DISPLACED = Banner("This has taken the place of what you were working on.")


def banners(page: Page) -> Blocks:
    """Call it once the page's scene is made, since a view may show its tasks' errors itself."""
    errors = page.runs.unseen_errors()
    return [failure(" ".join(errors)) if errors else None, _message(page), _missing_files(page)]


def failure(words: str) -> Block:
    return Group("toolbar inset", [Text(words, "alert", "refusal")])


def _message(page: Page) -> Block | None:
    if not (page.banner or page.displaced):
        return None

    def dismiss(go_back: bool) -> None:
        if go_back:
            page.back_to_work()
        else:
            page.displaced = []
        page.banner = None

    words, ways_out = page.banner or _DISPLACED
    back = Button("back-to-work", "Back to my work", partial(dismiss, True))
    blocks = [
        Text(words, "alert" if page.banner else "body", "message"),
        *ways_out,
        back if page.displaced else None,
        Button("dismiss-message", "Dismiss", partial(dismiss, False)),
    ]
    return Group("toolbar inset", blocks)


def _missing_files(page: Page) -> Block | None:
    if not (names := [file.name for file in page.missing]):
        return None
    them = "them" if names[1:] else "it"
    words = f"raolab no longer has {listed(names, 5)}. Drop {them} here to go on where you were."
    drop = FileDrop(
        "missing-files",
        f"Open {them}",
        page.supply,
        invitation="",
        suffixes=(),
        max_bytes=MAX_BYTES,
        multiple=True,
        wanted=tuple(names),
    )
    without = Button("do-without", "Go on without", page.do_without)
    return Group("toolbar inset", [Text(words, "alert", "missing"), drop, without])
