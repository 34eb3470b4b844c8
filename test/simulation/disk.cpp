#include "test/simulation/disk.h"

#include <algorithm>

namespace sidekey::sim {
namespace {

std::string_view folder_of(std::string_view name) {
  return name.substr(0, name.contains('/') ? name.rfind('/') : 0);
}

}  // namespace

void Disk::call(std::string_view action, const std::string& name,
                const std::function<void()>& effect) {
  world_.step(action, name);
  if (world_.now() < full_until_ &&
      (action == "create" || action == "write" || action == "finish" || action == "put"))
    fail(ErrorKind::full, "the disk is full: cannot {} {}", action, name);
  const bool fails = world_.chance(world_.faults.store_error);
  if (!fails || world_.chance(0.5)) {
    world_.trace("{} {}", action, name);
    effect();
  }
  if (!fails) return;
  ++faults_injected_;
  world_.trace("FAULT: {} {} fails", action, name);
  fail(ErrorKind::unavailable, "cannot {} {}: injected error", action, name);
}

bool Disk::cuts_read_short() {
  if (!world_.chance(world_.faults.short_read)) return false;
  world_.trace("FAULT: the read is short");
  ++faults_injected_;
  return true;
}

std::shared_ptr<Disk::File> Disk::add(const std::string& name, const Process& writer) {
  return files_[name] = std::make_shared<File>(File{.writer = &writer});
}

std::shared_ptr<Disk::File> Disk::take(const std::string& name, const Process* culprit) {
  if (!files_.contains(name)) return nullptr;
  on_loss(name, culprit);
  return std::move(files_.extract(name).mapped());
}

void Disk::sync(const std::string& name, File& file) {
  file.synced = true;
  std::erase_if(unsynced_removals_,
                [&](const auto& removal) { return folder_of(removal.first) == folder_of(name); });
}

class Disk::Reader final : public ReadableFile {
 public:
  Reader(Disk& disk, std::string name, std::shared_ptr<File> file)
      : disk_(disk), name_(std::move(name)), file_(std::move(file)) {}

  [[nodiscard]] uint64_t size() const override { return file_->bytes.size(); }

  void read(uint64_t offset, size_t size, char* out) const override {
    disk_.call("read", name_, [&] {
      if (disk_.cuts_read_short()) {
        disk_.misread_.insert(name_);
        fail_damaged(name_, "it is cut short");
      }
      if (offset > this->size() || file_->bytes.copy(out, size, offset) < size)
        fail_damaged(name_, "it is cut short");
    });
  }

 private:
  Disk& disk_;
  std::string name_;
  std::shared_ptr<File> file_;
};

class Disk::Writer final : public WritableFile {
 public:
  Writer(Disk& disk, const std::string& name, Durability durability, const Process& process)
      : disk_(disk), name_(name), durability_(durability), file_(disk.add(name, process)) {}
  ~Writer() override {
    if (!finished_ && file_->writer->alive) disk_.files_.erase(name_);
  }

  void append(std::string_view bytes) override {
    disk_.call("write", name_, [&] { file_->bytes += bytes; });
  }

  void finish() override {
    disk_.call("finish", name_, [&] {
      if (durability_ == Durability::synced) disk_.sync(name_, *file_);
    });
    finished_ = true;
  }

 private:
  Disk& disk_;
  std::string name_;
  Durability durability_;
  std::shared_ptr<File> file_;
  bool finished_ = false;
};

class Disk::Mount final : public Store {
 public:
  Mount(Disk& disk, Process& process) : disk_(disk), process_(process) {}

  [[nodiscard]] std::string uri() const override { return "simulated"; }

  std::unique_ptr<ReadableFile> open(const std::string& name) override {
    disk_.call("open", name, [] {});
    const auto found = disk_.files_.find(name);
    if (found == disk_.files_.end()) fail_damaged(name, "it is missing");
    return std::make_unique<Reader>(disk_, name, found->second);
  }

  std::unique_ptr<WritableFile> create(const std::string& name, Durability durability) override {
    std::unique_ptr<WritableFile> file;
    disk_.call("create", name, [&] {
      disk_.world_.require(!disk_.files_.contains(name), "{} was created twice", name);
      file = std::make_unique<Writer>(disk_, name, durability, process_);
    });
    return file;
  }

  void put(const std::string& name, std::string_view bytes) override {
    disk_.call("put", name, [&] {
      const std::string* before = disk_.bytes(name);
      if (before != nullptr && *before != bytes) disk_.on_loss(name, &process_);
      const auto file = disk_.add(name, process_);
      file->bytes = bytes;
      disk_.sync(name, *file);
    });
  }

  std::vector<std::string> list(const std::string& folder) override {
    disk_.call("list", folder, [] {});
    std::vector<std::string> names = disk_.names(folder);
    disk_.world_.step("listed", folder);
    return names;
  }

  void remove(const std::string& name) override {
    disk_.call("remove", name, [&] {
      if (auto file = disk_.take(name, &process_); file && file->synced)
        disk_.unsynced_removals_.emplace_back(name, std::move(file));
    });
  }

  void move(const std::string& from, const std::string& to) override {
    disk_.call("move", from, [&] {
      auto file = disk_.take(from, &process_);
      if (!file) fail(ErrorKind::unavailable, "cannot move {}: it is missing", from);
      disk_.files_[to] = std::move(file);
    });
  }

 private:
  Disk& disk_;
  Process& process_;
};

std::unique_ptr<Store> Disk::mount(Process& process) {
  return std::make_unique<Mount>(*this, process);
}

void Disk::fill(Millis duration) {
  world_.trace("FAULT: the disk is full for {} ms", duration.count());
  full_until_ = world_.now() + duration;
}

void Disk::lose(const std::string& name) {
  world_.trace("FAULT: {} is lost", name);
  destroyed_.insert(name);
  take(name, nullptr);
}

void Disk::cut_power(const Process* writer) {
  for (const auto& [name, file] : auto(files_)) {
    if (file->synced || (writer != nullptr && file->writer != writer)) continue;
    enum : uint8_t { kept, lost, shortened, zeroed, fates };
    const uint64_t fate = file->bytes.empty() ? uint64_t{lost} : world_.below(fates);
    if (fate == lost) lose(name);
    if (fate == kept || fate == lost) continue;
    world_.trace("FAULT: {} is torn", name);
    destroyed_.insert(name);
    on_loss(name, nullptr);
    const size_t size = file->bytes.size();
    file->bytes.resize(world_.below(size));
    if (fate == zeroed) file->bytes.resize(size);
  }
  if (writer != nullptr) return;
  for (auto& removal : std::exchange(unsynced_removals_, {}))
    if (world_.chance(0.5)) files_.insert(std::move(removal));
}

std::vector<std::string> Disk::names(const std::string& folder) const {
  std::vector<std::string> names;
  for (const auto& [name, file] : files_)
    if (folder_of(name) == folder) names.push_back(name);
  return names;
}

const std::string* Disk::bytes(const std::string& name) const {
  const auto found = files_.find(name);
  return found == files_.end() ? nullptr : &found->second->bytes;
}

bool Disk::is_whole(const std::string& name) const {
  return files_.contains(name) && !was_destroyed(name);
}

}  // namespace sidekey::sim
