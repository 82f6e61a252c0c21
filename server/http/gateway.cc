#include "server/http/gateway.h"

#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <memory>
#include <nlohmann/json.hpp>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "core/base/status.h"
#include "server/rpc/methods.h"

namespace longtail {
namespace {

unsigned HttpStatus(const absl::Status& status) {
  switch (status.code()) {
    case absl::StatusCode::kInvalidArgument:
    case absl::StatusCode::kFailedPrecondition:
      return 400;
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

// A web page reaches a loopback server under another name by rebinding its own in DNS.
bool NamesLoopback(std::string_view host) {
  if (host.starts_with("[::1]")) return true;
  const std::string_view name = host.substr(0, host.rfind(':'));
  return name == "localhost" || (name.starts_with("127.") &&
                                 name.find_first_not_of("0123456789.") == std::string_view::npos);
}

// "/v1/upsert-items" is UpsertItems. Case, dashes and underscores do not matter.
const Method* FindMethod(std::string_view path) {
  const std::string name = absl::StrReplaceAll(Absl(path), {{"-", ""}, {"_", ""}});
  const auto methods = Methods();
  const auto found = std::ranges::find_if(methods, [&](const Method& method) {
    return absl::EqualsIgnoreCase(name, "/v1/" + method.descriptor->name());
  });
  return found == methods.end() ? nullptr : &*found;
}

void CallMethod(Node& node, const Method& method, std::string_view body,
                const std::function<void(HttpResponse)>& done) {
  const auto arena = std::make_shared<google::protobuf::Arena>();
  Method::Message* request = method.request->New(arena.get());
  Method::Message* response = method.response->New(arena.get());
  const auto parsed =
      google::protobuf::util::JsonStringToMessage(body.empty() ? "{}" : std::string(body), request);
  if (!parsed.ok()) return done(HttpError(400, parsed.message().as_string().substr(0, 500)));
  method.handle(node, *request, *response, [arena, response, done](const absl::Status& status) {
    if (!status.ok()) return done(HttpError(HttpStatus(status), std::string(status.message())));
    google::protobuf::util::JsonPrintOptions options;
    options.always_print_primitive_fields = options.preserve_proto_field_names = true;
    HttpResponse answer;
    const auto printed =
        google::protobuf::util::MessageToJsonString(*response, &answer.body, options);
    done(printed.ok() ? std::move(answer) : HttpError(500, printed.ToString()));
  });
}

}  // namespace

HttpResponse HttpError(unsigned status, std::string_view message) {
  return {status, nlohmann::json{{"error", message}}.dump(
                      -1, ' ', false, nlohmann::json::error_handler_t::replace)};
}

void Answer(Node& node, const HttpRequest& request, const std::function<void(HttpResponse)>& done) {
  if (request.on_loopback && !NamesLoopback(request.host)) {
    return done(HttpError(403, "the Host header must name the loopback address"));
  }
  if (!request.origin.empty() && request.origin != absl::StrCat("http://", Absl(request.host))) {
    return done(HttpError(403, "pages of another origin may not call this server"));
  }
  const std::string_view path = request.target.substr(0, request.target.find('?'));
  // The socket opens only once the state has been loaded, so a server that answers is ready.
  if (path == "/healthz" || path == "/readyz") return done({200, R"({"status":"ok"})"});
  const Method* method = FindMethod(path);
  if (method == nullptr) {
    return done(HttpError(404, "no such path; calls are at paths like /v1/recommend"));
  }
  if (request.method != "POST") return done(HttpError(405, "calls use POST"));
  if (!absl::StartsWithIgnoreCase(Absl(request.content_type), "application/json")) {
    return done(HttpError(415, "the Content-Type header must be application/json"));
  }
  CallMethod(node, *method, request.body, done);
}

}  // namespace longtail
