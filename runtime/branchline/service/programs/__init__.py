"""Flows on disk, their versions, compiling them, and the model settings."""
