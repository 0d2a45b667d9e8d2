"""Who may use a server that others can reach: whoever has the link with its token."""

import hmac
import secrets
from typing import Any
from urllib.parse import urlsplit

from bokeh.server.auth_provider import NullAuth
from tornado.web import RequestHandler


class _Refusal(RequestHandler):
    def get(self) -> None:
        self.set_status(403)
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.write("This raolab needs the whole link that it printed, with its token.")


class TokenAccess(NullAuth):
    """The token comes in the link. A cookie then carries it to the websocket and the assets."""

    def __init__(self) -> None:
        self.token = secrets.token_urlsafe(16)
        # Cookies are shared by all ports of a host, so each server needs its own name.
        self._cookie = f"raolab-{secrets.token_hex(4)}"
        super().__init__()

    @property
    def get_user(self) -> Any:
        return self._admit

    @property
    def login_url(self) -> Any:
        return "/no-token"

    @property
    def login_handler(self) -> Any:
        return _Refusal

    def _admit(self, handler: RequestHandler) -> str | None:
        origin = handler.request.headers.get("Origin")
        if origin and urlsplit(origin).netloc != handler.request.host:
            return None  # another site's page, riding on a visitor's cookie
        if self._is_token(handler.get_query_argument("token", "")):
            handler.set_cookie(self._cookie, self.token, httponly=True, samesite="Lax")
            return "visitor"
        return "visitor" if self._is_token(handler.get_cookie(self._cookie) or "") else None

    def _is_token(self, offered: str) -> bool:
        return hmac.compare_digest(offered.encode(), self.token.encode())
