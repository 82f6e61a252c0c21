#include "core/eval/spec.h"

#include <cmath>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

namespace longtail {

absl::StatusOr<Spec> Spec::Parse(std::string_view text) {
  const std::vector<std::string> parts = absl::StrSplit(Absl(text), ':');
  Spec spec;
  spec.name_ = parts[0];
  for (size_t i = 1; i < parts.size(); ++i) {
    const size_t equals = parts[i].find('=');
    if (equals == std::string::npos) {
      return Invalid("\"", Absl(text), "\" should look like name:key=value");
    }
    spec.parameters_[parts[i].substr(0, equals)] = parts[i].substr(equals + 1);
  }
  return spec;
}

std::string Spec::text() const {
  std::string text = name_;
  for (const auto& [key, value] : parameters_) absl::StrAppend(&text, ":", key, "=", value);
  return text;
}

Spec Spec::With(const std::string& key, const std::string& value) const {
  Spec spec = *this;
  spec.parameters_[key] = value;
  return spec;
}

double Spec::Number(const std::string& key, double usual, double least, double most) {
  const std::string* text = Read(key);
  if (text == nullptr) return usual;
  double value = 0;
  if (absl::SimpleAtod(*text, &value) && value >= least && value <= most) return value;
  status_.Update(
      Invalid(key, " must be a number from ", least, " to ", most, ", not \"", *text, "\""));
  return usual;
}

size_t Spec::Count(const std::string& key, size_t usual, size_t least, size_t most) {
  const double value = Number(key, static_cast<double>(usual), static_cast<double>(least),
                              static_cast<double>(most));
  if (value != std::floor(value)) status_.Update(Invalid(key, " must be a whole number"));
  return static_cast<size_t>(value);
}

absl::Status Spec::Finish() const {
  RETURN_IF_ERROR(Within(name_, status_));
  for (const auto& [key, value] : parameters_) {
    if (WasRead(key)) continue;
    return Invalid(name_, " has no parameter \"", key, "\"; it has ",
                   read_.empty() ? "none" : absl::StrJoin(read_, ", "));
  }
  return absl::OkStatus();
}

const std::string* Spec::Read(const std::string& key) {
  read_.insert(key);
  const auto found = parameters_.find(key);
  return found == parameters_.end() ? nullptr : &found->second;
}

}  // namespace longtail
