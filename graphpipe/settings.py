"""The base of every typed config section."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from graphpipe.errors import ConfigError


def _split(names: Any) -> Any:
    return [name.strip() for name in names.split(",")] if isinstance(names, str) else names


Names = Annotated[list[str], BeforeValidator(_split)]
"""A list, which may also be typed as `a` or `a,b`."""


class Settings(BaseModel):
    """Immutable options that refuse unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Validate what a user wrote; a `ConfigError` has a line for each mistake."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise ConfigError("\n".join(map(_describe, error.errors()))) from None

    def describe(self) -> dict[str, Any]:
        """The settings as a manifest holds them."""
        return self.model_dump(mode="json")

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        if isinstance(values, Mapping):
            for key in values:
                if key not in cls.model_fields:
                    raise ValueError(unknown("key", key, cls.model_fields))
        return values


def unknown(noun: str, given: str, allowed: Any) -> str:
    """A message for a name that is not among the allowed ones."""
    close = get_close_matches(str(given).lower(), list(allowed), n=1)
    guess = f" (did you mean {close[0]!r}?)" if close else ""
    return f"unknown {noun} {given!r}{guess}; the choices are: {', '.join(allowed) or 'none'}"


def _describe(mistake: Mapping[str, Any]) -> str:
    key = ".".join(str(part) for part in mistake["loc"] if "[" not in str(part))
    message: str = mistake["msg"].removeprefix("Value error, ")
    if mistake["type"] not in ("value_error", "missing"):
        message += f", but got {mistake['input']!r}"
    return f"{key}: {message}" if key else message
