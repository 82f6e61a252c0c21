#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <variant>

#include "server/rpc/listener.h"
#include "server/rpc/methods.h"

// What HTTP requests mean, apart from how they travel.
namespace longtail {

struct HttpHeader {
  std::string_view method;
  std::string_view target;
  std::string_view host;
  std::string_view origin;
  std::string_view content_type;
  std::string_view authorization;
  bool on_loopback = true;  // Whether the server listens there alone.
};

struct HttpResponse {
  unsigned status = 200;
  std::string body;
  std::string_view content_type = "application/json";
};

HttpResponse HttpError(unsigned status, std::string_view message);

// A call that has been let in, and needs only its body.
struct HttpCall {
  // Answers through the same handlers as gRPC, in Protobuf's JSON form. Calls `done` once, now or
  // later, on any thread.
  void Run(std::string_view body, std::function<void(HttpResponse)> done) const;

  Node* node = nullptr;
  const Method* method = nullptr;
  const Grant* grant = nullptr;
};

// Answers whatever the header alone decides, so that no body is read from a caller with no key.
std::variant<HttpResponse, HttpCall> Route(const Front& front, const HttpHeader& header);

}  // namespace longtail
