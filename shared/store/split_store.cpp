#include "shared/store/split_store.h"

#include <algorithm>

#include "shared/store/directory_store.h"
#include "shared/store/file_name.h"

namespace sidekey {
namespace {

class SplitStore final : public Store {
 public:
  SplitStore(std::unique_ptr<Store> far, const std::string& near)
      : far_(std::move(far)), near_(std::make_unique<DirectoryStore>(near)) {}

  [[nodiscard]] std::string uri() const override { return far_->uri(); }
  [[nodiscard]] size_t memory_bytes() const override { return far_->memory_bytes(); }

  std::unique_ptr<ReadableFile> open(const std::string& name) override {
    return holder_of(name).open(name);
  }
  std::unique_ptr<ReadableFile> open_known(const std::string& name, uint64_t bytes) override {
    return holder_of(name).open_known(name, bytes);
  }
  void read_parts(const std::vector<PartRead>& parts) override {
    for (const PartRead& part : parts) holder_of(part.name).read_parts({part});
  }
  std::unique_ptr<WritableFile> create(const std::string& name, Durability durability) override {
    return (durability == Durability::scratch ? near_ : far_)->create(name, durability);
  }
  void put(const std::string& name, std::string_view bytes) override { far_->put(name, bytes); }
  void move(const std::string& from, const std::string& to) override {
    holder_of(from).move(from, to);
  }

  std::vector<std::string> list(const std::string& folder) override {
    std::vector<std::string> names = far_->list(folder);
    if (folder == data_folder) names.append_range(near_->list(folder));
    std::ranges::sort(names);
    return names;
  }

  void remove(const std::string& name) override { remove_all({name}); }
  void remove_all(const std::vector<std::string>& names) override {
    std::vector<std::string> far_names;
    for (const std::string& name : names) {
      if (&holder_of(name) == near_.get())
        near_->remove(name);
      else
        far_names.push_back(name);
    }
    far_->remove_all(far_names);
  }

 private:
  Store& holder_of(const std::string& name) {
    std::error_code unreadable;
    return std::filesystem::exists(near_->uri() + "/" + name, unreadable) ? *near_ : *far_;
  }

  std::unique_ptr<Store> far_;
  std::unique_ptr<Store> near_;
};

}  // namespace

std::unique_ptr<Store> split_store(std::unique_ptr<Store> far, const std::string& near) {
  return std::make_unique<SplitStore>(std::move(far), near);
}

}  // namespace sidekey
