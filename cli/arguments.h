#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "shared/base/text.h"

namespace sidekey {

// A command line, with what the environment and the config file add. Whatever is wrong with it
// throws ErrorKind::usage.
class Arguments {
 public:
  std::vector<std::string> operands;
  std::map<std::string, std::vector<std::string>> options;

  [[nodiscard]] bool has(const std::string& name) const { return options.contains(name); }
  [[nodiscard]] std::string text(const std::string& name, const std::string& otherwise = {}) const;
  // Every value given, as typed.
  [[nodiscard]] std::vector<std::string> all(const std::string& name) const;
  // Every value given, cut at the commas that are outside brackets and double quotes.
  [[nodiscard]] std::vector<std::string> list(const std::string& name) const;
  [[nodiscard]] uint64_t number(const std::string& name, uint64_t otherwise) const;
  // Takes KiB, MiB, GiB and their short forms.
  [[nodiscard]] uint64_t bytes(const std::string& name, uint64_t otherwise) const;
  // The first choice is the default.
  [[nodiscard]] std::string choice(const std::string& name,
                                   const std::vector<std::string>& choices) const;
};

}  // namespace sidekey
