"""What goes wrong, and what may have."""


class Error(Exception):
    """Bad input. It prints as the command's message does, and the model is as it was before the call."""

    problem: str
    """The file, the place in it and the cause."""
    fix: str | None
    """What to do about it."""

    def __init__(self, problem: str, fix: str | None = None) -> None:
        super().__init__(problem, fix)
        self.problem, self.fix = problem, fix

    def __str__(self) -> str:
        return f"{self.problem}\n  fix: {self.fix}" if self.fix else self.problem


class ModelWarning(UserWarning):
    """What the command would print as a warning. A report has the same texts in its `warnings`."""
