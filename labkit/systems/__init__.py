"""The systems. Each is a function, in a file of its name, that takes a question and returns a `Trace`."""

BENCHED = ("chain", "react", "classic", "native", "bounded")  # What a bench runs by default.
NAMES = (*BENCHED, "narrow")
MAX_QUESTION_CHARACTERS = 20_000
