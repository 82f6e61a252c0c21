#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace longtail {

using Header = std::vector<std::string>;

// A name in lower case, with only its letters and digits: "Customer ID" is "customerid".
std::string Squeeze(std::string_view name);

// Finds a header's columns by name: exactly, or else after Squeeze. It borrows the header.
class Columns {
 public:
  explicit Columns(const Header& header);

  std::optional<size_t> Find(std::string_view name) const;
  // The column with the first of `names` that any has.
  std::optional<size_t> Find(std::span<const std::string_view> names) const;

 private:
  const Header& header_;
  Header squeezed_;
};

// For messages.
std::string ListColumns(const Header& header);

}  // namespace longtail
