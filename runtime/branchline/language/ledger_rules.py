"""The ledger's states and rules, with no storage and no running. `identities.py` says when two calls are the same.

    started --success--> done --its undo is done--> undone
       |  \\--refusal--> failed      (only if that proves that nothing happened)
       \\--anything else--> unknown --a person gives it up--> failed

A new attempt leads from `unknown` or `failed` back to `started`. A success of any attempt leads from them to `done`.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from branchline.language.identities import Likeness
from branchline.records import Effect, EffectStatus, Json

UNSETTLED: tuple[EffectStatus, ...] = ("started", "unknown")
_UNDO_KEY = "-undo"


@dataclass(frozen=True)
class EffectRow:
    """An effect, with where it ran."""

    effect: Effect
    thread: str
    node: str
    flow_version: str
    # The values that its undo's templates read; None when it has no undo.
    undo_scope: dict[str, Json] | None


@dataclass(frozen=True)
class Recorded:
    """An effect, with the call to compare: its own, or its undo."""

    effect: Effect
    likeness: Likeness


@dataclass(frozen=True)
class CallState:
    """What is known of one call. Its attempts count from 1."""

    status: EffectStatus = "started"
    attempts: int = 1
    # The attempts that are known to have done nothing.
    refused: frozenset[int] = frozenset()
    given_up: bool = False
    result: Json = None
    error: str | None = None

    @property
    def happened(self) -> bool:
        return self.status in ("done", "undone")


def after_start(state: CallState, attempt: int) -> CallState:
    """Another attempt follows `attempt`, unless one has turned out to be a success."""
    if state.happened or state.attempts != attempt:
        return state
    # A person's word closes the earlier attempts once it was given in sight of a refusal. Else an undo that is
    # refused for good could never be settled.
    closed = state.status == "failed" and (not state.given_up or attempt in state.refused)
    return CallState("started", attempt + 1, frozenset(range(1, attempt + 1)) if closed else state.refused)


def after_success(state: CallState, attempt: int, result: Json) -> CallState:
    if not success_settles(state, attempt):
        return state
    return replace(state, status="done", given_up=False, result=result, error=None)


def success_settles(state: CallState, attempt: int) -> bool:
    """Whichever attempt it was, and however late: it knows better than a person who gave the call up."""
    return not state.happened


def after_refusal(state: CallState, attempt: int, error: str) -> CallState:
    if state.status not in UNSETTLED:
        return state
    state = replace(state, refused=state.refused | {attempt})
    if refusal_is_proof(state, attempt):
        return replace(state, status="failed", error=error)
    return after_silence(state, attempt, error)


def refusal_is_proof(state: CallState, attempt: int) -> bool:
    """A server may refuse an attempt just because another is still running."""
    return attempt == state.attempts and state.refused.issuperset(range(1, attempt))


def after_silence(state: CallState, attempt: int, error: str) -> CallState:
    """The attempt raised, timed out, was stopped or died with its process."""
    if (state.status, state.attempts) != ("started", attempt):
        return state
    return replace(state, status="unknown", error=error)


def after_giving_up(state: CallState, reason: str) -> CallState:
    return state if state.happened else replace(state, status="failed", given_up=True, error=reason)


def doubt_in_the_way(same_calls: Iterable[Effect], *, in_a_run: bool) -> Effect | None:
    """While a call is in doubt, the same call runs by no other way. In a run, one that has started is under way."""
    for effect in same_calls:
        if effect.status == "unknown" or (effect.status == "started" and (not in_a_run or is_undo(effect))):
            return effect
    return None


def still_stands(effect: Effect, made_since: Iterable[int], in_this_line: Iterable[int]) -> bool:
    """Whether a recorded call can stand for the same call now. `made_since` are the later effects that it would undo.

    A call that took nothing back only gives way to an effect of the very line of history that repeats it.
    """
    later = set(made_since)
    return not (later if effect.undo_of is not None else later.intersection(in_this_line))


def takes_back(undone_by_the_call: Iterable[Effect]) -> list[int]:
    """A flow's call that is the `undo` of some effects takes one back: the first of these that stands at its end."""
    return sorted((effect.id for effect in undone_by_the_call if effect.status == "done"), reverse=True)


def undo_key(original: Effect) -> str:
    return original.key + _UNDO_KEY


def is_undo(effect: Effect) -> bool:
    """Made by `undo`, where another effect with an `undo_of` is a flow's own call."""
    return effect.key.endswith(_UNDO_KEY)
