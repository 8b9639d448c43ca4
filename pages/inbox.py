"""Every question that waits for a person."""

from branchline.ui.run.page import show_inbox

show_inbox()
