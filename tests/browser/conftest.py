import os
from contextlib import ExitStack, contextmanager
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect

from support.app import NoChromiumError, chromium, running_app
from support.visitor import Visitor

expect.set_options(timeout=1000 * Visitor.PATIENCE_SECONDS)


@pytest.fixture(scope="package")
def browser():
    with ExitStack() as stack:
        try:
            started = stack.enter_context(chromium(light=True))
        except NoChromiumError as missing:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(str(missing))
        yield started


@pytest.fixture(scope="package")
def app(browser):
    with running_app() as running:
        yield running


@contextmanager
def _visiting(browser, app):
    """Afterwards, no visit may have logged an error or asked another host."""
    visits = []
    logged = len(app.errors)

    def open_page(path="", server=app, **options):
        visits.append((Visitor(browser, server.url + path, **options), urljoin(server.url, "/")))
        return visits[-1][0]

    yield open_page
    for visitor, home in visits:
        visitor.close()
        assert visitor.problems == []
        assert [
            url for url in visitor.requests if not url.removeprefix("blob:").startswith(home)
        ] == []
    assert "Traceback" not in app.errors[logged:]


@pytest.fixture
def visit(browser, app):
    """Open a page for one test."""
    with _visiting(browser, app) as open_page:
        yield open_page


@pytest.fixture(scope="module")
def long_visit(browser, app):
    """Open a page that the tests of a file share."""
    with _visiting(browser, app) as open_page:
        yield open_page
