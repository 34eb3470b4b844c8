#include "coordinator/master/client_files.h"

#include "shared/base/text.h"
#include "shared/store/data_file.h"
#include "shared/store/file_name.h"

namespace sidekey {

std::shared_ptr<const Table> ClientFiles::pin(PeerId peer, const std::string& table,
                                              uint64_t revision) {
  std::shared_ptr<const Table>& pinned = holdings_[peer].table;
  if (pinned && pinned->name == table && pinned->revision == revision) return pinned;
  const Table& newest = find_table(state_.catalog, table);
  if (revision != 0 && revision != newest.revision)
    fail(ErrorKind::unavailable,
         "table {} changed while this command had no hold on it; run the command again",
         quote(table));
  if (!pinned || pinned->revision != newest.revision)
    pinned = std::make_shared<const Table>(newest);
  return pinned;
}

DataFile ClientFiles::upload(PeerId peer, std::string_view bytes) {
  const FileOwner owner{.incarnation = state_.epoch.incarnation,
                        .kind = FileOwner::Kind::master,
                        .number = state_.epoch.term};
  DataFileWriter writer(store_, data_file_name(owner, uploads_++, "upload"), Durability::synced);
  writer.append(bytes);
  DataFile file = writer.finish();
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
  const auto& [table, uploads] = released.mapped();
  return !uploads.empty() ||
         (table && table->revision != find_table(state_.catalog, table->name).revision);
}

std::set<std::string> ClientFiles::held() const {
  std::set<std::string> names;
  for (const auto& [peer, holdings] : holdings_) {
    names.insert_range(holdings.uploads);
    if (holdings.table) names.insert_range(file_names(*holdings.table));
  }
  return names;
}

}  // namespace sidekey
