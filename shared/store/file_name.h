// A data file's name says who wrote it, which is how the sweeper knows whether it is dead.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sidekey {

inline const std::string data_folder = "data";

struct FileOwner {
  enum class Kind : char {
    attempt = 'a',  // `number` is the attempt's id.
    master = 'm',   // `number` is the term in which a master wrote it.
  };

  uint64_t incarnation = 0;
  Kind kind = Kind::attempt;
  uint64_t number = 0;
};

// As in data/i1-a17-0.sst, where `serial` is 0. A run has two hex digits more, as in
// data/11-i1-a17-0.run.
std::string data_file_name(FileOwner owner, uint64_t serial, std::string_view extension);
// Nothing for a name that sidekey would not have made.
std::optional<FileOwner> owner_of(std::string_view name);
// REQUIRES: the name has an owner.
uint64_t serial_of(std::string_view name);

}  // namespace sidekey
