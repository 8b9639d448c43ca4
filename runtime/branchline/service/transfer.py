"""Moving from one database to another."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from branchline.errors import NotFound
from branchline.language.files import exists
from branchline.storage.connect import connect
from branchline.storage.copying import copy_database


def copy_everything(source: str, target: str, on_progress: Callable[[str], None]) -> dict[str, int]:
    """Each is a location as for --db. Returns how many threads, checkpoints and memories were copied."""
    if "://" not in source and not (exists(path := Path(source).expanduser()) and path.is_file()):
        raise NotFound(f"there is no database at {source}. The default one is .branchline/branchline.db")
    if target == "memory":
        raise NotFound("a copy in memory would end with this command. Name a file or a postgresql:// URL")
    with closing(connect(source, upgrade=False)) as old, closing(connect(target)) as new:
        return copy_database(old, new, on_progress)
