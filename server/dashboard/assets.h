#pragma once

#include <span>
#include <string_view>

namespace longtail {

// A file of the dashboard.
struct Asset {
  std::string_view name;
  std::string_view text;
};

std::span<const Asset> Assets();

}  // namespace longtail
