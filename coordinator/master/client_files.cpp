#include "coordinator/master/client_files.h"

#include <algorithm>

#include "shared/base/text.h"
#include "shared/codec/checksum.h"
#include "shared/store/file_name.h"

namespace sidekey {

std::shared_ptr<const Table> ClientFiles::pin(PeerId peer, const Read& read) {
  if (read.cursor >= cursor_numbers) refuse("there is no cursor {}", read.cursor);
  Holdings& holdings = holdings_[peer];
  if (const auto held = holdings.held_tables.find(read.table);
      held != holdings.held_tables.end() && held->second->revision == read.revision)
    return held->second;

  const auto found = holdings.pinned.find(read.cursor);
  auto pinned = found == holdings.pinned.end() ? nullptr : found->second;
  if (pinned && pinned->name == read.table && pinned->revision == read.revision) return pinned;

  const Table& newest = find_table(state_.catalog, read.table);
  require_enabled(newest);
  if (read.revision != 0 && read.revision != newest.revision)
    throw Error(
        ErrorKind::unavailable,
        fmt::format("table {} changed while this command had no hold on it; run the command again",
                    quote(read.table)),
        no_hold_subject);
  if (pinned && pinned->revision == newest.revision) return pinned;
  return holdings.pinned[read.cursor] = std::make_shared<const Table>(newest);
}

void ClientFiles::keep_cursors(PeerId peer, uint64_t open_cursors) {
  const auto holdings = holdings_.find(peer);
  if (holdings == holdings_.end()) return;
  std::erase_if(holdings->second.pinned, [&](const auto& pin) {
    return pin.first != 0 && ((open_cursors >> pin.first) & 1) == 0;
  });
}

void ClientFiles::hold(PeerId peer, const std::vector<Table>& tables) {
  auto& held = holdings_[peer].held_tables;
  held.clear();
  for (const Table& table : tables) held[table.name] = std::make_shared<const Table>(table);
}

void ClientFiles::unpin(PeerId peer) {
  if (const auto holdings = holdings_.find(peer); holdings != holdings_.end())
    holdings->second.pinned.erase(0);
}

std::string ClientFiles::new_file_name(std::string_view extension) {
  const FileOwner owner{.incarnation = state_.epoch.incarnation,
                        .kind = FileOwner::Kind::master,
                        .number = state_.epoch.term};
  return data_file_name(owner, files_named_++, extension);
}

void ClientFiles::write_out(DataFile& file) {
  const auto stored = store_.create(file.name, Durability::synced);
  stored->append(std::exchange(file.content, {}));
  stored->finish();
}

DataFile ClientFiles::upload(PeerId peer, std::string_view bytes) {
  DataFile file{.name = new_file_name("upload"),
                .bytes = bytes.size(),
                .checksum = checksum(bytes),
                .content = std::string(bytes)};
  write_out(file);
  holdings_[peer].uploads.insert(file.name);
  return file;
}

void ClientFiles::require_uploads(PeerId peer, const std::vector<std::string>& names) const {
  const auto holdings = holdings_.find(peer);
  for (const std::string& name : names)
    if (holdings == holdings_.end() || !holdings->second.uploads.contains(name))
      fail(ErrorKind::unavailable, "the upload was lost with the connection to the master");
}

void ClientFiles::hand_over_uploads(PeerId peer, const std::vector<std::string>& names) {
  for (const std::string& name : names) holdings_[peer].uploads.erase(name);
}

bool ClientFiles::release(PeerId peer) {
  const auto released = holdings_.extract(peer);
  if (released.empty()) return false;
  const auto& [pinned, uploads, held_tables] = released.mapped();
  if (!uploads.empty() || !held_tables.empty()) return true;
  return std::ranges::any_of(pinned, [&](const auto& pin) {
    const auto newest = state_.catalog.tables.find(pin.second->name);
    return newest == state_.catalog.tables.end() || newest->second.revision != pin.second->revision;
  });
}

std::set<std::string> ClientFiles::held() const {
  std::set<std::string> names;
  for (const auto& [peer, holdings] : holdings_) {
    names.insert_range(holdings.uploads);
    for (const auto& [cursor, table] : holdings.pinned) names.insert_range(file_names(*table));
    for (const auto& [name, table] : holdings.held_tables) names.insert_range(file_names(*table));
  }
  return names;
}

}  // namespace sidekey
