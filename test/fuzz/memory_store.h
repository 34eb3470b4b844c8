#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "shared/base/error.h"
#include "shared/store/store.h"

namespace sidekey::fuzz {

// Enough of a store to write data files and read them back.
class MemoryStore final : public Store {
 public:
  [[nodiscard]] std::string uri() const override { return "memory"; }
  std::unique_ptr<WritableFile> create(const std::string& name, Durability /*unused*/) override {
    return std::make_unique<File>(name, files_[name] = "");
  }
  std::unique_ptr<ReadableFile> open(const std::string& name) override {
    return std::make_unique<File>(name, files_.at(name));
  }
  void put(const std::string& name, std::string_view bytes) override { files_[name] = bytes; }
  std::vector<std::string> list(const std::string& /*folder*/) override { unneeded(); }
  void remove(const std::string& /*name*/) override { unneeded(); }
  void move(const std::string& /*from*/, const std::string& /*to*/) override { unneeded(); }

 private:
  class File final : public ReadableFile, public WritableFile {
   public:
    File(std::string name, std::string& bytes) : name_(std::move(name)), bytes_(bytes) {}

    [[nodiscard]] uint64_t size() const override { return bytes_.size(); }
    void read(uint64_t offset, size_t size, char* out) const override {
      if (offset > bytes_.size() || bytes_.copy(out, size, offset) != size)
        fail_damaged(name_, "it is cut short");
    }
    void append(std::string_view bytes) override { bytes_ += bytes; }
    void finish() override {}

   private:
    std::string name_;
    std::string& bytes_;
  };

  [[noreturn]] static void unneeded() {
    invariant_broken("a decoder only reads and writes files", std::source_location::current());
  }

  std::map<std::string, std::string> files_;
};

}  // namespace sidekey::fuzz
