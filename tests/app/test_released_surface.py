from pathlib import Path

from support.surface import facts

RELEASED = Path(__file__).parents[1] / "stored" / "surface.txt"


def test_every_released_call_command_flag_and_route_is_still_there():
    released = set(RELEASED.read_text(encoding="utf-8").splitlines())
    assert "Workspace.fork needs (thread, at)" in released
    assert released - set(facts()) == set()
