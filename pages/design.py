from branchline.ui.design.page import show_design_page

show_design_page()
