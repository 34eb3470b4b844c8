#include "client/uploads.h"

#include "shared/model/limits.h"

namespace sidekey {
namespace {

constexpr size_t part_bytes = 4 * mebibyte;

class UploadingFile final : public WritableFile {
 public:
  UploadingFile(Client& client, std::vector<DataFile>& parts) : client_(client), parts_(parts) {}

  void append(std::string_view bytes) override {
    while (!bytes.empty()) {
      const std::string_view piece = bytes.substr(0, part_bytes - unsent_.size());
      unsent_ += piece;
      bytes.remove_prefix(piece.size());
      if (unsent_.size() == part_bytes) send();
    }
  }

  void finish() override {
    if (!unsent_.empty()) send();
  }

 private:
  void send() {
    parts_.push_back(client_.call<DataFile>(Upload{.bytes = std::exchange(unsent_, {})}));
  }

  Client& client_;
  std::vector<DataFile>& parts_;
  std::string unsent_;
};

}  // namespace

std::unique_ptr<WritableFile> upload_file(Client& client, std::vector<DataFile>& parts) {
  return std::make_unique<UploadingFile>(client, parts);
}

}  // namespace sidekey
