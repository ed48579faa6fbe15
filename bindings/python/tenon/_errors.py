from enum import IntEnum


class Status(IntEnum):
    INVALID = 1
    UNSUPPORTED = 2
    NOT_FOUND = 3
    OUT_OF_MEMORY = 4
    LIMIT_EXCEEDED = 5
    CANCELLED = 6
    INTERNAL = 7
    IO_ERROR = 8
    DEADLINE_EXCEEDED = 9


class TenonError(Exception):
    """Whatever Tenon refuses or fails to do. The objects that were used still work."""

    def __init__(self, status: Status, message: str) -> None:
        super().__init__(status, message)
        self.status, self.message = status, message

    def __str__(self) -> str:
        return f"{self.status.name}: {self.message}"
