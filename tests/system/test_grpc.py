import grpc
import pytest
from google.protobuf.json_format import MessageToDict
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase
from grpc_tools import protoc

from loadtests.processes import serving
from mindmatter_service import classifier_pb2 as pb
from support import ROOT

SERVICE = pb.DESCRIPTOR.services_by_name["Classifier"]


@pytest.fixture
def channel(server):
    with grpc.insecure_channel(server.grpc_address) as opened:
        yield opened


def call(channel, name, metadata=(), **fields):
    method = SERVICE.methods_by_name[name]
    request = getattr(pb, method.input_type.name)(**fields).SerializeToString()
    reply = channel.unary_unary(f"/{SERVICE.full_name}/{name}")(request, metadata=metadata, timeout=120)
    return MessageToDict(getattr(pb, method.output_type.name).FromString(reply), preserving_proto_field_name=True)


def without_nulls(value):
    if isinstance(value, dict):
        return {
            key: without_nulls(one)
            for key, one in value.items()
            if one not in (None, []) and (key, one) != ("start", 0)
        }
    return [without_nulls(one) for one in value] if isinstance(value, list) else value


@pytest.mark.parametrize(
    ("name", "path", "fields"),
    [
        ("Classify", "/classify", {"words": ["Sweeter", "zzxq", "ran"], "explain": True}),
        ("Classify", "/classify", {"words": ["love", "unjoyfulish"], "pos": "noun", "task": "category", "guess": True}),
        ("ClassifyGlosses", "/classify-glosses", {"entries": [{"word": "zorp", "gloss": "very sad"}]}),
        ("ClassifyText", "/classify-text", {"texts": ["😀 Crunchy toast", "Tea"], "tasks": ["mental", "need"]}),
        ("Classify", "/classify", {"words": ["coffee"], "ids": True}),
        ("Senses", "/senses", {"words": ["cold", "zzxq"], "ids": True}),
        ("ListTags", "/tags", {"limit": 3, "label": "mental", "level": "sense"}),
        ("Info", "/info", {}),
    ],
)
def test_both_transports_give_equal_answers(server, channel, name, path, fields):
    reply = server.http.get(path, params=fields) if path in ("/tags", "/info") else server.http.post(path, json=fields)
    assert without_nulls(call(channel, name, **fields)) == without_nulls(reply.json())


def test_a_stream_replies_in_order(channel):
    words = [["angry"], ["zzxqish"] * 40, [], ["blue", "ran"]]
    stream = channel.stream_stream(
        f"/{SERVICE.full_name}/ClassifyStream", pb.ClassifyRequest.SerializeToString, pb.ClassifyResponse.FromString
    )
    replies = stream(pb.ClassifyRequest(words=some, guess=True) for some in words)
    assert [[result.word for result in reply.results] for reply in replies] == words


@pytest.mark.parametrize(
    ("message", "code"),
    [
        (pb.ClassifyRequest(pos="pronoun").SerializeToString(), "INVALID_ARGUMENT"),
        (b"\x0a\x01\xff", "INVALID_ARGUMENT"),
        (pb.ClassifyRequest(words=["a"] * 10_001).SerializeToString(), "RESOURCE_EXHAUSTED"),
        (pb.ClassifyRequest(words=["a" * 3_000_000]).SerializeToString(), "RESOURCE_EXHAUSTED"),
    ],
    ids=["pos", "unicode", "count", "size"],
)
def test_refusals(channel, message, code):
    with pytest.raises(grpc.RpcError) as refusal:
        channel.unary_unary(f"/{SERVICE.full_name}/Classify")(message)
    assert refusal.value.code().name == code


def test_health_and_reflection(channel):
    status = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(service=SERVICE.full_name))
    assert status.status == status.SERVING
    assert SERVICE.full_name in ProtoReflectionDescriptorDatabase(channel).get_services()


def test_the_api_key_guards_both_transports(tmp_path):
    with serving(tmp_path, api_key="sesame") as server, grpc.insecure_channel(server.grpc_address) as channel:
        for headers, status in (({}, 401), ({"authorization": "Bearer x"}, 401), ({"x-api-key": "sesame"}, 200)):
            assert server.http.post("/classify", json={"words": []}, headers=headers).status_code == status
        with pytest.raises(grpc.RpcError) as refusal:
            call(channel, "Classify", words=["blue"])
        assert refusal.value.code().name == "UNAUTHENTICATED"
        assert call(channel, "Classify", [("authorization", "Bearer sesame")], words=["blue"])["results"]


def test_the_generated_code_matches_the_published_proto(tmp_path):
    from google.protobuf.descriptor_pb2 import FileDescriptorSet

    folder, out = ROOT / "service/mindmatter_service", tmp_path / "set"
    assert protoc.main(["protoc", f"-I{folder}", f"--descriptor_set_out={out}", "classifier.proto"]) == 0
    [compiled] = FileDescriptorSet.FromString(out.read_bytes()).file
    for field in (
        field for message in compiled.message_type for one in (message, *message.nested_type) for field in one.field
    ):
        field.ClearField("json_name")
    assert compiled.SerializeToString() == pb.DESCRIPTOR.serialized_pb
