"""The flows that the machine runs: one job, booking and cancelling rooms, in each shape and after each edit."""

import json
from dataclasses import dataclass
from functools import cache

SHAPES = ("node", "agent", "map", "subflows")
VERBS = ("book", "cancel")
SHOPS = ("left", "right")
_STATE = {
    "verb": "string",
    "shop": "string",
    "rooms": "list",
    "receipts": {"type": "list", "reducer": "append"},
}
_APPROVAL = {
    "by": ["role:finance"],
    "not_requester": True,
    "quote": {"tool": "price"},
    "impact": "Costs {{ quote }}",
    "expires": "1h",
}


@dataclass(frozen=True)
class Edition:
    """The project's files at one time."""

    shape: str = "node"
    idempotent: bool = False
    # How many of `VERBS` have an approval.
    approvals: int = 0
    # Nodes have `retry` and `on_error`.
    fallback: bool = False
    # The bodies are LangChain tools, which bring their own arguments.
    langchain: bool = False
    # 1: the code is in another file. 2: the tool nodes are in a subflow as well.
    moves: int = 0
    renamed_argument: bool = False

    @property
    def guarded(self):
        return frozenset(VERBS[: self.approvals])

    @property
    def most_moves(self):
        return 2 if self.shape == "node" else 1

    def rooms_of(self, rooms):
        return list(rooms if self.shape in ("agent", "map") else rooms[:1])


def shop_at(node):
    """A subflow's node is named after its shop."""
    return next((shop for shop in SHOPS if node.startswith(f"{shop}/")), "main")


@cache
def files_of(edition):
    if edition.shape == "subflows":
        flows = {"job.yaml": _caller({shop: f"{shop}/desk.yaml" for shop in SHOPS})}
        flows |= {f"{shop}/desk.yaml": _worker(edition) for shop in SHOPS}
        folders = {f"{shop}/": shop for shop in SHOPS}
    elif edition.moves == 2:
        flows, folders = {"job.yaml": _caller({"inner": "inner.yaml"}), "inner.yaml": _worker(edition)}, {"": "main"}
    else:
        flows, folders = {"job.yaml": _worker(edition)}, {"": "main"}
    code = {folder + file: _code(edition, shop) for folder, shop in folders.items() for file in ("desk.py", "moved.py")}
    return code | {name: json.dumps(flow) for name, flow in flows.items()}


def _code(edition, shop):
    how = f"langchain={edition.langchain}, renamed={edition.renamed_argument}"
    bodies = [f"{verb} = body({shop!r}, {verb!r}, {how})" for verb in VERBS]
    return "\n".join(["from machine.desks import body, price", *bodies])


def _caller(subflows):
    given = {"verb": "{{ verb }}", "rooms": "{{ rooms }}"}
    nodes = {name: {"type": "flow", "flow": file, "input": given} for name, file in subflows.items()}
    return {"state": _STATE, "start": _chosen_by("shop", list(nodes)), "nodes": nodes}


def _chosen_by(field, nodes):
    return [*({"if": f"{field} == '{node}'", "to": node} for node in nodes[:-1]), {"to": nodes[-1]}]


def _worker(edition):
    flow = {"state": _STATE, "tools": _tools(edition)}
    care = {"timeout": 30} | ({"retry": 1, "on_error": "sorry"} if edition.fallback else {})
    sorry = {"sorry": {"type": "reply", "text": "That failed."}} if edition.fallback else {}
    if edition.shape == "agent":
        return flow | {"nodes": {"clerk": {"type": "agent", "tools": VERBS} | care} | sorry, "demo": _script()}
    nodes = {verb: _step(edition, verb) | care for verb in VERBS}
    return flow | {"start": _chosen_by("verb", VERBS), "nodes": nodes | sorry}


def _step(edition, verb):
    call = {"type": "tool", "tool": verb, "output": "receipts"}
    if edition.shape == "map":
        return {"type": "map", "over": "{{ rooms }}", "as": "room", "node": call | {"args": {"room": "{{ room }}"}}}
    return call | {"args": {"room": "{{ rooms[0] }}"}}


def _script():
    return [{"after": verb, "text": "Done."} for verb in VERBS] + [
        {
            "if": f"verb == '{verb}' and rooms | length == {size}",
            "calls": [{"tool": verb, "args": {"room": f"{{{{ rooms[{n}] }}}}"}} for n in range(size)],
        }
        for verb in VERBS
        for size in (1, 2)
    ]


def _tools(edition):
    file = "moved.py" if edition.moves else "desk.py"
    tools = {"price": {"python": f"{file}:price"}} if edition.approvals else {}
    for verb in VERBS:
        tools[verb] = {"python": f"{file}:{verb}", "inject": {"key": "{{ idempotency_key }}"}, "description": verb}
        tools[verb] |= {"approval": _APPROVAL} if verb in edition.guarded else {"effect": True}
        tools[verb] |= {} if edition.langchain else {"args": {"room": "string"}}
        tools[verb] |= {"idempotent": edition.idempotent}
    tools["book"]["undo"] = {"tool": "cancel", "args": {"room": "{{ args.room }}"}}
    return tools
