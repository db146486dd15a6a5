"""Gives each request its allowance of time and memory, and withdraws that when the client leaves."""

import asyncio

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from termchurn.sandbox.pool import Allowance


class Allowances:
    def __init__(self, app: ASGIApp, seconds: float, memory: int) -> None:
        self.app, self.seconds, self.memory = app, seconds, memory

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        messages: asyncio.Queue[Message] = asyncio.Queue(1)

        async def listen() -> None:
            while (message := await receive())["type"] != "http.disconnect":
                await messages.put(message)
            allowance.is_wanted = lambda: False
            await messages.put(message)

        allowance = scope.setdefault("state", {})["allowance"] = Allowance(self.seconds, self.memory)
        listening = asyncio.create_task(listen())
        try:
            return await self.app(scope, messages.get, send)
        finally:
            listening.cancel()
