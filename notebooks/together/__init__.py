"""The code behind lesson 9. Start at `team.py`."""
