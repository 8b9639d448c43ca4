"""One module for each family of commands. A command returns its exit status, or None for 0."""
