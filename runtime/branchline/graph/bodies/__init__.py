"""Tool bodies. Preparing one does everything that can fail before the world is touched."""
