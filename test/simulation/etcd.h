#pragma once

#include <map>

#include "coordinator/log/log.h"
#include "test/simulation/world.h"

namespace sidekey::sim {

// What becomes of a call. In all cases but the first, the caller sees the same timeout.
enum class Fate : uint8_t { answered, dropped, answer_lost, lands_late };

// The log as etcd keeps it: the lead is a key on a lease, and its revision fences every write.
class Etcd {
 public:
  static constexpr Millis lease{2000};

  explicit Etcd(World& world) : world_(world) {}

  // REQUIRES: the Log outlives the world's events.
  std::unique_ptr<Log> connect(Process& process);

  [[nodiscard]] size_t slots_kept() const { return slots_.size(); }
  [[nodiscard]] uint64_t challenges() const { return challenges_; }
  // How often a master was deposed while it ran and could reach the log.
  [[nodiscard]] uint64_t wrong_suspicions() const { return wrong_suspicions_; }
  [[nodiscard]] uint64_t bytes_appended() const { return bytes_appended_; }
  [[nodiscard]] uint64_t bytes_kept_max() const { return bytes_kept_max_; }

  // Called at the moment that a slot is filled.
  std::function<void(uint64_t slot, const std::string& bytes)> on_append;
  // Overrides chance for the next append.
  std::optional<Fate> next_append;

 private:
  class Session;
  struct Lead {
    uint64_t lease = 0;
    uint64_t revision = 0;  // 0 when nobody leads.
    std::string address;
    const Process* process = nullptr;
    uint64_t challenge = 0;  // The first that it has not answered, if there is one.
  };

  bool is_alive(uint64_t lease_id) { return lease_ends_[lease_id] > world_.now(); }
  Lead lead() { return is_alive(lead_.lease) ? lead_ : Lead(); }
  bool append(uint64_t fence, uint64_t slot, const std::string& bytes);
  void trim(uint64_t fence, uint64_t first_kept);
  [[nodiscard]] bool can_reach_log(const Process& process) const;
  uint64_t challenge(uint64_t fence);
  void answer_soon(uint64_t fence);
  bool depose(uint64_t fence, uint64_t challenge);

  World& world_;
  std::optional<std::string> identity_;
  std::map<uint64_t, std::string> slots_;
  std::map<uint64_t, Millis> lease_ends_;
  uint64_t leases_granted_ = 0;
  Lead lead_;
  uint64_t challenges_ = 0;
  uint64_t wrong_suspicions_ = 0;
  uint64_t bytes_appended_ = 0;
  uint64_t bytes_kept_ = 0;
  uint64_t bytes_kept_max_ = 0;
};

}  // namespace sidekey::sim
