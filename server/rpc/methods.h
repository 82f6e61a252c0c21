#pragma once

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

#include <functional>
#include <span>

#include "absl/status/status.h"

namespace longtail {

struct Node;

// One call of the API, in the form that every transport uses.
struct Method {
  using Message = google::protobuf::Message;

  const google::protobuf::MethodDescriptor* descriptor;
  const Message* request;  // Prototypes.
  const Message* response;
  // Calls `done` once, now or later, on any thread.
  void (*handle)(Node& node, const Message& request, Message& response,
                 const std::function<void(absl::Status)>& done);
};

std::span<const Method> Methods();

}  // namespace longtail
