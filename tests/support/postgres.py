"""A throw-away PostgreSQL server, from the binaries that are installed."""

import os
import shutil
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg

from support.running_app import free_port


def find_binaries():
    if named := os.environ.get("POSTGRES_BIN"):
        return Path(named)
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True), shutil.which("initdb")]
    return Path(found[0]).resolve().parent if found[0] else None


class PostgresServer:
    def __init__(self, binaries):
        self._binaries, self.port = binaries, free_port()
        self._folder = Path(tempfile.mkdtemp(prefix="branchline-postgres-"))
        # The server refuses to run as root.
        self._user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None

    def __enter__(self):
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        settings = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"
        self._run("pg_ctl", "start", "--wait", "--log", self._folder / "log", "-o", settings)

    def stop(self):
        self._run("pg_ctl", "stop", "--wait", "--mode=fast")

    def become_standby(self):
        self.stop()
        (self._folder / "data" / "standby.signal").touch()
        self.start()

    def url(self, name="postgres"):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{name}"

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def _run(self, program, *arguments):
        command = [self._binaries / program, "--pgdata", self._folder / "data", *arguments]
        subprocess.run(command, check=True, user=self._user, cwd=self._folder, stdout=subprocess.DEVNULL)
