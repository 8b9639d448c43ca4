"""The timeline of a thread, the state at each of its points, comparison, and the replay file."""

from branchline.ui.timeline.widgets import compare, replay_button, state_panel, timeline

__all__ = ["compare", "replay_button", "state_panel", "timeline"]
