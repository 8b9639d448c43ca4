"""A thread's past: timeline, branches, forks, comparison, redaction and retention."""
