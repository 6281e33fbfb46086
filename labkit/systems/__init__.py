"""The systems. Each is a function, in a file of its name, that takes a question and returns a `Trace`."""

BENCHED = ("chain", "react", "classic", "native", "bounded")  # What a bench runs by default.
NAMES = (*BENCHED, "narrow")
ON_A_BANK = ("chain", "bounded", "narrow")  # The others take any tools.
MAX_QUESTION_CHARACTERS = 20_000
