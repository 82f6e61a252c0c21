#pragma once

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

#include <functional>
#include <span>

#include "absl/status/status.h"
#include "server/access/keys.h"

namespace longtail {

struct Node;

// One call of the API, in the form that every transport uses.
struct Method {
  using Message = google::protobuf::Message;

  const google::protobuf::MethodDescriptor* descriptor;
  const Message* request;  // Prototypes.
  const Message* response;
  Scope scope;  // That its caller's key must have.

  // Checks the request's tenant against the grant. Calls `done` once, now or later, on any thread.
  void (*handle)(Node& node, const Grant& grant, const Message& request, Message& response,
                 const std::function<void(absl::Status)>& done);
};

// All but Backup, which streams.
std::span<const Method> Methods();

}  // namespace longtail
