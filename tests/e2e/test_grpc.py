"""What other people's gRPC clients and tools expect."""

import gzip

import grpc
import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2

from longtail.v1.recommender_pb2 import FeedbackRequest, FeedbackResponse
from tests.harness import event

FEEDBACK = "/longtail.v1.Recommender/Feedback"


@pytest.fixture
def gzipping(server):
    options = [("grpc.enable_http_proxy", 0)]
    with grpc.insecure_channel(server.address, options, grpc.Compression.Gzip) as channel:
        yield channel


def test_gzipped_requests_are_taken(gzipping):
    request = FeedbackRequest(events=[event("ann", f"item {n}") for n in range(1000)])
    answer = gzipping.unary_unary(FEEDBACK)(request.SerializeToString())
    assert FeedbackResponse.FromString(answer).accepted == 1000
    # This client leaves a message as it is unless gzip shortens it.
    with pytest.raises(grpc.RpcError, match="no such service"):
        health_pb2_grpc.HealthStub(gzipping).Check(health_pb2.HealthCheckRequest(service="x" * 999))


def test_a_request_that_swells_or_is_cut_short_is_refused(server, gzipping):
    before = server.megabytes("VmHWM")
    with pytest.raises(grpc.RpcError, match="expands to over 16777216 bytes"):
        gzipping.unary_unary(FEEDBACK)(bytes(1 << 28))
    assert server.megabytes("VmHWM") - before < 128
    whole = gzip.compress(FeedbackRequest(events=[event("ann", "tea")]).SerializeToString())
    with pytest.raises(grpc.RpcError, match="not valid gzip"):
        server.channel.unary_unary(FEEDBACK)(whole[:-4])
    assert server.stats().events == 0


@pytest.mark.parametrize("version", ["v1", "v1alpha"])
def test_reflection_describes_each_service_that_it_lists(server, version):
    stream = server.channel.stream_stream(
        f"/grpc.reflection.{version}.ServerReflection/ServerReflectionInfo",
        reflection_pb2.ServerReflectionRequest.SerializeToString,
        reflection_pb2.ServerReflectionResponse.FromString,
    )

    def ask(**fields):
        (answer,) = stream(iter([reflection_pb2.ServerReflectionRequest(**fields)]))
        return answer

    names = [service.name for service in ask(list_services="").list_services_response.service]
    assert {"longtail.v1.Recommender", "grpc.health.v1.Health"} <= set(names)
    for name in names:
        files = ask(file_containing_symbol=name).file_descriptor_response.file_descriptor_proto
        file = FileDescriptorProto.FromString(files[0])
        assert f"{file.package}.{file.service[0].name}" == name
    assert ask(file_containing_symbol="nothing").error_response.error_code == 5
