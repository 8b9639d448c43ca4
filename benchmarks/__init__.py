"""Branchline beside plain LangGraph and its dev server: python -m benchmarks --help"""
