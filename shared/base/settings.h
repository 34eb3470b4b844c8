// A message from below the front ends never spells a flag. It marks the setting that it means,
//
//   refuse("the file has no header; name its columns with " SETTING("columns"));
//
// and the front end that shows it words the setting in its own way.
#pragma once

#include <string>
#include <string_view>

namespace sidekey {

// The marks are noncharacters, which Unicode keeps for a program's own use. So they pass through
// logs and JSON unchanged. `quote` escapes one that a user's text holds.
#define SETTING(name) "\uFDD0" name "\uFDD1"

// Is given a setting's name, as in `no-index`.
using SettingWording = std::string (*)(std::string_view);

std::string word_settings(std::string_view message, SettingWording wording);

}  // namespace sidekey
