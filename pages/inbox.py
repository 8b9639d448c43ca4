"""Every question that waits for a person."""

from branchline.ui.run.inbox import show_inbox

show_inbox()
