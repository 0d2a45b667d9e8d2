import os
from contextlib import ExitStack
from urllib.parse import urljoin

import pytest

from support.app import NoChromiumError, chromium, running_app
from support.visitor import Visitor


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


@pytest.fixture
def visit(browser, app):
    """Open a page. Afterwards, no visit may have logged an error or asked another host."""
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
