#include "shared/store/data_file.h"

#include "shared/base/error.h"
#include "shared/model/limits.h"

namespace sidekey {

namespace {

class InlineFile final : public ReadableFile {
 public:
  explicit InlineFile(std::string content) : content_(std::move(content)) {}
  [[nodiscard]] uint64_t size() const override { return content_.size(); }
  void read(uint64_t offset, size_t size, char* out) const override {
    invariant(content_.copy(out, size, offset) == size, "a read stays within its file");
  }

 private:
  std::string content_;
};

}  // namespace

std::unique_ptr<ReadableFile> open_data_file(Store& store, const DataFile& file) {
  if (!file.content.empty()) return std::make_unique<InlineFile>(file.content);
  auto opened = store.open_known(file.name, file.bytes);
  if (opened->size() != file.bytes)
    fail_damaged(file.name,
                 fmt::format("it has {} bytes, and {} were written", opened->size(), file.bytes));
  return opened;
}

void read_checked(const ReadableFile& opened, const DataFile& file,
                  const std::function<void(std::string_view)>& take) {
  RunningChecksum sum;
  for (uint64_t offset = 0; offset < file.bytes; offset += mebibyte) {
    const std::string bytes = opened.read_string(offset, std::min(mebibyte, file.bytes - offset));
    sum.add(bytes);
    take(bytes);
  }
  if (sum.value() != file.checksum) fail_damaged(file.name, "its checksum has changed");
}

}  // namespace sidekey
