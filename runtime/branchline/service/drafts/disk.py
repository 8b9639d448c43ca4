"""Writing flow files safely, naming new ones, and reading what git has of them."""

import os
import re
import shutil
import subprocess
import unicodedata
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from branchline.errors import Refused
from branchline.language.files import MAX_FILE_BYTES, decode, encoding_of
from branchline.language.values import storable

MAX_NAME_CHARACTERS = 60

_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|com[0-9]|lpt[0-9]", re.IGNORECASE)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Refused(f"cannot write {error.filename or path}: {error.strerror}") from None


def write_atomically(path: Path, content: bytes) -> None:
    """A reader or a crash finds the old bytes or the new ones. A link stays a link, and the mode stays."""
    path = path.resolve()
    aside = path.with_name(f".{uuid.uuid4().hex}.tmp")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with aside.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if path.exists():
                shutil.copymode(path, aside)
            aside.replace(path)
        finally:
            aside.unlink(missing_ok=True)


def encoded_like(path: Path, text: str) -> bytes:
    """The text in the encoding, and with the byte order mark, that the file has now."""
    codec, mark = "utf-8", b""
    if path.is_file():
        with path.open("rb") as file:
            codec, mark = encoding_of(file.read(4))
    content = mark + str(storable(text)).encode(codec)
    if len(content) > MAX_FILE_BYTES:
        raise Refused(f"the text is over {MAX_FILE_BYTES:,} bytes; split the flow into subflows")
    return content


def safe_id(name: str) -> str:
    """A file stem that is one plain name on every system: "My trip" gives My_trip."""
    title = re.sub(r"\.ya?ml$", "", unicodedata.normalize("NFC", name.strip()), flags=re.IGNORECASE)
    kept = "".join(sign if sign == "-" or unicodedata.category(sign)[0] in "LMN" else "_" for sign in title)
    stem = re.sub("_+", "_", kept).strip("_-")
    if not stem or _WINDOWS_DEVICE.fullmatch(stem):
        raise Refused(f"{name[:80]!r} cannot be a file's name; use a few letters or digits, such as trip_planner")
    if len(stem) > MAX_NAME_CHARACTERS:
        raise Refused(f"a flow's name has at most {MAX_NAME_CHARACTERS} characters")
    return stem


def text_at_head(path: Path) -> str | None:
    """The committed text: "" for a file that is new, and None with no git or no repository."""

    def git(*arguments: str) -> bytes | None:
        try:
            done = subprocess.run(["git", *arguments], cwd=path.parent, capture_output=True, timeout=10, check=True)
        except (OSError, subprocess.SubprocessError):
            return None
        return done.stdout

    if (content := git("cat-file", "blob", f"HEAD:./{path.name}")) is not None:
        return decode(content, f"{path.name} at HEAD")
    return "" if git("rev-parse", "--show-toplevel") else None
