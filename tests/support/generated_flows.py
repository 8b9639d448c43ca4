"""Hypothesis strategies for flows that need no model."""

from hypothesis import strategies as st

from support.bank import CUT_OFF, DECLINED, DECLINED_ONCE

BANK = "from support.bank import fee, pay\n"
AMOUNTS = st.sampled_from([1, 2, 5, 1, 2, 5, DECLINED, DECLINED_ONCE, DECLINED, DECLINED_ONCE, CUT_OFF])

_STATE = {
    "amount": {"type": "integer", "default": 1},
    "ok": "boolean",
    "why": "string",
    "rounds": {"type": "integer", "reducer": "add"},
    "trail": {"type": "list", "reducer": "append"},
}
_ASKING = {"message": "{{ args.site }} {{ args.amount }}"}
_KINDS = {
    "effect": {"effect": True},
    "gated": {"approval": _ASKING},
    "large": {"approval": _ASKING | {"if": "args.amount > 2"}},
    "quoted": {"approval": _ASKING | {"quote": {"tool": "fee", "args": {"amount": "{{ args.amount }}"}}}},
    "gated_read": {"approval": _ASKING, "effect": False},
    "read": {},
}
_TOOLS = {"fee": {"args": {"amount": "integer"}, "python": "bank.py:fee"}} | {
    name: {"args": {"site": "string", "amount": "integer"}, "python": "bank.py:pay", **keys}
    for name, keys in _KINDS.items()
}
_CONDITIONS = ["ok", "not ok", "amount > 2", "false not in trail", "trail | length > 1", "4 // (amount - 2) > 0"]
_DEEPEST = 2
APPROVAL_IN_A_MAP = {
    "flow.yaml": {
        "tools": _TOOLS,
        "nodes": {
            "each": {"type": "map", "over": [1], "node": {"type": "approval"}, "next": "pay"},
            "pay": {"type": "tool", "tool": "effect", "args": {"site": "pay", "amount": 1}},
        },
    }
}


@st.composite
def flows(draw):
    """Each file's data, by its name. The flow itself is flow.yaml."""
    files = {}
    _Writer(draw, files, "flow", 0).write()
    return files


class _Writer:
    """Edges lead only to later nodes, but for a loop that counts its rounds."""

    def __init__(self, draw, files, name, depth):
        self._draw, self._files, self._name, self._depth = draw, files, name, depth

    def write(self):
        names = [
            f"n{number}" for number in range(self._draw(st.integers(2, 5) if not self._depth else st.integers(1, 3)))
        ]
        nodes = {}
        for place, name in enumerate(names):
            nodes |= self._part(name, [*names[place + 1 :], "end"], names[0])
        flow = {"state": _STATE, "tools": _TOOLS, "nodes": nodes}
        for key in ("interrupt_before", "interrupt_after"):
            if self._one_in(6):
                flow[key] = [self._pick(*names)]
        if self._one_in(5):
            flow["start"] = self._next([*names, "end"])
        self._files[f"{self._name}.yaml"] = flow

    def _pick(self, *choices):
        return self._draw(st.sampled_from(choices))

    def _one_in(self, count):
        return self._pick(*[False] * (count - 1), True)

    def _next(self, later):
        if not self._one_in(3):
            return later[0]
        return [{"if": self._pick(*_CONDITIONS), "to": self._pick(*later)}, {"to": later[0]}]

    def _part(self, name, later, first):
        kinds = ["tool", "approval", "map", "set", "tool", "reply", "ask", "map", "arms", "loop"]
        kind = self._pick(*kinds, *["flow", "flow"] * (self._depth < _DEEPEST))
        if kind == "loop":
            again = [{"if": "rounds < 2", "to": first}, {"to": later[0]}]
            return {name: {"type": "set", "values": {"rounds": 1}, "next": again}}
        if kind == "arms":
            return self._arms(name, later)
        node = self._node(kind, name, "trail" if self._one_in(3) else None) | {"next": self._next(later)}
        if self._one_in(3):
            node["retry"] = 1
        # An export does not wait for the other arms and items of a subflow that has failed, and says so.
        if len(later) > 1 and not self._runs_side_by_side(node) and self._one_in(2):
            node["on_error"] = self._pick(*later[:-1])
        if kind == "tool" and self._one_in(2) and "approval" in _TOOLS[node["tool"]]:
            node["on_reject"] = self._pick(*later)
        return {name: node}

    def _runs_side_by_side(self, node):
        inner = self._files[node["flow"]]["nodes"].values() if node["type"] == "flow" else []
        return any(each["type"] == "map" or "join" in each or self._runs_side_by_side(each) for each in inner)

    def _arms(self, name, later):
        arms = {
            f"{name}{side}": self._node(self._pick("tool", "approval"), name + side, "trail") | {"next": f"{name}j"}
            for side in "ab"
        }
        meeting = {"type": "set", "values": {"trail": "met"}, "join": True, "next": self._next(later)}
        return {name: {"type": "set", "values": {}, "next": list(arms)}, **arms, f"{name}j": meeting}

    def _node(self, kind, name, shared, amount=None):
        """Beside other tasks, a node writes only to the `shared` field."""
        site = f"{self._name}.{name}"
        amount = amount or self._draw(st.just("{{ amount }}") | AMOUNTS)
        match kind:
            case "tool":
                output = {"output": shared or "amount"} if self._one_in(2) else {}
                return {"type": kind, "tool": self._pick(*_KINDS), "args": {"site": site, "amount": amount}} | output
            case "approval":
                keys = {"output": shared or "ok"} if self._one_in(2) else {}
                keys |= {"edit": ["amount"], "reason": "why"} if not shared and self._one_in(2) else {}
                return {"type": kind, "message": f"{site} {amount}"} | keys
            case "set":
                values = {shared: amount} if shared else self._pick({"amount": amount}, {"ok": True})
                return {"type": kind, "values": values}
            case "reply":
                return {"type": kind, "text": f"{site} {amount}"}
            case "ask":
                return {"type": kind, "message": site, "fields": ["amount"]}
            case "map":
                inner = self._node(self._pick("tool", "approval", "tool", "set"), name, "trail", "{{ item }}")
                return {"type": kind, "over": self._draw(st.lists(AMOUNTS, max_size=3, unique=True)), "node": inner}
        _Writer(self._draw, self._files, f"{self._name}_{name}", self._depth + 1).write()
        output = self._pick({}, {"ok": "ok"}, {"amount": "amount", "trail": "trail"})
        return {"type": "flow", "flow": f"{self._name}_{name}.yaml", "input": {"amount": amount}, "output": output}
