#include "coordinator/master/upload_desk.h"

#include "shared/store/data_file.h"

namespace sidekey {

void UploadDesk::add(PeerId peer, uint64_t request, std::string bytes) {
  const std::string name = files_.begin_file("upload");
  auto stored = errands_.start([&store = store_, name, bytes = std::move(bytes)] {
    DataFileWriter file(store, name, Durability::synced);
    file.append(bytes);
    return file.finish();
  });
  pending_.push_back({.peer = peer, .request = request, .name = name, .stored = std::move(stored)});
}

void UploadDesk::on_closed(PeerId peer) {
  for (Pending& upload : pending_)
    if (upload.peer == peer) upload.peer.reset();
}

void UploadDesk::answer() {
  pending_.remove_if([&](Pending& upload) {
    if (!is_done(upload.stored)) return false;
    files_.end_file(upload.name);
    if (!upload.peer) return true;
    Reply reply{.id = upload.request};
    try {
      reply.body = upload.stored.get();
      files_.hold_upload(*upload.peer, upload.name);
    } catch (const std::exception&) {
      reply.body = current_failure();
    }
    outbox_.send(*upload.peer, std::move(reply));
    return true;
  });
}

}  // namespace sidekey
