"""The course's worked example. Only the commands and the front pages import it."""

SYSTEM_NAMES = ("chain", "react", "classic", "native", "bounded", "narrow")
