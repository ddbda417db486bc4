"""Server settings. Each is also a MINDMATTER_* variable, which is how they reach the workers."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field, PositiveInt, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from mindmatter._errors import InputError, describe

PREFIX = "MINDMATTER_"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True)

    host: str = "127.0.0.1"
    port: int = Field(3000, ge=1, le=65535)
    grpc_port: int = Field(50051, ge=0, le=65535)
    model: Path | None = None
    overrides: Path | None = None
    device: Literal["auto", "cuda", "cpu"] = "auto"
    workers: int = Field(1, ge=1, le=256)
    no_table: bool = False
    max_batch_tokens: PositiveInt | None = None
    max_queue: PositiveInt = 4096
    max_words: PositiveInt = 10_000
    max_entries: PositiveInt = 1000
    max_texts: PositiveInt = 1000
    max_body_bytes: int = Field(2 << 20, ge=1, le=1 << 30)
    api_key: str | None = Field(None, repr=False)

    @field_validator("port", "grpc_port", mode="before")
    @classmethod
    def _no_service_link(cls, value: object) -> object:
        if isinstance(value, str) and "://" in value:
            raise ValueError(
                f"{value!r} is an address, not a port. Kubernetes sets this variable for a Service named mindmatter: "
                "put `enableServiceLinks: false` in the pod's spec"
            )
        return value


def load_settings(**given: Any) -> Settings:
    try:
        return Settings(**{name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        raise InputError(f"Bad setting (an option or a {PREFIX}* variable): {describe(error.errors())}") from None
