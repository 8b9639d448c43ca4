"""Many clients on two API instances and one PostgreSQL, with one instance killed midway.

    python tests/load_harness.py [--clients 50] [--seconds 300]

Each client asks for payments and sends every decision to both instances at once, as a double click would. When an
instance does not answer, the client reads the thread's state from the other and carries on.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import httpx
from langgraph_sdk import get_sync_client

from branchline import Workspace
from support.postgres import PostgresServer, find_binaries
from support.world import PAY, World

GRACE_SECONDS = 120


def start_instance(db, world):
    command = [
        sys.executable,
        "-m",
        "branchline",
        "serve",
        "--port",
        "0",
        "--db",
        db,
        "--flows",
        world.folder,
        "--json",
    ]
    process = subprocess.Popen(command, stdout=subprocess.PIPE)
    return process, json.loads(process.stdout.readline())["url"]


class Client:
    def __init__(self, number, urls, world):
        self.number, self.world, self.dice = number, world, random.Random(number)
        self.instances = [get_sync_client(url=url, api_key=None) for url in urls]
        self.verdicts, self.accepted, self.outcomes = {}, [], Counter()

    def attempt(self, instance, request):
        try:
            result = request(instance)
        except httpx.HTTPStatusError as error:
            self.outcomes[error.response.status_code] += 1
        except Exception as error:
            if not isinstance(error, httpx.TransportError) and not isinstance(error.__cause__, httpx.TransportError):
                raise
            self.outcomes["unreachable"] += 1
            # As a load balancer would. The SDK spends seconds on each try at a dead address.
            self.instances = [each for each in self.instances if each is not instance] or self.instances
        else:
            self.outcomes[200] += 1
            return result
        return None

    def on_either(self, request):
        return self.attempt(self.dice.choice(self.instances), request)

    def work(self, until):
        while time.monotonic() < until:
            name = f"c{self.number}-{len(self.verdicts)}"
            self.verdicts[name] = self.dice.choice(["approve", "approve", "reject"])
            made = False
            while not (made and self.advance(name)):
                assert time.monotonic() < until + GRACE_SECONDS, f"thread {name} never finished: {self.outcomes}"
                made = made or self.on_either(
                    lambda sdk, name=name: sdk.threads.create(thread_id=name, if_exists="do_nothing")
                )

    def advance(self, name):
        """Take the next step that the thread's state calls for. True once it is finished."""
        thread = self.on_either(lambda sdk: sdk.threads.get(name))
        if thread is None or thread["status"] == "busy":
            time.sleep(0.05)
        elif not thread["values"]:
            self.on_either(lambda sdk: sdk.runs.wait(name, "flow", input={"messages": name}))
        elif thread["status"] == "error":
            self.outcomes["continued after the kill"] += 1
            self.on_either(lambda sdk: sdk.runs.wait(name, "flow"))
        elif thread["status"] == "interrupted":
            [[interrupt]] = thread["interrupts"].values()
            self.decide(name, interrupt["value"])
        return bool(thread and thread["values"] and thread["status"] == "idle")

    def decide(self, name, pause):
        decision = self.verdicts[name]
        if pause["kind"] == "unknown_outcome" and name in self.world.paid():
            decision = {"type": "respond", "message": f"paid {name}"}

        def click(instance):
            return self.attempt(
                instance, lambda sdk: sdk.runs.wait(name, "flow", command={"resume": {pause["id"]: decision}})
            )

        with ThreadPoolExecutor(2) as both:
            self.accepted += [pause["id"] for reply in both.map(click, (self.instances * 2)[:2]) if reply]


def count(db, world, clients):
    with Workspace(db, flows=world.folder) as ws:
        decisions = [entry for entry in ws.audit() if entry.action in ("approve", "reject", "respond")]
    stored = Counter(entry.result["pause"] for entry in decisions)
    asked = Counter(entry.thread for entry in decisions if entry.result["kind"] == "tool")
    accepted, paid = Counter(pause for client in clients for pause in client.accepted), Counter(world.paid())
    approved = {name for client in clients for name, verdict in client.verdicts.items() if verdict == "approve"}
    return {
        "faults": {
            "lost decisions": len(accepted.keys() - stored.keys()),
            "doubled decisions": sum(n - 1 for counter in (accepted, stored, asked) for n in counter.values()),
            "lost effects": len(approved - paid.keys()),
            "doubled effects": sum(n - 1 for n in paid.values()),
            "unapproved effects": len(paid.keys() - approved),
        },
        "threads": sum(len(client.verdicts) for client in clients),
        "decisions": len(decisions),
        "payments": len(paid),
        "requests": sum((client.outcomes for client in clients), Counter()),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=50)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--db", help="An empty PostgreSQL database. Default: a throw-away server.")
    options = parser.parse_args()
    with ExitStack() as stack:
        world = World(Path(stack.enter_context(tempfile.TemporaryDirectory())) / "flows")
        world.flow(PAY)
        db = options.db or stack.enter_context(PostgresServer(find_binaries())).new_database()
        processes, urls = zip(*(start_instance(db, world) for _ in range(2)), strict=True)
        for process in processes:
            stack.callback(process.wait)
            stack.callback(process.kill)
        clients = [Client(number, urls, world) for number in range(options.clients)]
        until = time.monotonic() + options.seconds
        with ThreadPoolExecutor(options.clients) as pool:
            working = [pool.submit(client.work, until) for client in clients]
            time.sleep(options.seconds / 2)
            processes[0].kill()
        for each in working:
            each.result()
        report = count(db, world, clients)
    print(json.dumps(report, indent=2))
    return int(any(report["faults"].values()))


if __name__ == "__main__":
    sys.exit(main())
