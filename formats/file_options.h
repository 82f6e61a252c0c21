#pragma once

#include <map>
#include <string>
#include <vector>

namespace longtail {

// What a user can say about a file. Each field is a flag of the same name; empty means "work it
// out".
struct FileOptions {
  std::string path;  // "-" is standard input.
  std::string encoding;
  std::vector<std::string> columns;                 // Names for a file that has no header.
  std::map<std::string, std::string> map;           // From a field to its column.
  std::string behavior;                             // For every row.
  std::map<std::string, std::string> behavior_map;  // From a code in the file to a behaviour.
  std::string timezone = "UTC";
  std::string date_order;  // "dmy" or "mdy".
};

}  // namespace longtail
