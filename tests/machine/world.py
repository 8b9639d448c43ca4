"""The outside world: shops that book and cancel rooms, and know what really happened. It knows no Branchline."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple


class Deed(NamedTuple):
    """What a call asks of the world. Two calls are the same if their deeds are."""

    shop: str
    verb: str
    room: str

    @property
    def place(self):
        return self.shop, self.room


@dataclass(eq=False)
class Call:
    """All attempts at one deed under one idempotency key."""

    key: str
    deed: Deed
    began_at: int
    # The booking that a person meant to take back with it.
    undoes: "Call | None" = None
    tried_at: int = 0
    happened_at: int = 0
    receipt: str | None = None
    taken_back: bool = False
    # A cancellation that found no booking.
    in_vain: bool = False
    # An attempt has reached the shop, which is still at work on it.
    in_flight: bool = False
    # The attempts whose caller has had neither a result nor a refusal.
    unanswered: int = 0
    # Its caller has the result, or a person has said what became of it.
    settled: bool = False
    # A person has said that it did not happen, and wants no further attempt.
    given_up: bool = False
    # Its latest attempt was refused.
    refused: bool = False
    # In sight of that refusal, a person has said that an undo did not happen. Their word outlasts further refusals.
    written_off: bool = False

    def __repr__(self):
        return self.receipt or f"{' '.join(self.deed)} (not made)"

    @property
    def in_doubt(self):
        return self.unanswered > 0 and not self.settled

    @property
    def stands(self):
        return self.receipt is not None and not self.taken_back


@dataclass
class World:
    """With `honours_keys`, a call that has happened is answered from memory. Without, it happens again."""

    honours_keys: bool
    price: int = 1
    calls: dict = field(default_factory=dict)
    # A flow cancels by room. Where several bookings of it stand, these have gone, and it is open which.
    unnamed: Counter = field(default_factory=Counter)
    ticks: count = field(default_factory=lambda: count(1))

    def find(self, key, verb, room):
        return self.calls.get((key, verb, room))

    def open(self, key, deed, undoes):
        call = self.calls[key, deed.verb, deed.room] = Call(key, deed, next(self.ticks), undoes)
        return call

    def calls_of(self, deed):
        return [call for call in self.calls.values() if call.deed == deed]

    def bookings(self, place):
        return self.calls_of(Deed(place[0], "book", place[1]))

    def standing(self, place):
        return [booking for booking in self.bookings(place) if booking.stands]

    def carry_out(self, call):
        if call.receipt is None:
            call.happened_at = next(self.ticks)
            call.receipt = f"{' '.join(call.deed)} #{call.happened_at}"
            if call.deed.verb == "cancel":
                self._cancel(call)
        return call.receipt

    def name_the_cancelled(self, booking):
        """Any booking that stood is as good a reading of a cancellation by room as any other."""
        if booking.stands and self.unnamed[booking.deed.place]:
            self.unnamed[booking.deed.place] -= 1
            booking.taken_back = True

    def _cancel(self, call):
        place = call.deed.place
        call.in_vain = not self.standing(place)
        if call.undoes and call.undoes.stands:
            call.undoes.taken_back = True
        elif not call.undoes:
            self.unnamed[place] += 1
        if self.unnamed[place] >= len(standing := self.standing(place)):
            self.unnamed[place] = 0
            for booking in standing:
                booking.taken_back = True
