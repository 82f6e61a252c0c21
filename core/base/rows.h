#pragma once

#include <span>
#include <vector>

namespace longtail {

// Rows of different lengths in one allocation.
template <typename T>
class Rows {
 public:
  void Append(std::span<const T> row) {
    values_.append_range(row);
    ends_.push_back(values_.size());
  }

  // A row past the last is empty.
  std::span<const T> operator[](size_t row) const {
    if (row >= size()) return {};
    return {values_.data() + ends_[row], ends_[row + 1] - ends_[row]};
  }

  size_t size() const { return ends_.size() - 1; }
  std::span<const T> values() const { return values_; }

  // Swaps rows and columns: each value lands in row `column(value)`, as `make(old row, value)`.
  template <typename Out, typename Column, typename Make>
  Rows<Out> Transpose(size_t columns, Column column, Make make) const {
    Rows<Out> out;
    out.values_.resize(values_.size());
    out.ends_.assign(columns + 1, 0);
    for (const T& value : values_) ++out.ends_[column(value) + 1];
    for (size_t c = 0; c < columns; ++c) out.ends_[c + 1] += out.ends_[c];
    std::vector<size_t> next = out.ends_;
    for (size_t row = 0; row < size(); ++row) {
      for (const T& value : (*this)[row]) out.values_[next[column(value)]++] = make(row, value);
    }
    return out;
  }

 private:
  template <typename>
  friend class Rows;

  std::vector<T> values_;
  std::vector<size_t> ends_{0};
};

}  // namespace longtail
