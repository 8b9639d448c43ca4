"""Long-term memory: LangGraph's store holds the values, and our tables add a history and an index."""
