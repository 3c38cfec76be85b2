"""The error of a scene that an operator cannot work on."""


class Refusal(Exception):
    def __init__(self, problem: str, fix: str) -> None:
        super().__init__(f"{problem}: {fix}")
        self.problem, self.fix = problem, fix
