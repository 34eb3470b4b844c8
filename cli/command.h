#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace sidekey {

struct Option {
  std::string name;
  std::string value;  // What to call its value in the help; empty for a switch.
  std::string help;
  char letter = 0;  // Its short form, if it has one.
};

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

// `what` names it in the error.
uint64_t parse_count(std::string_view what, std::string_view text);

constexpr size_t any_number = -1;

struct Command {
  std::string name;
  std::string operands;  // For the help, as in `TABLE FILE...`.
  size_t operands_min = 0;
  size_t operands_max = 0;
  std::string summary;
  std::string example;
  std::vector<Option> options;
  // Returns the exit status.
  std::function<int(const Arguments&)> run;
};

// The options that several commands share.
Option format_option();
std::vector<Option> with_client_options(std::vector<Option> own);
std::vector<Option> with_job_options(std::vector<Option> own);
std::vector<Option> with_resource_options(std::vector<Option> own);

// Flags outrank the environment, which outranks the config file. A config file may hold the
// options of any of `commands`.
Arguments parse_arguments(const Command& command, const std::vector<std::string>& words,
                          std::span<const Command> commands);

std::string help_for(const Command& command);

}  // namespace sidekey
