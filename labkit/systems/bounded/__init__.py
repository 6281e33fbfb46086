"""The bounded agent: the model writes one plan, and code checks it and runs it. Start at `run.py`."""
