from branchline.ui.memory.page import show_memory_page

show_memory_page()
