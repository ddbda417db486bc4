"""The gRPC transport."""

import time
from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import Any

import grpc
import orjson
from google.protobuf.message import DecodeError
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from mindmatter._errors import InputError

from . import _metrics, classifier_pb2
from ._core import METHODS, Core, Reply
from ._refusals import RETRY_AFTER, STATUS, Refusal, as_refusal

_SERVICE = classifier_pb2.DESCRIPTOR.services_by_name["Classifier"]
DRAIN_SECONDS = 30


class Grpc:
    def __init__(self, core: Core) -> None:
        self._core, settings = core, core.settings
        self._health = health.aio.HealthServicer()
        self._server = grpc.aio.server(
            options=[
                ("grpc.max_receive_message_length", settings.max_body_bytes),
                # Workers share the port. A lone worker must not, or a second service could join it unnoticed.
                ("grpc.so_reuseport", int(settings.workers > 1)),
            ]
        )

    async def start(self) -> None:
        # The handlers parse messages themselves, so that a malformed one is the caller's error.
        handlers = {
            name: grpc.unary_unary_rpc_method_handler(partial(self._unary, name)) for name in [*METHODS, "Info"]
        }
        handlers["ClassifyStream"] = grpc.stream_stream_rpc_method_handler(self._stream)
        self._server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(_SERVICE.full_name, handlers)])
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        await self._health.set(_SERVICE.full_name, health_pb2.HealthCheckResponse.SERVING)
        names = (_SERVICE.full_name, health.SERVICE_NAME, reflection.SERVICE_NAME)
        reflection.enable_server_reflection(names, self._server)
        host, port = self._core.settings.host, self._core.settings.grpc_port
        try:
            self._server.add_insecure_port(f"[{host}]:{port}" if ":" in host else f"{host}:{port}")
        except RuntimeError as error:
            raise InputError(f"Cannot listen for gRPC on {host}:{port}.") from error
        await self._server.start()

    async def stop(self) -> None:
        await self._health.enter_graceful_shutdown()
        await self._server.stop(DRAIN_SECONDS)

    async def _unary(self, method: str, message: bytes, context: Any) -> bytes:
        return await self._answer(method, message, context, await self._admit(context))

    async def _stream(self, messages: AsyncIterator[bytes], context: Any) -> AsyncIterator[bytes]:
        request_id = await self._admit(context)
        async for message in messages:
            yield await self._answer("Classify", message, context, request_id)

    async def _admit(self, context: Any) -> str:
        metadata = dict(context.invocation_metadata())
        request_id = self._core.request_id(metadata.get("x-request-id"))
        await context.send_initial_metadata([("x-request-id", request_id)])
        try:
            self._core.authorize(metadata.get("authorization"), metadata.get("x-api-key"))
        except Refusal as refusal:
            await _abort(context, refusal)
        return request_id

    async def _answer(self, method: str, message: bytes, context: Any, request_id: str) -> bytes:
        started, described = time.perf_counter(), _SERVICE.methods_by_name[method]
        render = partial(_render, getattr(classifier_pb2, described.output_type.name))
        try:
            fields = _parse(getattr(classifier_pb2, described.input_type.name), message)
            if method == "Info":
                reply = render(self._core.info())
            else:
                reply = await self._core.answer(METHODS[method].model_validate(fields), render)
        except Exception as error:
            refusal = as_refusal(error, request_id)
        else:
            _metrics.latency("grpc", method).observe(time.perf_counter() - started)
            return reply
        return await _abort(context, refusal)


def _parse(kind: Any, message: bytes) -> dict[str, Any]:
    try:
        request = kind.FromString(message)
    except DecodeError as error:
        raise InputError(f"malformed message: {error}") from None
    fields = {field.name: value for field, value in request.ListFields()}
    if hasattr(request, "words"):
        fields["words"] = list(request.words)
    if hasattr(request, "entries"):
        fields["entries"] = [{"word": entry.word, "gloss": entry.gloss} for entry in request.entries]
    return fields


def _render(kind: Callable[..., Any], reply: Reply) -> bytes:
    """Going through the JSON makes the two transports' answers equal by construction."""
    return kind(**orjson.loads(orjson.dumps(reply))).SerializeToString()


async def _abort(context: Any, refusal: Refusal) -> bytes:
    _metrics.refusals("grpc", refusal.kind).inc()
    metadata = [("error-type", refusal.kind)] + [("retry-after", RETRY_AFTER)] * (refusal.kind == "busy")
    return await context.abort(grpc.StatusCode[STATUS[refusal.kind][1]], refusal.message, tuple(metadata))
