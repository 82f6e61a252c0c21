#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/guarded.h"
#include "core/base/status.h"

namespace longtail {

// Named things that are created on first use, up to a limit. Thread-safe.
template <typename T, size_t Limit>
class Registry {
 public:
  using Entries = std::map<std::string, std::shared_ptr<T>, std::less<>>;

  std::shared_ptr<T> Find(std::string_view name) const {
    const auto entries = entries_.Read();
    const auto found = entries->find(name);
    return found == entries->end() ? nullptr : found->second;
  }

  // What is not there reads as an empty one would.
  std::shared_ptr<const T> FindOrEmpty(std::string_view name) const {
    static const auto kEmpty = std::make_shared<const T>();
    const std::shared_ptr<const T> found = Find(name);
    return found ? found : kEmpty;
  }

  // Fails if `name` is new and there is no room. `kind` is what the error calls it.
  absl::Status CheckRoom(std::string_view kind, std::string_view name) const {
    const auto entries = entries_.Read();
    if (entries->size() < Limit || entries->contains(name)) return absl::OkStatus();
    return Invalid(Absl(kind), " \"", Absl(name), "\" would be one more than the limit of ", Limit);
  }

  absl::StatusOr<std::shared_ptr<T>> FindOrAdd(std::string_view kind, std::string_view name) {
    if (std::shared_ptr<T> found = Find(name)) return found;
    RETURN_IF_ERROR(CheckRoom(kind, name));
    return entries_.Write()->emplace(name, std::make_shared<T>()).first->second;
  }

  // Returns whether it was there. Those who hold it can still read it.
  bool Erase(const std::string& name) {
    const auto erased = entries_.Write()->extract(name);
    return !erased.empty();
  }

  Entries List() const { return *entries_.Read(); }

 private:
  Guarded<Entries> entries_;
};

}  // namespace longtail
