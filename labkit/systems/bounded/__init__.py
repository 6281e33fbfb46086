"""The bounded agent. Start at `graph.py`."""
