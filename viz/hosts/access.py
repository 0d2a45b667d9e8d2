"""Who may use the server: only its own pages and, where it has a token, only those who hold it."""

import hmac
import ipaddress
import logging
import re
import secrets
from typing import Any
from urllib.parse import urlsplit

from bokeh.server.auth_provider import NullAuth
from tornado.httputil import HTTPServerRequest
from tornado.routing import Matcher
from tornado.web import RequestHandler

_TOKEN_IN_LINK = re.compile(r"(?<=token=)[\w-]+|(?<=token%3D)[\w-]+")


class Refusal(RequestHandler):
    def initialize(self, reason: str) -> None:
        self._why = reason

    def prepare(self) -> None:
        self.set_status(403)
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.finish(self._why)


class ForeignOrigin(Matcher):
    """Matches a request that another site's page makes, perhaps with a visitor's cookie."""

    def match(self, request: HTTPServerRequest) -> dict[str, Any] | None:
        origin = request.headers.get("Origin")
        return {} if origin and urlsplit(origin).netloc.lower() != request.host.lower() else None


class ForeignHost(Matcher):
    """Matches a request that calls this computer by another name than its own.

    Any site can point its own name at 127.0.0.1 (DNS rebinding), and the browser then lets it read
    the answers. The port is not checked, so that a forwarded port works.
    """

    def __init__(self, host: str) -> None:
        self._names = {"localhost", host.lower()}

    def match(self, request: HTTPServerRequest) -> dict[str, Any] | None:
        try:
            own = ipaddress.ip_address(request.host_name.strip("[]")).is_loopback
        except ValueError:
            own = request.host_name in self._names
        return None if own else {}


class _NoToken(Refusal):
    def initialize(self, reason: str = "") -> None:
        super().initialize("This raolab needs the whole link that it printed, with its token.")


class TokenAccess(NullAuth):
    """The token comes in the link. A cookie then carries it to the websocket and the assets."""

    login_url, login_handler = "/no-token", _NoToken

    def __init__(self) -> None:
        self.token = secrets.token_urlsafe(16)
        # Cookies are shared by all ports of a host, so each server needs its own name.
        self._cookie = f"raolab-{secrets.token_hex(4)}"
        super().__init__()

    def hide_from_logs(self) -> None:
        """Tornado logs the whole address of a request that fails."""
        make_record = logging.getLogRecordFactory()

        def without_token(*args: Any, **kwargs: Any) -> logging.LogRecord:
            record = make_record(*args, **kwargs)
            # A link that was cut short, or mistyped at one end, still gives most of it away.
            message = record.getMessage()
            if (hidden := _TOKEN_IN_LINK.sub("…", message).replace(self.token, "…")) != message:
                record.msg, record.args = hidden, None
            return record

        logging.setLogRecordFactory(without_token)

    def admit(self, handler: RequestHandler) -> str | None:
        if self._is_token(handler.get_query_argument("token", "")):
            handler.set_cookie(self._cookie, self.token, httponly=True, samesite="Lax")
            return "visitor"
        return "visitor" if self._is_token(handler.get_cookie(self._cookie) or "") else None

    get_user = admit

    def _is_token(self, offered: str) -> bool:
        return hmac.compare_digest(offered.encode(), self.token.encode())
