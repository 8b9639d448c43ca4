"""Chat with a flow, decide its pauses, and fork its timeline."""

from branchline.ui.run.page import show_run

show_run()
