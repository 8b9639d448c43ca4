"""Where threads, checkpoints, the ledger and memories are kept."""
