"""Visitors with no browser, who speak the page's own protocol over the websocket."""

import asyncio
import json
import time

from tornado.httpclient import AsyncHTTPClient
from tornado.websocket import websocket_connect

from support.scenes import nodes, unpack
from support.shared import hello


class Guest:
    @classmethod
    async def visit(cls, link, path):
        guest, (home, _, query) = cls(), link.partition("?")
        await AsyncHTTPClient().fetch(f"{home}{path}?{query}", request_timeout=120)
        address = f"{home.replace('http', 'ws', 1)}figure/{path}?{query}"
        guest.socket = await websocket_connect(address, max_message_size=10**8)
        guest.socket.protocol.set_nodelay(True)
        guest.hello, guest.answer, guest.events = hello(), {"serial": -1}, 0
        await guest.ask()
        return guest

    def leave(self):
        self.socket.close()

    async def ask(self, *events, chunk=b""):
        """Returns the seconds of the round trip."""
        self.events += 1
        events = [event | {"number": self.events} for event in events]
        request = {"hello": self.hello, "events": events, "holding": self.answer["serial"]}
        header, self.hello = json.dumps(request).encode(), None
        message = len(header).to_bytes(8, "little") + header + bytes(-len(header) % 8) + chunk
        start = time.perf_counter()
        await self.socket.write_message(message, binary=True)
        async with asyncio.timeout(120):
            self.answer = unpack(await self.socket.read_message())
        assert self.answer["notice"] == ""
        return time.perf_counter() - start

    async def act(self, target, action, *value):
        event = {"target": target, "action": action} | ({"value": value[0]} if value else {})
        return await self.ask(event | ({"gesture": 1} if action == "drag" else {}))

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
            part, value = content[at : at + chunk], {"name": name, "total": len(content), **flags}
            event = {"target": target, "action": "upload", "value": value, "chunk": len(part)}
            await self.ask(event, chunk=part)
