"""serve."""

import os
import sys
import tempfile
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from mindmatter._errors import InputError

from ._preflight import free_address
from ._settings import PREFIX, load_settings


def serve(
    host: Annotated[str | None, Option(help="Default: 127.0.0.1.")] = None,
    port: Annotated[int | None, Option(help="For HTTP. Default: 3000.")] = None,
    grpc_port: Annotated[int | None, Option(help="0 turns gRPC off. Default: 50051.")] = None,
    model: Annotated[Path | None, Option(help="A bundle. Default: the shipped one.")] = None,
    overrides: Annotated[Path | None, Option(help="Labels that win over the model.")] = None,
    device: Annotated[Literal["auto", "cuda", "cpu"] | None, Option(help="Default: auto.")] = None,
    workers: Annotated[int | None, Option(help="Processes, which share the cores. Default: 1.")] = None,
    no_table: Annotated[bool, Option("--no-table", help="Score every word live.")] = False,
    max_batch_tokens: Annotated[int | None, Option(help="1 means no batching. Default: by device.")] = None,
) -> None:
    """Serve a model over HTTP and gRPC. Each option is also a variable, such as MINDMATTER_GRPC_PORT."""
    settings = load_settings(
        host=host,
        port=port,
        grpc_port=grpc_port,
        model=model,
        overrides=overrides,
        device=device,
        workers=workers,
        no_table=no_table or None,
        max_batch_tokens=max_batch_tokens,
    )
    if settings.port == settings.grpc_port:
        raise InputError("--port and --grpc-port must differ.")
    settings.host = free_address(settings.host, settings.port, "--port")
    settings.model = settings.model and settings.model.expanduser().resolve()
    settings.overrides = settings.overrides and settings.overrides.expanduser().resolve()
    os.environ.update({PREFIX + name.upper(): str(value) for name, value in settings if value is not None})
    # BentoML imports from its working folder, and empties its metrics folder at start. A fresh home keeps
    # the user's files, and any other running service, out of both.
    with tempfile.TemporaryDirectory(prefix="mindmatter-") as home:
        os.environ.update(BENTOML_DO_NOT_TRACK="true", BENTOML_HOME=home)
        os.chdir(home)
        from _bentoml_impl.server.serving import serve_http

        from ._bento import Mindmatter

        Mindmatter.inject_config()  # type: ignore[attr-defined]
        address = f"[{settings.host}]" if ":" in settings.host else settings.host
        grpc = f", gRPC on {address}:{settings.grpc_port}" if settings.grpc_port else ""
        print(f"Starting: HTTP on http://{address}:{settings.port}{grpc}", file=sys.stderr, flush=True)
        serve_http(
            "mindmatter_service._bento:Mindmatter", home, settings.host, settings.port, timeout_graceful_shutdown=28
        )
