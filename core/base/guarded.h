#pragma once

#include <mutex>
#include <shared_mutex>

namespace longtail {

// A value that can only be reached through its lock. `table.Read()->Find(id)` holds the lock for
// that one expression; a named handle holds it to the end of its scope.
template <typename T>
class Guarded {
 public:
  template <typename Value, typename Lock>
  class Handle {
   public:
    Handle(Value& value, std::shared_mutex& mutex) : lock_(mutex), value_(&value) {}
    Value* operator->() const { return value_; }
    Value& operator*() const { return *value_; }

   private:
    Lock lock_;
    Value* value_;
  };

  Handle<const T, std::shared_lock<std::shared_mutex>> Read() const { return {value_, mutex_}; }
  Handle<T, std::unique_lock<std::shared_mutex>> Write() { return {value_, mutex_}; }

 private:
  mutable std::shared_mutex mutex_;
  T value_{};
};

}  // namespace longtail
