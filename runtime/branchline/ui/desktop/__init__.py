"""`branchline --desktop`: the app in a window of its own."""
