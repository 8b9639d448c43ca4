"""Starting and running threads: leases, events, the clock and what a run leaves."""
