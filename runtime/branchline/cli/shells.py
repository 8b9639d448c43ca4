"""Command lines that mean the same in sh, cmd and PowerShell 5, and JSON that one of them has spoilt."""

import re

_BARE = re.compile(r"\w[\w./:@=+-]*")
# Double quotes are the only ones that all three know. Inside them, one shell or another still acts on these.
# PowerShell takes curly quotes for straight ones.
_ACTIVE = re.compile(r'["$`%!\\\u201c-\u201e]|^-')
# cmd leaves single quotes in, and both it and PowerShell 5 take the double ones out.
_MANGLED = re.compile(r"""'([{\[].*|.*'|\S*=.*)|\[?\{\s*[^\s"'{}:]+\s*:[^"]*|\[[^"]*[^\W\d][^"]*""", re.DOTALL)


def quoted(text: str, placeholder: str) -> str:
    """The text as one argument, or the placeholder if no quoting keeps it text in every shell."""
    if _ACTIVE.search(text):
        return placeholder
    return text if _BARE.fullmatch(text) else f'"{text}"'


def thread_command(command: str, thread: str, *rest: str) -> str:
    """Anyone can name a thread, and an administrator may paste this line, so the id must never run as code."""
    name = quoted(thread, "")
    if not name:
        escaped = re.sub(f"{_ACTIVE.pattern}|~", lambda found: "~" + found[0].encode().hex("~").upper(), thread)
        name = f'"{escaped}" --escaped'
    return " ".join(["branchline", command, name, *rest])


def unescaped(thread: str) -> str:
    from urllib.parse import unquote

    return unquote(thread.replace("~", "%"))


def looks_mangled(text: str) -> bool:
    return _MANGLED.fullmatch(text) is not None


def mangled_advice(other_form: str) -> str:
    return (
        f"The shell seems to have changed its quotes, as cmd and PowerShell 5 do. Write it without JSON: {other_form}"
    )
