#pragma once

#include <map>
#include <set>

#include "shared/store/store.h"
#include "test/simulation/world.h"

namespace sidekey::sim {

// The files behind every process's Store. As in a directory, nothing is sure to outlive a power
// cut until it is synced: not a file's bytes, not its name, and not its removal.
class Disk {
 public:
  explicit Disk(World& world) : world_(world) {}

  // Its calls take time, and fail as the world's faults say.
  std::unique_ptr<Store> mount(Process& process);

  // One call to any storage. It gives way, and may fail before or after its effect.
  void call(std::string_view action, const std::string& name, const std::function<void()>& effect);
  // Draws whether a read ends early, which its caller must then report.
  bool cuts_read_short();

  // Loses or tears what `writer` has not synced; with no writer, what anyone has not.
  void cut_power(const Process* writer = nullptr);
  // Until then, no file can be made or grow.
  void fill(Millis duration);
  void lose(const std::string& name);

  [[nodiscard]] std::vector<std::string> names(const std::string& folder) const;
  // Null if the file is missing.
  [[nodiscard]] const std::string* bytes(const std::string& name) const;
  [[nodiscard]] bool is_whole(const std::string& name) const;
  [[nodiscard]] bool was_destroyed(const std::string& name) const {
    return destroyed_.contains(name);
  }
  [[nodiscard]] bool was_misread(const std::string& name) const { return misread_.contains(name); }
  [[nodiscard]] uint64_t faults_injected() const { return faults_injected_; }

  // Called before a file is removed, replaced, moved or destroyed. A power cut has no culprit.
  std::function<void(const std::string& name, const Process* culprit)> on_loss =
      [](const std::string& /*name*/, const Process* /*culprit*/) {};

 private:
  struct File {
    std::string bytes;
    const Process* writer = nullptr;
    bool synced = false;
  };
  class Mount;
  class Reader;
  class Writer;

  std::shared_ptr<File> add(const std::string& name, const Process& writer);
  std::shared_ptr<File> take(const std::string& name, const Process* culprit);
  void sync(const std::string& name, File& file);

  World& world_;
  std::map<std::string, std::shared_ptr<File>> files_;
  std::vector<std::pair<std::string, std::shared_ptr<File>>> unsynced_removals_;
  std::set<std::string> destroyed_;
  std::set<std::string> misread_;
  Millis full_until_{};
  uint64_t faults_injected_ = 0;
};

}  // namespace sidekey::sim
