"""The systems. Each is a function, in a file of its name, that takes a question and returns a `Trace`."""

MAX_QUESTION_CHARACTERS = 20_000
