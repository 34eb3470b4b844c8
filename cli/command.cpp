#include "cli/command.h"

#include <algorithm>
#include <boost/program_options.hpp>
#include <cstdlib>
#include <fstream>

#include "cli/credentials.h"
#include "shared/base/error.h"
#include "shared/base/text.h"

namespace sidekey {
namespace {

namespace po = boost::program_options;

const Option config_option{
    .name = "config", .value = "FILE", .help = "Read options from lines of `name = value`"};

bool takes(const Command& command, const std::string& option) {
  return std::ranges::contains(command.options, option, &Option::name);
}

// --data and --connect are one choice, which the highest source that makes it settles.
void add_unless_set(Arguments& arguments, const Arguments& lower) {
  const bool place_chosen = arguments.has("data") || arguments.has("connect");
  for (const auto& [name, values] : lower.options)
    if (!place_chosen || (name != "data" && name != "connect"))
      arguments.options.try_emplace(name, values);
}

Arguments from_words(const Command& command, const std::vector<std::string>& words) {
  po::options_description known;
  for (const Option& option : command.options)
    known.add_options()(
        (option.letter == 0 ? option.name : option.name + "," + option.letter).c_str(),
        option.value.empty() ? static_cast<po::value_semantic*>(po::bool_switch())
                             : po::value<std::string>());
  known.add_options()(config_option.name.c_str(), po::value<std::string>());
  // A script that abbreviates an option would break when another is added.
  constexpr int style = po::command_line_style::unix_style ^ po::command_line_style::allow_guessing;
  Arguments arguments;
  for (const po::option& given :
       po::command_line_parser(words).options(known).style(style).run().options)
    (given.position_key >= 0 ? arguments.operands : arguments.options[given.string_key])
        .append_range(given.value);
  return arguments;
}

Arguments from_environment(const Command& command) {
  Arguments arguments;
  for (const auto& [option, variable] :
       {std::pair("data", "SIDEKEY_DATA"), std::pair("connect", "SIDEKEY_CONNECT")})
    if (const char* value = std::getenv(variable);
        value != nullptr && *value != '\0' && takes(command, option))
      arguments.options[option] = {value};
  return arguments;
}

Arguments from_config(const Command& command, const std::string& path,
                      std::span<const Command> commands) {
  std::ifstream file(path);
  if (!file) fail(ErrorKind::usage, "cannot read the config file {}", quote(path));
  Arguments arguments;
  const po::options_description none;
  for (const po::option& given :
       po::parse_config_file(file, none, /*allow_unregistered=*/true).options) {
    const std::string& name = given.string_key;
    if (name.starts_with("source.") || name.starts_with("catalog.")) {
      arguments.options[name].append_range(given.value);
      continue;
    }
    if (std::ranges::none_of(commands, [&](const Command& any) { return takes(any, name); }))
      fail(ErrorKind::usage, "the config file {} sets {}, which is no option", quote(path),
           quote(name));
    const auto option = std::ranges::find(command.options, name, &Option::name);
    if (option == command.options.end()) continue;
    if (name == "token-file" && environment_has_token()) continue;
    if (option->value.empty())
      fail(ErrorKind::usage, "--{} goes on the command line, not in the config file", name);
    arguments.options[name].append_range(given.value);
  }
  return arguments;
}

}  // namespace

Arguments parse_arguments(const Command& command, const std::vector<std::string>& words,
                          std::span<const Command> commands) {
  try {
    Arguments arguments = from_words(command, words);
    if (arguments.operands.size() < command.operands_min)
      fail(ErrorKind::usage, "{} needs {}", command.name, command.operands);
    if (arguments.operands.size() > command.operands_max)
      fail(ErrorKind::usage, "{} does not expect {}", command.name,
           quote(arguments.operands[command.operands_max]));
    if (std::ranges::contains(arguments.operands, ""))
      fail(ErrorKind::usage, "{} has an empty argument", command.name);
    add_unless_set(arguments, from_environment(command));
    if (arguments.has("config"))
      add_unless_set(arguments, from_config(command, arguments.text("config"), commands));
    return arguments;
  } catch (const po::unknown_option& error) {
    // What follows the name could be a secret, and so could a line of the wrong file.
    const std::string given = error.get_option_name();
    fail(ErrorKind::usage, "unrecognised option '{}'", printable(given.substr(0, given.find('='))));
  } catch (const po::invalid_config_file_syntax&) {
    fail(ErrorKind::usage, "the config file has a line that is not `name = value` or `[section]`");
  } catch (const po::error& error) {
    fail(ErrorKind::usage, "{}", printable(error.what()));
  }
}

std::string help_for(const Command& command) {
  std::string help =
      fmt::format("Usage: sidekey {}{}{} [OPTIONS]\n\n{}\n\nOptions:\n", command.name,
                  command.operands.empty() ? "" : " ", command.operands, command.summary);
  std::vector<Option> options = command.options;
  options.push_back(config_option);
  for (const Option& option : options)
    help += fmt::format("  --{:<25} {}\n", option.name + " " + option.value, option.help);
  return help + fmt::format("\nExample:\n  {}\n", command.example);
}

}  // namespace sidekey
