"""The Design page, and the read-only graph that shares its drawing."""
