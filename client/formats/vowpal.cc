#include "client/formats/vowpal.h"

#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "proto/convert/values.h"

namespace longtail {
namespace {

std::string Word(std::string_view text) {
  std::string word;
  for (const char c : text) {
    const bool plain =
        absl::ascii_isalnum(c) || !absl::ascii_isascii(c) || c == '_' || c == '-' || c == '.';
    word += plain ? std::string(1, c) : absl::StrFormat("%%%02X", c);
  }
  return word;
}

std::string Feature(const Attribute& attribute) {
  const std::string name = Word(attribute.name);
  if (const auto* text = std::get_if<std::string>(&attribute.value)) {
    return absl::StrCat(name, "=", Word(*text));
  }
  if (const auto* flag = std::get_if<bool>(&attribute.value)) {
    return absl::StrCat(name, *flag ? "=true" : "=false");
  }
  return absl::StrCat(name, attribute.in_list ? "=" : ":", std::get<double>(attribute.value));
}

std::string Features(const google::protobuf::Struct& fields) {
  std::string text;
  for (const Attribute& attribute : ReadAttributes("", fields).value_or(Attributes())) {
    absl::StrAppend(&text, " ", Feature(attribute));
  }
  return text;
}

}  // namespace

std::string ToVowpal(const v1::Decision& decision) {
  const v1::Decision::Slot& first = decision.items(0);
  if (first.unseen()) return "";
  std::string text = "shared |context scenario=" + Word(decision.scenario());
  text += Features(decision.context());
  std::map<std::string, std::string> described;
  for (const v1::Candidate& candidate : decision.candidates()) {
    described.emplace(candidate.item_id(), Features(candidate.attributes()));
  }
  if (!decision.user_id().empty()) absl::StrAppend(&text, " |user id=", Word(decision.user_id()));
  for (const std::string& id : decision.shortlist()) {
    const std::string label =
        id == first.item_id() ? absl::StrCat("0:", 0 - first.reward(), ":", first.propensity(), " ")
                              : "";
    absl::StrAppend(&text, "\n", label, "|item id=", Word(id), described[id]);
  }
  return text + "\n\n";
}

}  // namespace longtail
