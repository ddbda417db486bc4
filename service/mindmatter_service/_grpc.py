"""The gRPC transport."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack
from functools import partial
from typing import Any

import grpc
import orjson
from google.protobuf.message import DecodeError
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from mindmatter._errors import InputError

from . import _metrics, classifier_pb2
from ._admission import LARGE_REPLY
from ._core import DRAIN_SECONDS, Core
from ._methods import METHODS, Method
from ._refusals import RETRY_AFTER, STATUS, Refusal, as_refusal
from ._replies import Reply

_SERVICE = classifier_pb2.DESCRIPTOR.services_by_name["Classifier"]
_LAST_SECONDS = 1  # for replies that are already on their way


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
        handlers = {}
        for method in METHODS:
            handlers[method.name] = grpc.unary_unary_rpc_method_handler(partial(self._unary, method))
            if method.stream:
                handlers[method.stream] = grpc.stream_stream_rpc_method_handler(partial(self._stream, method))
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
        """Take no new call, and end once those in progress are answered. No idle stream or `Watch` is waited for."""
        await self._health.enter_graceful_shutdown()
        stopping = asyncio.ensure_future(self._server.stop(DRAIN_SECONDS + _LAST_SECONDS))
        while not stopping.done() and (self._core.waiting or self._core.admission.unsent):
            await asyncio.wait([stopping], timeout=0.1)
        await self._server.stop(_LAST_SECONDS)
        await stopping

    async def _unary(self, method: Method, message: bytes, context: Any) -> bytes:
        reply = await self._answer(method, message, context, await self._admit(context))
        if len(reply) > LARGE_REPLY:
            held = ExitStack()
            held.enter_context(self._core.admission.sending(len(reply)))
            context.add_done_callback(lambda _: held.close())
        return reply

    async def _stream(self, method: Method, messages: AsyncIterator[bytes], context: Any) -> None:
        request_id = await self._admit(context)
        async for message in messages:
            reply = await self._answer(method, message, context, request_id)
            with self._core.admission.sending(len(reply)):
                await context.write(reply)

    async def _admit(self, context: Any) -> str:
        metadata = dict(context.invocation_metadata())
        request_id = self._core.request_id(metadata.get("x-request-id"))
        await context.send_initial_metadata([("x-request-id", request_id)])
        try:
            self._core.authorize(metadata.get("authorization"), metadata.get("x-api-key"))
        except Refusal as refusal:
            await _abort(context, refusal)
        return request_id

    async def _answer(self, method: Method, message: bytes, context: Any, request_id: str) -> bytes:
        started, described = time.perf_counter(), _SERVICE.methods_by_name[method.name]
        render = partial(_render, getattr(classifier_pb2, described.output_type.name))
        try:
            fields = _parse(getattr(classifier_pb2, described.input_type.name), message)
            reply = await self._core.answer(method, method.request.model_validate(fields), render)
        except Exception as error:
            refusal = as_refusal(error, request_id)
        else:
            _metrics.latency("grpc", method.name).observe(time.perf_counter() - started)
            return reply
        return await _abort(context, refusal)


def _parse(kind: Any, message: bytes) -> dict[str, Any]:
    try:
        request = kind.FromString(message)
    except DecodeError as error:
        raise InputError(f"malformed message: {error}") from None
    return _fields(request)


def _fields(message: Any) -> dict[str, Any]:
    """As JSON would have them: a list is there even when it is empty, and a nested message has all of its fields."""
    fields = {field.name: value for field, value in message.ListFields()}
    for field in message.DESCRIPTOR.fields:
        if field.is_repeated:
            fields[field.name] = [_whole(one) if field.message_type else one for one in getattr(message, field.name)]
    return fields


def _whole(message: Any) -> dict[str, Any]:
    return {field.name: getattr(message, field.name) for field in message.DESCRIPTOR.fields}


def _render(kind: Callable[..., Any], reply: Reply) -> bytes:
    """Going through the JSON makes the two transports' answers equal by construction."""
    return kind(**orjson.loads(orjson.dumps(reply))).SerializeToString()


async def _abort(context: Any, refusal: Refusal) -> bytes:
    _metrics.refusals("grpc", refusal.kind).inc()
    metadata = [("error-type", refusal.kind)] + [("retry-after", RETRY_AFTER)] * (refusal.kind == "busy")
    return await context.abort(grpc.StatusCode[STATUS[refusal.kind][1]], refusal.message, tuple(metadata))
