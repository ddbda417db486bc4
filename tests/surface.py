"""The public surface as a set of facts. A release may add facts, and may never lose one."""

import dataclasses
import inspect
import typing

import typer

from mindmatter import _cli


def _parameters(owner, function):
    for place, one in enumerate(inspect.signature(function).parameters.values()):
        where = "by keyword" if one.kind is one.KEYWORD_ONLY else f"at {place}"
        default = "required" if one.default is one.empty else f"= {one.default!r}"
        yield f"python {owner}: {one.name} {where} {default}"


def python_facts(package):
    for name in package.__all__:
        value, owner = getattr(package, name), f"{package.__name__}.{name}"
        yield f"python {owner}"
        if inspect.isfunction(value) or dataclasses.is_dataclass(value):
            yield from _parameters(owner, value)
        elif issubclass(value, Exception):
            yield from (f"python {owner} is a {base.__name__}" for base in value.__mro__[1:])
        else:
            yield from _parameters(owner, value)
            for member, code in vars(value).items():
                if not member.startswith("_"):
                    yield f"python {owner}.{member}"
                    if inspect.isfunction(code):
                        yield from _parameters(f"{owner}.{member}", code)


def _choices(parameter):
    kind = parameter.type_descriptor.annotation
    return typing.get_args(kind) if typing.get_origin(kind) is typing.Literal else ()


def command_facts():
    for name in _cli._COMMANDS:
        command = typer.main.get_command(_cli._app(name)).commands[name]
        arguments = [one for one in command.params if one.param_type_name == "argument"]
        for one in command.params:
            names = [f"argument {arguments.index(one)}"] if one in arguments else [*one.opts, *one.secondary_opts]
            for flag in names:
                yield f"command {name} {flag}"
                if one.required:
                    yield f"command {name} {flag} required"
                if one.default not in (None, False):
                    yield f"command {name} {flag} = {one.default}"
                if one.envvar:
                    yield f"command {name} {flag} from {one.envvar}"
                if one.multiple:
                    yield f"command {name} {flag} repeats"
                yield from (f"command {name} {flag} takes {choice}" for choice in _choices(one))


def http_facts(document):
    schemas = document["components"]["schemas"]

    def fields(schema, path):
        schema = schemas[schema["$ref"].rsplit("/", 1)[1]] if "$ref" in schema else schema
        for inner in [*schema.get("anyOf", ()), *filter(None, [schema.get("items")])]:
            yield from fields(inner, path)
        for name, inner in schema.get("properties", {}).items():
            yield f"{path}.{name}"
            if path.endswith("request") and name in schema.get("required", ()):
                yield f"{path}.{name} required"
            yield from fields(inner, f"{path}.{name}")

    for path, operations in document["paths"].items():
        for verb, operation in operations.items():
            route = f"http {verb} {path}"
            yield route
            yield from (f"{route} query.{one['name']}" for one in operation.get("parameters", ()))
            for part, body in {"request": operation.get("requestBody", {}), **operation["responses"]}.items():
                if "content" in body and part in ("request", "200", "400"):
                    yield from fields(body["content"]["application/json"]["schema"], f"{route} {part}")


def proto_facts(descriptor):
    for method in descriptor.services_by_name["Classifier"].methods:
        streams = " streaming" if method.client_streaming else ""
        yield f"grpc {method.full_name}{streams}: {method.input_type.name} to {method.output_type.name}"
    for message in descriptor.message_types_by_name.values():
        for one in message.fields:
            yield f"proto {message.name}.{one.name} = {one.number}, type {one.type}{' repeated' * one.is_repeated}"
