#include "server/rpc/reflection.h"

#include <google/protobuf/descriptor.pb.h>

#include <set>

#include "grpc/health/v1/health.pb.h"
#include "grpc/reflection/v1/reflection.pb.h"
#include "grpc/reflection/v1alpha/reflection.pb.h"

namespace longtail {
namespace {

// The two versions are the same on the wire.
namespace reflection = grpc::reflection::v1;
using google::protobuf::FileDescriptor;

std::array<const google::protobuf::ServiceDescriptor*, 2> ReflectionServices() {
  return {reflection::ServerReflectionRequest::descriptor()->file()->service(0),
          grpc::reflection::v1alpha::ServerReflectionRequest::descriptor()->file()->service(0)};
}

void ListServices(reflection::ListServiceResponse& list) {
  std::set<std::string> names = {
      grpc::health::v1::HealthCheckRequest::descriptor()->file()->service(0)->full_name()};
  for (const Method& method : Methods()) names.insert(method.descriptor->service()->full_name());
  for (const auto* service : ReflectionServices()) names.insert(service->full_name());
  for (const std::string& name : names) list.add_service()->set_name(name);
}

// The file, and all that it imports.
void AddFiles(const FileDescriptor& file, std::set<const FileDescriptor*>& added,
              reflection::FileDescriptorResponse& files) {
  if (!added.insert(&file).second) return;
  google::protobuf::FileDescriptorProto proto;
  file.CopyTo(&proto);
  files.add_file_descriptor_proto(proto.SerializeAsString());
  for (int i = 0; i < file.dependency_count(); ++i) AddFiles(*file.dependency(i), added, files);
}

reflection::ServerReflectionResponse Reflect(const reflection::ServerReflectionRequest& request) {
  reflection::ServerReflectionResponse response;
  response.set_valid_host(request.host());
  *response.mutable_original_request() = request;
  const auto& pool = *google::protobuf::DescriptorPool::generated_pool();
  const FileDescriptor* file =
      request.has_file_by_filename()
          ? pool.FindFileByName(request.file_by_filename())
          : pool.FindFileContainingSymbol(request.file_containing_symbol());
  if (request.has_list_services()) {
    ListServices(*response.mutable_list_services_response());
  } else if (file != nullptr) {
    std::set<const FileDescriptor*> added;
    AddFiles(*file, added, *response.mutable_file_descriptor_response());
  } else if (pool.FindMessageTypeByName(request.all_extension_numbers_of_type()) != nullptr) {
    // No message of ours has extensions.
    response.mutable_all_extension_numbers_response()->set_base_type_name(
        request.all_extension_numbers_of_type());
  } else {
    response.mutable_error_response()->set_error_code(grpc::StatusCode::NOT_FOUND);
    response.mutable_error_response()->set_error_message("there is no such file or symbol");
  }
  return response;
}

absl::Status ServeReflection(BlockingCall& call) {
  for (reflection::ServerReflectionRequest request;;) {
    const absl::Status read = call.Read(request);
    if (!read.ok()) return absl::IsCancelled(read) ? absl::OkStatus() : read;
    call.Write(Reflect(request));
  }
}

}  // namespace

void AddReflection(GrpcService& service) {
  for (const auto* version : ReflectionServices()) {
    service.AddBlocking("/" + version->full_name() + "/ServerReflectionInfo", ServeReflection);
  }
}

}  // namespace longtail
