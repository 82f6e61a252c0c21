#include "server/http/gateway.h"

#include <algorithm>
#include <memory>
#include <nlohmann/json.hpp>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "core/base/status.h"
#include "proto/wire/json.h"
#include "server/access/address.h"
#include "server/dashboard/assets.h"
#include "server/rpc/parse.h"
#include "server/runtime/metrics.h"
#include "server/runtime/node.h"

namespace longtail {
namespace {

unsigned HttpStatus(absl::StatusCode code) {
  switch (code) {
    case absl::StatusCode::kInvalidArgument:
    case absl::StatusCode::kFailedPrecondition:
      return 400;
    case absl::StatusCode::kUnauthenticated:
      return 401;
    case absl::StatusCode::kPermissionDenied:
      return 403;
    case absl::StatusCode::kNotFound:
      return 404;
    case absl::StatusCode::kResourceExhausted:
      return 429;
    case absl::StatusCode::kUnavailable:
      return 503;
    default:
      return 500;
  }
}

HttpResponse Refusal(const absl::Status& status) {
  return HttpError(HttpStatus(status.code()), std::string(status.message()));
}

// "/v1/upsert-items" is UpsertItems. Case, dashes and underscores do not matter.
const Method* FindMethod(std::string_view path) {
  if (!path.starts_with("/v1/")) return nullptr;
  std::string name(path.substr(4));
  std::erase_if(name, [](char c) { return c == '-' || c == '_'; });
  const auto methods = Methods();
  const auto found = std::ranges::find_if(methods, [&](const Method& method) {
    return absl::EqualsIgnoreCase(name, method.descriptor->name());
  });
  return found == methods.end() ? nullptr : &*found;
}

HttpResponse FindAsset(std::string_view path) {
  for (const auto [name, text] : Assets()) {
    if (path != (name == "index.html" ? "/" : absl::StrCat("/assets/", Absl(name)))) continue;
    return {200, std::string(text),
            name.ends_with(".js")    ? "text/javascript; charset=utf-8"
            : name.ends_with(".css") ? "text/css; charset=utf-8"
            : name.ends_with(".svg") ? "image/svg+xml"
                                     : "text/html; charset=utf-8"};
  }
  return HttpError(404, "no such path; calls are at paths like /v1/recommend");
}

HttpResponse Metrics(const Front& front, const HttpHeader& header) {
  const absl::StatusOr<const Grant*> grant =
      front.keys.Admit(header.authorization, Scope::kMetrics);
  const absl::Status admitted = grant.ok() ? (*grant)->CheckEveryTenant() : grant.status();
  if (!admitted.ok()) return Refusal(admitted);
  return {200, RenderMetrics(front.node, front.ready), "text/plain; version=0.0.4; charset=utf-8"};
}

bool IsProbe(std::string_view path) {
  return path == "/healthz" || path == "/readyz" || path == "/writez";
}

HttpResponse Page(const Front& front, const HttpHeader& header, std::string_view path) {
  if (path == "/metrics") return Metrics(front, header);
  if ((path == "/readyz" || path == "/writez") && !front.ready) {
    return HttpError(503, "the server is starting, stopping, or left behind by its log");
  }
  if (path == "/writez" && !front.writable) return HttpError(503, "the log is stuck");
  if (IsProbe(path)) {
    return {200, front.writable ? "{\"status\":\"ok\"}\n" : "{\"status\":\"the log is stuck\"}\n"};
  }
  return FindAsset(path);
}

bool IsForeign(const HttpHeader& header) {
  absl::string_view origin = Absl(header.origin);
  // Either scheme, since a proxy in front may be the one that speaks TLS.
  const bool web =
      absl::ConsumePrefix(&origin, "http://") || absl::ConsumePrefix(&origin, "https://");
  return !header.origin.empty() && !(web && origin == Absl(header.host));
}

}  // namespace

HttpResponse HttpError(unsigned status, std::string_view message) {
  return {status, nlohmann::json{{"error", message}}.dump(
                      -1, ' ', false, nlohmann::json::error_handler_t::replace) +
                      "\n"};
}

void HttpCall::Run(std::string_view body, std::function<void(HttpResponse)> done) const {
  const auto arena = std::make_shared<google::protobuf::Arena>();
  Method::Message* request = method->request->New(arena.get());
  Method::Message* response = method->response->New(arena.get());
  const std::function<void(absl::Status)> finish = [call = *this, start = CallTimes::Clock::now(),
                                                    arena, response,
                                                    done = std::move(done)](absl::Status status) {
    HttpResponse answer;
    if (status.ok()) status = WriteJson(*response, answer.body);
    call.node->calls.Observe(call.method->descriptor->name(), status.code(), start);
    done(status.ok() ? std::move(answer) : Refusal(status));
  };
  const absl::Status parsed = ParseJsonRequest(body.empty() ? "{}" : body, *request);
  parsed.ok() ? method->handle(*node, *grant, *request, *response, finish) : finish(parsed);
}

std::variant<HttpResponse, HttpCall> Route(const Front& front, const HttpHeader& header) {
  const std::string_view path = header.target.substr(0, header.target.find('?'));
  // A web page reaches a loopback server under another name by rebinding its own in DNS. It gains
  // nothing by that where there are keys, and probes, which may name no host, tell it nothing.
  if (header.on_loopback && front.keys.empty() && !IsProbe(path) &&
      !IsLoopback(std::string(header.host))) {
    return HttpError(403, "the Host header must name the loopback address");
  }
  if (IsForeign(header)) return HttpError(403, "pages of another origin may not call this server");
  const Method* method = FindMethod(path);
  if (method == nullptr) return Page(front, header, path);
  if (header.method != "POST") return HttpError(405, "calls use POST");
  Node* node = front.node;
  if (node == nullptr) return HttpError(503, "the server is starting");
  const auto start = CallTimes::Clock::now();
  const absl::StatusOr<const Grant*> grant = front.keys.Admit(header.authorization, method->scope);
  if (!grant.ok()) {
    node->calls.Observe(method->descriptor->name(), grant.status().code(), start);
    return Refusal(grant.status());
  }
  if (!absl::StartsWithIgnoreCase(Absl(header.content_type), "application/json")) {
    return HttpError(415, "the Content-Type header must be application/json");
  }
  return HttpCall{node, method, *grant};
}

}  // namespace longtail
