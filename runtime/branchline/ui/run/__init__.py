"""The Run and Inbox pages, and the conversation panel that other pages can embed."""

from branchline.ui.run.try_it import try_panel

__all__ = ["try_panel"]
