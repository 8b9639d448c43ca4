from branchline.ui.settings import show_settings

show_settings()
