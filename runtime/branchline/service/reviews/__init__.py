"""What people decide: the inbox, decisions, resuming, undo, notices and the audit trail."""
