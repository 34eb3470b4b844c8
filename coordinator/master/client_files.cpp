#include "coordinator/master/client_files.h"

#include "shared/base/text.h"
#include "shared/codec/checksum.h"
#include "shared/store/file_name.h"

namespace sidekey {

std::shared_ptr<const Table> ClientFiles::pin(PeerId peer, const std::string& table,
                                              uint64_t revision) {
  const auto& held = holdings_[peer].held_tables;
  if (const auto found = held.find(table);
      found != held.end() && found->second->revision == revision)
    return found->second;
  std::shared_ptr<const Table>& pinned = holdings_[peer].table;
  if (pinned && pinned->name == table && pinned->revision == revision) return pinned;
  const Table& newest = find_table(state_.catalog, table);
  require_enabled(newest);
  if (revision != 0 && revision != newest.revision)
    fail(ErrorKind::unavailable,
         "table {} changed while this command had no hold on it; run the command again",
         quote(table));
  if (!pinned || pinned->revision != newest.revision)
    pinned = std::make_shared<const Table>(newest);
  return pinned;
}

void ClientFiles::hold(PeerId peer, const std::vector<Table>& tables) {
  auto& held = holdings_[peer].held_tables;
  held.clear();
  for (const Table& table : tables) held[table.name] = std::make_shared<const Table>(table);
}

void ClientFiles::unpin(PeerId peer) {
  if (const auto holdings = holdings_.find(peer); holdings != holdings_.end())
    holdings->second.table.reset();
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
  const auto& [table, uploads, held_tables] = released.mapped();
  if (!uploads.empty() || !held_tables.empty()) return true;
  if (!table) return false;
  const auto newest = state_.catalog.tables.find(table->name);
  return newest == state_.catalog.tables.end() || newest->second.revision != table->revision;
}

std::set<std::string> ClientFiles::held() const {
  std::set<std::string> names;
  for (const auto& [peer, holdings] : holdings_) {
    names.insert_range(holdings.uploads);
    if (holdings.table) names.insert_range(file_names(*holdings.table));
    for (const auto& [name, table] : holdings.held_tables) names.insert_range(file_names(*table));
  }
  return names;
}

}  // namespace sidekey
