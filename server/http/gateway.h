#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace longtail {

struct Node;

struct HttpRequest {
  std::string_view method;
  std::string_view target;
  std::string_view host;
  std::string_view origin;
  std::string_view content_type;
  std::string_view body;
  bool on_loopback = true;  // Whether the server listens there alone.
};

// The body is JSON.
struct HttpResponse {
  unsigned status = 200;
  std::string body;
};

HttpResponse HttpError(unsigned status, std::string_view message);

// Answers a request through the same handlers as gRPC, in Protobuf's JSON form. Calls `done` once,
// now or later, on any thread.
void Answer(Node& node, const HttpRequest& request, const std::function<void(HttpResponse)>& done);

}  // namespace longtail
