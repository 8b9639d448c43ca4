"""The web server of the app and of the API: uvicorn, answering at once and stopping when it is told to."""

import asyncio
import socket

import uvicorn

_POLL_SECONDS = 0.1


class PromptServer(uvicorn.Server):
    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        for listener in sockets or ():
            # Inherited by each connection. Without it, a reply's body waits 40 ms for its headers to be acknowledged.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        await super().startup(sockets)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Uvicorn tells its connections to close only once, and then waits for all of them.

        One that is accepted but not yet listed is never told, and a busy client keeps it open for ever.
        """
        closing = asyncio.create_task(self._close_all_but(set(self.server_state.connections)))
        try:
            await super().shutdown(sockets)
        finally:
            closing.cancel()

    async def _close_all_but(self, told: set[object]) -> None:
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            for connection in self.server_state.connections - told:
                told.add(connection)
                connection.shutdown()
