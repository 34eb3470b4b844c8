#include "coordinator/log/snapshot.h"

#include <charconv>
#include <ranges>

#include "shared/codec/checksum.h"
#include "shared/codec/packed.h"

namespace sidekey {
namespace {

constexpr uint8_t log_format_version = 2;
const std::string snapshots_folder = "snapshots";
const std::string spills_folder = "entries";

std::string name_at(const std::string& folder, LogPosition position) {
  return fmt::format("{}/{:06}-{:012}", folder, position.incarnation, position.slot);
}

std::optional<LogPosition> position_in(std::string_view name, const std::string& folder) {
  LogPosition position;
  const char* dash =
      std::from_chars(name.begin() + folder.size() + 1, name.end(), position.incarnation).ptr;
  if (dash != name.end()) std::from_chars(dash + 1, name.end(), position.slot);
  return name.starts_with(name_at(folder, position)) ? std::optional(position) : std::nullopt;
}

}  // namespace

std::string pack_entry(const LogEntry& entry) { return pack(log_format_version, entry); }

LogEntry unpack_entry(std::string_view packed, const std::string& holder) {
  return unpack<LogEntry>(log_format_version, packed, holder, holder);
}

std::string write_spill(Store& store, LogPosition position, std::string_view packed) {
  std::string name = fmt::format("{}-{:016x}", name_at(spills_folder, position), checksum(packed));
  store.put(name, packed);
  return name;
}

std::optional<LogPosition> newest_snapshot(Store& store) {
  for (const std::string& name : store.list(snapshots_folder) | std::views::reverse)
    if (const auto position = position_in(name, snapshots_folder)) return position;
  return std::nullopt;
}

State read_snapshot(Store& store, LogPosition position) {
  const std::string name = name_at(snapshots_folder, position);
  return unpack<State>(log_format_version, store.get(name), name, name);
}

size_t write_snapshot(Store& store, const State& state, uint64_t slot) {
  const std::string packed = pack(log_format_version, state);
  store.put(name_at(snapshots_folder, {.incarnation = state.epoch.incarnation, .slot = slot}),
            packed);
  return packed.size();
}

void remove_superseded(Store& store, LogPosition position) {
  for (const std::string& name : store.list(snapshots_folder))
    if (const auto at = position_in(name, snapshots_folder); at && *at < position)
      store.remove(name);
  for (const std::string& name : store.list(spills_folder))
    if (const auto at = position_in(name, spills_folder); at && *at <= position) store.remove(name);
}

}  // namespace sidekey
