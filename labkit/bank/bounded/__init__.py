"""`bounded` on a bank's text tools, as a LangGraph graph. Start at `graph.py`."""
