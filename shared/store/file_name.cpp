#include "shared/store/file_name.h"

#include <fmt/format.h>

#include <charconv>

namespace sidekey {
namespace {

bool take_number(std::string_view& text, std::string_view lead, uint64_t& number) {
  if (!text.starts_with(lead)) return false;
  const auto [end, error] = std::from_chars(text.begin() + lead.size(), text.end(), number);
  text = {end, text.end()};
  return error == std::errc();
}

}  // namespace

std::string data_file_name(FileOwner owner, uint64_t serial, std::string_view extension) {
  return fmt::format("{}/i{}-{}{}-{}.{}", data_folder, owner.incarnation,
                     static_cast<char>(owner.kind), owner.number, serial, extension);
}

std::optional<FileOwner> owner_of(std::string_view name) {
  FileOwner owner;
  uint64_t serial = 0;
  if (!take_number(name, data_folder + "/i", owner.incarnation)) return std::nullopt;
  const bool by_master = name.starts_with("-m");
  if (by_master) owner.kind = FileOwner::Kind::master;
  if (!take_number(name, by_master ? "-m" : "-a", owner.number) || !take_number(name, "-", serial))
    return std::nullopt;
  return owner;
}

}  // namespace sidekey
