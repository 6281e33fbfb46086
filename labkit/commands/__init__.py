"""What the commands do. `labkit.commands.cli` holds their arguments."""
