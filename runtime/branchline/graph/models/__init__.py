"""The models that answer nodes: an OpenAI-compatible server, or the flow's own demo rules."""
