"""The flows of the folder, by the names that their files give them."""

from functools import lru_cache
from pathlib import Path

from branchline.errors import BranchlineError
from branchline.service.programs.folders import list_flows


def flow_names(folder: Path) -> dict[str, str]:
    """Each flow's name by its id. Where two flows share a name, as a copy does, their ids tell them apart."""
    names = {flow: _name(path) or flow for flow, path in list_flows(folder).items()}
    taken = list(names.values())
    return {flow: f"{name} ({flow})" if taken.count(name) > 1 else name for flow, name in names.items()}


def _name(path: Path) -> str:
    try:
        status = path.stat()
    except OSError:
        return ""
    return _name_in(path, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=1024)
def _name_in(path: Path, _modified: int, _size: int) -> str:
    from branchline.language.loading import load_file

    try:
        return load_file(path).flow.name
    except BranchlineError:
        return ""
