#pragma once

#include <array>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/names.h"

namespace longtail {

// A ranker, a policy or a world as users write it: "ebprc:lambda=0:liked=purchased".
//
// Whoever builds the thing reads each parameter that it has, and then asks for Finish. A bad value
// reads as its default until then.
class Spec {
 public:
  static absl::StatusOr<Spec> Parse(std::string_view text);

  const std::string& name() const { return name_; }
  std::string text() const;

  Spec With(const std::string& key, const std::string& value) const;

  double Number(const std::string& key, double usual, double least, double most);
  size_t Count(const std::string& key, size_t usual, size_t least, size_t most);

  // The index of the value among `names`, of which the first is the default.
  template <size_t N>
  size_t Choice(const std::string& key, const std::array<std::string_view, N>& names) {
    const std::string* value = Read(key);
    const absl::StatusOr<size_t> choice =
        value == nullptr ? 0 : ParseName<size_t>(key, *value, names);
    status_.Update(choice.status());
    return choice.value_or(0);
  }

  // The first bad value, or a parameter that nothing read.
  absl::Status Finish() const;

  bool WasRead(const std::string& key) const { return read_.contains(key); }

 private:
  const std::string* Read(const std::string& key);

  std::string name_;
  std::map<std::string, std::string> parameters_;
  std::set<std::string> read_;
  absl::Status status_;
};

}  // namespace longtail
