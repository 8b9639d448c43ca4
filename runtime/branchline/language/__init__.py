"""The flow language: YAML text in, a typed and checked flow out. Nothing here imports LangGraph."""
