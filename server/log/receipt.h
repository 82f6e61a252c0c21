#pragma once

#include <cstdint>
#include <fstream>
#include <string>

namespace longtail {

// A small file that says how much of the log had been acknowledged. A write-ahead log that was cut
// short looks just like one whose last write was torn by a crash, and only this tells them apart.
// It is written after each sync and never synced itself, so it can be behind, but never ahead.
class Receipt {
 public:
  explicit Receipt(std::string path) : path_(std::move(path)) {}

  // Zero if there is none, or it is torn.
  uint64_t Read() const;
  void Write(uint64_t offset);

  const std::string& path() const { return path_; }

 private:
  std::string path_;
  std::ofstream file_;
};

}  // namespace longtail
