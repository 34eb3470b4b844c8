#include "shared/store/file_name.h"

#include <fmt/format.h>

#include <charconv>

namespace sidekey {
namespace {

constexpr size_t run_lead_digits = 2;

bool take_number(std::string_view& text, std::string_view lead, uint64_t& number) {
  if (!text.starts_with(lead)) return false;
  const auto [end, error] = std::from_chars(text.begin() + lead.size(), text.end(), number);
  text = {end, text.end()};
  return error == std::errc();
}

}  // namespace

std::string data_file_name(FileOwner owner, uint64_t serial, std::string_view extension) {
  // S3 limits the requests to one prefix, and runs get most of a build's.
  const std::string lead =
      extension == "run" ? fmt::format("{:02x}-", (owner.number + serial) % 256) : "";
  return fmt::format("{}/{}i{}-{}{}-{}.{}", data_folder, lead, owner.incarnation,
                     static_cast<char>(owner.kind), owner.number, serial, extension);
}

std::optional<FileOwner> owner_of(std::string_view name) {
  FileOwner owner;
  uint64_t serial = 0;
  if (!name.starts_with(data_folder + "/")) return std::nullopt;
  name.remove_prefix(data_folder.size() + 1);
  if (name.ends_with(".run") && name.find("-i") == run_lead_digits)
    name.remove_prefix(run_lead_digits + 1);
  if (!take_number(name, "i", owner.incarnation)) return std::nullopt;
  const bool by_master = name.starts_with("-m");
  if (by_master) owner.kind = FileOwner::Kind::master;
  if (!take_number(name, by_master ? "-m" : "-a", owner.number) || !take_number(name, "-", serial))
    return std::nullopt;
  return owner;
}

uint64_t serial_of(std::string_view name) {
  name.remove_prefix(name.rfind('-', name.find('.')));
  uint64_t serial = 0;
  take_number(name, "-", serial);
  return serial;
}

}  // namespace sidekey
