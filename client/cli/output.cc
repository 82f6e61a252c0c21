#include "client/cli/output.h"

#include <unistd.h>

#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>

#include "absl/strings/str_format.h"
#include "core/base/status.h"
#include "proto/wire/json.h"

namespace longtail {
namespace {

using google::protobuf::FieldDescriptor;

void UnquoteNumbers(const google::protobuf::Descriptor& type, Json& object) {
  if (type.file()->package() == "google.protobuf") return;
  for (const auto& member : object.items()) {
    const FieldDescriptor& field = *type.FindFieldByName(member.key());
    Json& value = member.value();
    if (field.cpp_type() == FieldDescriptor::CPPTYPE_INT64 && value.is_string()) {
      value = Json::parse(value.get<std::string>());
    }
    if (field.message_type() == nullptr || field.is_map()) continue;
    if (!field.is_repeated()) {
      UnquoteNumbers(*field.message_type(), value);
      continue;
    }
    for (Json& element : value) UnquoteNumbers(*field.message_type(), element);
  }
}

absl::Status CannotWrite(const std::string& path) {
  return absl::UnavailableError(
      absl::StrCat("cannot write ", path, ": ", std::generic_category().message(errno)));
}

}  // namespace

Json ToJson(const google::protobuf::Message& message) {
  std::string text;
  WriteJson(message, text).IgnoreError();
  Json json = Json::parse(text);
  UnquoteNumbers(*message.GetDescriptor(), json);
  return json;
}

std::string Dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

absl::Status Print(const Common& common, const google::protobuf::Message& response,
                   const std::string& text) {
  std::cout << (common.json ? Dump(ToJson(response)) : text);
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<std::ostream>> OpenOutput(const std::string& path) {
  if (path == "-") return std::make_unique<std::ostream>(std::cout.rdbuf());
  auto file = std::make_unique<std::ofstream>(path, std::ios::binary);
  if (!*file) return CannotWrite(path);
  return file;
}

absl::Status CloseOutput(const std::string& path, std::ostream& out) {
  return out.flush() ? absl::OkStatus() : CannotWrite(path);
}

void Progress::Update(double share, const std::string& detail) {
  static const bool kTerminal = isatty(STDERR_FILENO) != 0;
  const std::scoped_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (now - shown_ < std::chrono::milliseconds(kTerminal ? 100 : 5000)) return;
  shown_ = now;
  constexpr size_t kWidth = 30;
  const auto filled = static_cast<size_t>(std::min(share, 1.0) * kWidth);
  const std::string bar = share <= 0
                              ? ""
                              : absl::StrFormat(" [%s%s] %3.0f%%", std::string(filled, '#'),
                                                std::string(kWidth - filled, ' '), 100 * share);
  std::cerr << (kTerminal ? "\r\033[K" : "") << label_ << bar << " " << detail
            << (kTerminal ? "" : "\n");
  drawn_ = kTerminal;
}

void Progress::Clear() {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(drawn_, false)) std::cerr << "\r\033[K";
}

}  // namespace longtail
