"""Compiles a flow into a LangGraph StateGraph."""
