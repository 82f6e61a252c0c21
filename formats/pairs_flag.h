#pragma once

#include <CLI/CLI.hpp>
#include <map>
#include <string>
#include <vector>

namespace longtail {

// A flag of KEY=VALUE pairs, as both programs take for mapping fields.
inline CLI::Option* AddPairs(CLI::App& command, const std::string& name,
                             std::map<std::string, std::string>& pairs, const std::string& help) {
  const auto store = [&pairs, name](const std::vector<std::string>& given) {
    for (const std::string& pair : given) {
      const size_t equals = pair.find('=');
      if (equals == std::string::npos) {
        throw CLI::ValidationError(name, "should look like KEY=VALUE, not " + pair);
      }
      pairs[pair.substr(0, equals)] = pair.substr(equals + 1);
    }
  };
  return command.add_option_function<std::vector<std::string>>(name, store, help)
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("KEY=VALUE");
}

}  // namespace longtail
