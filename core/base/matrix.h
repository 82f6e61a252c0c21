#pragma once

#include <cstddef>
#include <new>
#include <span>
#include <vector>

#include "core/base/check.h"

namespace longtail {

// Floats in the widest vector that the kernels use.
inline constexpr size_t kLanes = 16;

constexpr size_t PadToLanes(size_t n) { return (n + kLanes - 1) / kLanes * kLanes; }

template <typename T>
struct CacheLineAllocator {
  using value_type = T;
  static constexpr std::align_val_t kAlignment{64};

  T* allocate(size_t n) { return static_cast<T*>(::operator new(n * sizeof(T), kAlignment)); }
  void deallocate(T* values, size_t /*n*/) { ::operator delete(values, kAlignment); }
  bool operator==(const CacheLineAllocator&) const = default;
};

// A row-major matrix whose rows are padded with zeros to whole cache lines.
class Matrix {
 public:
  Matrix() = default;
  Matrix(size_t rows, size_t columns) : stride_(PadToLanes(columns)), values_(rows * stride_) {}

  auto operator[](this auto& self, size_t row) {
    Require(row * self.stride_ < self.values_.size(), "a matrix has the row");
    return std::span(self.values_.data() + (row * self.stride_), self.stride_);
  }

  // New rows are zero.
  void Resize(size_t rows) { values_.resize(rows * stride_); }

  size_t rows() const { return values_.size() / stride_; }
  size_t stride() const { return stride_; }
  std::span<float> values() { return values_; }
  std::span<const float> values() const { return values_; }

 private:
  size_t stride_ = kLanes;
  std::vector<float, CacheLineAllocator<float>> values_;
};

}  // namespace longtail
