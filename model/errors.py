"""The one error that is the user's to fix."""

from pydantic import ValidationError


class InputError(ValueError):
    """A text, setting or prompt that cannot be used. The message names the cause."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message, field)
        self.message = message
        self.field = field

    def __str__(self) -> str:
        return self.message

    @classmethod
    def from_validation(cls, error: ValidationError) -> "InputError":
        """The first of pydantic's complaints, as a sentence that names its field."""
        first = error.errors()[0]
        cause = first.get("ctx", {}).get("error")
        if isinstance(cause, InputError):
            return cause
        field = next((part for part in reversed(first["loc"]) if isinstance(part, str)), None)
        reason = "There is no such setting" if first["type"] == "extra_forbidden" else first["msg"]
        reason = reason.replace("String should", "It should")
        return cls(f"{field}: {reason}." if field else f"{reason}.", field)
