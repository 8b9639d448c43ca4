"""A web server that stops even when a connection arrives just as it is told to."""

import asyncio
import socket

import uvicorn

_POLL_SECONDS = 0.1


class StoppingServer(uvicorn.Server):
    """Uvicorn tells its connections to close only once, and then waits for all of them.

    One that is accepted but not yet listed is never told, and a page that polls keeps it open for ever.
    """

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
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
