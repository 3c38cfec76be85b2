"""What an operator tells the user besides its result. Both are shown as the library's own are."""

import warnings

import autorig


def warn(text: str) -> None:
    warnings.warn(text, autorig.ModelWarning, stacklevel=2)


class Refusal(Exception):
    """The scene is not one that the operator can work on."""

    def __init__(self, problem: str, fix: str) -> None:
        super().__init__(f"{problem}: {fix}")
        self.problem, self.fix = problem, fix
