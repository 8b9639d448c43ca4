"""Holds what Branchline reports, in its ledger, cards, steps and audit trail, against what really happened."""

from machine.flows import shop_at
from machine.world import Deed

UNSETTLED = ("started", "unknown")


def call_of(world, effect):
    """None if no attempt of this row of the ledger ever reached the world."""
    return world.find(effect.key, effect.tool, effect.args["room"])


def ledger_faults(world, effects, answered):
    """`answered` holds the calls whose result has just gone back to a living process."""
    # An edit after a refusal leaves an earlier row under the same key.
    latest = {(effect.key, effect.tool, effect.args["room"]): effect for effect in effects}
    for identity, call in world.calls.items():
        if identity not in latest:
            yield f"lost: {call} was attempted, and is not in the ledger"
    for effect in latest.values():
        call = call_of(world, effect)
        receipt = call and call.receipt
        if effect.status == "failed" and receipt:
            yield f"falsely failed: {call} has happened"
        elif effect.status == "failed" and call and call.in_flight and not call.given_up:
            yield f"falsely failed: {call} is still running"
        elif effect.status in UNSETTLED and call in answered:
            yield f"lost: the result of {call} came back, and the ledger has it as {effect.status}"
        elif effect.status in ("done", "undone") and (not receipt or effect.result not in (receipt, None)):
            yield f"falsely done: effect {effect.id} has the result {effect.result!r}, and the world has {call}"


def standing_faults(world, effects):
    bookings = [(effect, call) for effect in effects if effect.tool == "book" and (call := call_of(world, effect))]
    for effect, booking in bookings:
        if effect.status == "undone":
            world.name_the_cancelled(booking)
            if booking.stands:
                yield f"falsely undone: {booking} still stands"
    for effect, booking in bookings:
        gone = booking.taken_back or world.unnamed[booking.deed.place]
        if effect.status == "done" and gone and not _cancellation_in_doubt(effects, booking):
            yield f"taken back: {booking} is in the ledger as standing"


def card_faults(world, effects, pause, past):
    rows = {effect.id: effect for effect in effects}
    for note in [*(pause.standing or []), *filter(None, [pause.recorded])]:
        call = call_of(world, rows[note["effect"]])
        if not _cancellation_in_doubt(effects, call):
            yield from no_longer_holding(world, call, "on a card", past)
        if note is pause.recorded and call.deed != _asked(pause.node, pause.tool_name, pause.current_args):
            yield f"wrong result: the card at {pause.node} for {pause.current_args} offers {call}"


def step_faults(call, step, past):
    if call.deed != _asked(step.node, step.tool, step.args):
        yield f"wrong result: {step.node} asked to {step.tool} {step.args}, and got {call}"
    if call in past:
        yield f"swallowed: {call} answers two requests on one line of history"


def no_longer_holding(world, call, where, past):
    """A cancellation that found nothing was no undo. Else a fork of "cancel, then book" would do both again."""
    if not call.stands:
        yield f"taken back: {call} is {where}"
    if call.deed.verb == "cancel":
        for booking in world.standing(call.deed.place):
            if booking.happened_at > call.happened_at and (booking in past or not call.in_vain):
                yield f"swallowed: {call} is {where}, although {booking} was made since"


def _asked(node, verb, args):
    return Deed(shop_at(node), verb, args["room"])


def _cancellation_in_doubt(effects, call):
    """Until someone looks, Branchline cannot know that the booking has gone."""
    return any(
        (effect.tool, effect.args["room"]) == ("cancel", call.deed.room) and effect.status in UNSETTLED
        for effect in effects
    )
