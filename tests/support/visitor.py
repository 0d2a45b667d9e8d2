"""Using a page as a visitor does."""

from itertools import count

WATCH = """
window.paints = [];
window.addEventListener("raolab:painted", ({ detail }) =>
  window.paints.push({ ...detail, at: performance.now() }));
{
  const within = (root) => root.querySelector(".figure") ??
    [...root.querySelectorAll("*")].map((x) => x.shadowRoot && within(x.shadowRoot)).find(Boolean);
  let figure, waiting, calmFrames;
  // It is asked at once, and then at every frame. A frame may itself cause a further event.
  window.isSettled = (wait) => {
    if (!figure?.isConnected) figure = within(document);
    if (wait === waiting) calmFrames += figure?.ariaBusy === "false";
    else [waiting, calmFrames] = [wait, 0];
    return calmFrames >= 2 && figure.ariaBusy === "false";
  };
}
"""
_WAITS = count()


class Visitor:
    #: The longest jobs take a quarter of this on a slow machine that is running other tests.
    PATIENCE_SECONDS = 120

    def __init__(self, browser, url, **options):
        options.setdefault("viewport", {"width": 1366, "height": 768})
        # Nothing then plays by itself, so a page can settle.
        options.setdefault("reduced_motion", "reduce")
        if hasattr(browser, "new_context"):
            self.page = browser.new_context(**options).new_page()
        else:  # a browser with a profile is its own context
            self.page = browser.new_page()
            self.page.set_viewport_size(options["viewport"])
            self.page.emulate_media(reduced_motion=options["reduced_motion"])
        self.page.set_default_timeout(1000 * self.PATIENCE_SECONDS)
        self.problems, self.requests = [], []
        self.page.on("pageerror", lambda error: self.problems.append(error.stack or str(error)))
        self.page.on(
            "console", lambda line: line.type == "error" and self.problems.append(line.text)
        )
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.add_init_script(WATCH)
        self.page.goto(url)
        self.page.wait_for_function("window.paints.length")
        self.settle()

    def close(self):
        self.page.context.close()

    def settle(self):
        """Wait until the scene on screen has taken in everything done so far."""
        self.page.wait_for_function("wait => isSettled(wait)", arg=next(_WAITS))

    def address(self):
        """The address, once it has caught up with the scene."""
        self.page.wait_for_timeout(200)
        self.settle()
        self.page.wait_for_timeout(400)
        return self.page.url

    def block(self, id):
        return self.page.locator(f'[data-id="{id}"]')

    def handle(self, id):
        return self.page.locator(f'[data-handle="{id}"]')

    def where(self, handle):
        box = self.handle(handle).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=label, exact=True).select_option(label=option)
        self.settle()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()
        self.settle()

    def tick(self, name):
        self.page.get_by_role("checkbox", name=name).click()
        self.settle()

    def slide(self, name, value):
        self.page.get_by_role("slider", name=name).fill(str(value))
        self.settle()

    def click(self, x, y):
        self.page.mouse.click(x, y)
        self.settle()

    def drag(self, start, dx, dy, release=True):
        """Drag a handle, given by its id, or whatever is at a pixel."""
        x, y = self.where(start) if isinstance(start, str) else start
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        self.page.mouse.move(x + dx, y + dy, steps=4)
        if release:
            self.page.mouse.up()
        self.settle()

    def lasso(self, left, top, right, bottom):
        """Drag round a rectangle of pixels."""
        self.page.mouse.move(left, top)
        self.page.mouse.down()
        for corner in ((right, top), (right, bottom), (left, bottom)):
            self.page.mouse.move(*corner, steps=3)
        self.page.mouse.up()
        self.settle()

    def let_go(self, zone, *paths):
        """Drag files from outside the window, and let go over one of its drop zones."""
        screen = self.page.context.new_cdp_session(self.page)
        data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}

        def send(kind, x, y):
            screen.send("Input.dispatchDragEvent", {"type": kind, "x": x, "y": y, "data": data})

        send("dragEnter", 300, 300)
        send("dragOver", 301, 301)
        box = self.page.locator(f'[data-zone="{zone}"]').bounding_box()
        painted = self.page.evaluate("paints.length")
        for kind in ("dragOver", "drop"):
            send(kind, box["x"] + 60, box["y"] + 60)
        return painted

    def drop(self, zone, *paths):
        """Let go of files over a drop zone, and wait until the page has taken them in."""
        painted = self.let_go(zone, *paths)
        self.page.wait_for_function("count => paints.length > count", arg=painted)
        self.page.locator(".notice", has_text="Receiving").wait_for(state="detached")
        self.settle()

    def download(self, name, nth=0):
        """Press a button, and return the bytes that the browser saves."""
        with self.page.expect_download() as saving:
            self.page.get_by_role("button", name=name, exact=True).nth(nth).click()
        return saving.value.path().read_bytes()

    def table(self, id):
        """A table's rows, by their first cell."""
        rows = (
            self.block(id)
            .locator("tbody tr")
            .evaluate_all("rows => rows.map(row => [...row.cells].map(cell => cell.textContent))")
        )
        return {row[0]: row[1:] for row in rows}

    def picture(self, plot):
        return self.block(plot).locator("> canvas").evaluate("canvas => canvas.toDataURL()")

    @property
    def notice(self):
        return self.page.locator(".notice").inner_text()
