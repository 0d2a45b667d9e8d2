"""Visitors with no browser, who speak the page's own protocol over the websocket."""

import asyncio
import base64
import gzip
import json
import re
import secrets
import time
from urllib.parse import urlsplit

from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import websocket_connect

from support.scenes import nodes, unpack


class Guest:
    @classmethod
    async def visit(cls, link, path):
        guest, (home, _, query) = cls(), link.partition("?")
        page = await AsyncHTTPClient().fetch(f"{home}{path}?{query}", request_timeout=120)
        token = re.search(r'"token":\s*"([^"]+)"', page.body.decode())[1]
        cookie = "; ".join(each.split(";")[0] for each in page.headers.get_list("Set-Cookie"))
        request = HTTPRequest(
            f"ws://{urlsplit(home).netloc}/{path}/ws",
            headers={"Cookie": cookie},
            request_timeout=120,
        )
        guest.socket = await websocket_connect(
            request, subprotocols=["bokeh", token], max_message_size=10**8
        )
        guest.socket.protocol.set_nodelay(True)
        await guest._receive()
        await guest._send("PULL-DOC-REQ", {})
        document, _ = await guest._receive()
        guest.figure = document["doc"]["roots"][0]["id"]
        guest.tab, guest.answer = secrets.token_hex(8), {"serial": -1}
        await guest.ask()
        return guest

    def leave(self):
        self.socket.close()

    async def _send(self, kind, content):
        for part in ({"msgid": secrets.token_hex(4), "msgtype": kind}, {}, content):
            await self.socket.write_message(json.dumps(part))

    async def _receive(self):
        header, _, content = [json.loads(await self.socket.read_message()) for _ in range(3)]
        parts = [await self.socket.read_message() for _ in range(2 * header.get("num_buffers", 0))]
        return content, parts[1::2]

    async def ask(self, *events):
        """Returns the seconds of the round trip."""
        data = {
            "events": list(events),
            "holding": self.answer["serial"],
            "tab": self.tab,
            "address": "",
        }
        values = {
            "type": "map",
            "entries": [["model", {"id": self.figure}], ["data", _bokeh(data)]],
        }
        event = {"type": "event", "name": "data_event", "values": values}
        start = time.perf_counter()
        await self._send(
            "PATCH-DOC",
            {"events": [{"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": event}]},
        )
        async with asyncio.timeout(120):
            while not (buffers := (await self._receive())[1]):
                pass
        self.answer = unpack(buffers[0])
        assert self.answer["notice"] == ""
        return time.perf_counter() - start

    async def act(self, target, action, *value):
        return await self.ask(
            {"target": target, "action": action} | ({"value": value[0]} if value else {})
        )

    def all(self, kind):
        return [node for node in nodes(self.answer["scene"]) if node["type"] == kind]

    async def wait(self, until=lambda: False):
        while (work := self.all("Progress")) and not until():
            await asyncio.sleep(min(progress["pause"] for progress in work))
            await self.ask()

    async def upload(self, target, name, content, chunk=2 << 20):
        for at in range(0, len(content), chunk):
            flags = {
                "opens_drop": not at,
                "opens_file": not at,
                "ends_drop": at + chunk >= len(content),
            }
            await self.act(
                target,
                "upload",
                {"name": name, "total": len(content), "bytes": content[at : at + chunk], **flags},
            )


def _bokeh(value):
    if isinstance(value, dict):
        return {"type": "map", "entries": [[key, _bokeh(item)] for key, item in value.items()]}
    if isinstance(value, bytes):
        return {"type": "bytes", "data": base64.b64encode(gzip.compress(value, 0)).decode()}
    return [_bokeh(item) for item in value] if isinstance(value, list) else value
