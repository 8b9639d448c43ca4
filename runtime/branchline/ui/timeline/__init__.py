"""The timeline of a thread, the state at each of its points, comparison, and the replay file."""
