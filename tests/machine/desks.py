"""The tool bodies: the line from Branchline to the world, and all that can go wrong on it."""

import threading
from dataclasses import dataclass, field
from functools import cache
from queue import SimpleQueue
from typing import Annotated

from langchain_core.tools import InjectedToolArg, tool

from branchline import ToolError
from machine.world import Call, Deed

# What can become of one attempt.
FAULTS = (
    "timeout",
    "reply lost",
    "refusal",
    "request lost",
    "price rises, request lost",
    "slow reply",
    "stop",
    "crash before",
    "crash after",
    "overtaken",
    "none",
)
LATE_ENDS = ("success", "refusal", "request lost", "reply lost")


@dataclass(eq=False)
class Straggler:
    """An attempt that nobody waits for any longer."""

    call: Call
    thread: threading.Thread = field(default_factory=threading.current_thread)
    end: SimpleQueue = field(default_factory=SimpleQueue)
    # A person has looked, and found nothing. Were it to happen unreported now, nobody could ever know.
    looked_for: bool = False


class Desks:
    current = None

    def __init__(self, world, wishes, rig, counts):
        self._world, self._wishes, self._rig, self._counts = world, wishes, rig, counts
        self.faults, self.stragglers, self.objections = [], [], []
        # The calls whose result has gone back to Branchline.
        self.answered = []
        Desks.current = self

    def attempt(self, key, deed):
        call = self._world.find(key, deed.verb, deed.room) or self._open(key, deed)
        self.objections += self._wishes.objections(call)
        self._counts["attempts"] += 1
        self._counts["attempts that were retries"] += call.tried_at > 0
        call.tried_at, call.given_up, call.settled = next(self._world.ticks), False, False
        call.unanswered += 1
        fault = self.faults.pop(0) if self.faults else "none"
        if fault != "none":
            self._counts[f"fault: {fault}"] += 1
        written_off, call.written_off, call.refused = call.written_off, False, False
        try:
            return self._suffer(call, fault)
        except ToolError:
            call.refused = True
            if written_off:
                call.written_off = call.settled = call.given_up = True
            raise

    def end_late(self, straggler, end):
        self.stragglers.remove(straggler)
        straggler.end.put("request lost" if straggler.looked_for and end == "reply lost" else end)
        straggler.thread.join()

    def lose_stragglers(self):
        """Their process is gone, so whatever they do, they do unreported."""
        for straggler in list(self.stragglers):
            self.end_late(straggler, "reply lost")

    def look_for(self, call):
        """The receipt that a person finds in the shop."""
        for straggler in self.stragglers:
            straggler.looked_for |= straggler.call is call
        return call and call.receipt

    def price(self):
        return self._world.price

    def _open(self, key, deed):
        occasion = self._wishes.occasion
        booking, occasion.undoing = occasion.undoing, None
        return self._world.open(
            key, deed, booking if booking and deed == booking.deed._replace(verb="cancel") else None
        )

    def _suffer(self, call, fault):
        if fault == "price rises, request lost":
            self._world.price += 1
        if fault in ("crash after", "slow reply") and not call.in_flight:
            self._world.carry_out(call)
        if fault.startswith("crash"):
            self._rig.die()
        if fault.startswith("crash") or fault.endswith("request lost"):
            return self._end(call, "request lost")
        if call.in_flight:
            return self._turn_away(call, overtaken=fault == "overtaken")
        if fault in ("timeout", "slow reply", "stop"):
            return self._end(call, self._straggle(call, stop=fault == "stop"))
        return self._end(call, fault)

    def _turn_away(self, call, *, overtaken):
        """A 409. If `overtaken`, the earlier attempt succeeds while that answer is on its way."""
        self._counts["retries refused, the first attempt still running"] += 1
        if overtaken:
            self.end_late(next(each for each in self.stragglers if each.call is call), "success")
        return self._end(call, "refusal")

    def _straggle(self, call, *, stop):
        if not self._rig.is_waiting_for_this_thread():
            return "reply lost"
        straggler, call.in_flight = Straggler(call), True
        self.stragglers.append(straggler)
        self._rig.stop_waiting(stop=stop)
        end = straggler.end.get()
        call.in_flight = False
        # A shop does not refuse what this very attempt has done.
        return "reply lost" if end == "refusal" and call.happened_at > call.began_at and call.receipt else end

    def _end(self, call, end):
        if end == "refusal":
            call.unanswered -= 1
            raise ToolError("409: refused")
        if end != "request lost":
            self._world.carry_out(call)
        if end.endswith("lost"):
            raise ConnectionError("connection reset")
        call.settled = True
        self.answered.append(call)
        return call.receipt


def price():
    return Desks.current.price()


@cache
def body(shop, verb, *, langchain, renamed):
    """What a flow's Python file holds. `renamed` is the code after a change that its callers do not fit."""

    def original(room: str, key: Annotated[str, InjectedToolArg]):
        return Desks.current.attempt(key, Deed(shop, verb, room))

    def changed(suite: str, key: Annotated[str, InjectedToolArg]):
        return original(suite, key)

    function = changed if renamed else original
    return tool(verb, description=verb)(function) if langchain else function
