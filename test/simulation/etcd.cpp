#include "test/simulation/etcd.h"

namespace sidekey::sim {
namespace {

constexpr Millis renew_interval{250};
constexpr size_t page_slots = 8;

}  // namespace

bool Etcd::append(uint64_t fence, uint64_t slot, const std::string& bytes) {
  if (lead().revision != fence) return false;
  const auto [entry, fresh] = slots_.try_emplace(slot, bytes);
  if (!fresh) return entry->second == bytes;
  bytes_appended_ += bytes.size();
  bytes_kept_ += bytes.size();
  bytes_kept_max_ = std::max(bytes_kept_max_, bytes_kept_);
  if (on_append) on_append(slot, bytes);
  return true;
}

void Etcd::trim(uint64_t fence, uint64_t first_kept) {
  if (lead().revision != fence) return;
  for (; !slots_.empty() && slots_.begin()->first < first_kept; slots_.erase(slots_.begin()))
    bytes_kept_ -= slots_.begin()->second.size();
}

bool Etcd::can_reach_log(const Process& process) const {
  return process.alive &&
         std::max(process.paused_until, process.cut_from_log_until) <= world_.now();
}

uint64_t Etcd::challenge(uint64_t fence) {
  if (fence == 0 || lead().revision != fence) return 0;
  ++challenges_;
  if (lead_.challenge == 0) {
    lead_.challenge = challenges_;
    answer_soon(fence);
  }
  return challenges_;
}

// As the master's renewing thread does.
void Etcd::answer_soon(uint64_t fence) {
  const bool is_late = world_.chance(world_.faults.late_sign_of_life);
  world_.after(is_late ? world_.between(1000, 3000) : world_.between(1, 55), [this, fence] {
    if (lead().revision != fence) return;
    if (can_reach_log(*lead_.process))
      lead_.challenge = 0;
    else
      answer_soon(fence);
  });
}

bool Etcd::depose(uint64_t fence, uint64_t challenge) {
  if (lead().revision != fence || lead_.challenge == 0 || lead_.challenge > challenge) return false;
  if (can_reach_log(*lead_.process)) ++wrong_suspicions_;
  lease_ends_.erase(lead_.lease);
  return true;
}

// Makes the calls that coordinator/log/etcd_log.cpp makes.
class Etcd::Session final : public Log {
 public:
  Session(Etcd& etcd, Process& process) : etcd_(etcd), world_(etcd.world_), process_(process) {
    keep_renewing();
  }

  [[nodiscard]] std::string description() const override { return "the simulated log"; }

  std::optional<std::string> identity() override {
    return call("get identity", [this] { return etcd_.identity_; });
  }

  std::string claim_identity(const std::string& proposed) override {
    return call("claim identity", [this, proposed] {
      if (!etcd_.identity_) etcd_.identity_ = proposed;
      return *etcd_.identity_;
    });
  }

  Election campaign(const std::string& address) override {
    Lead lead = get_lead();
    if (lead.revision == 0) {
      resign();
      lease_ = call("grant lease", [this] {
        etcd_.lease_ends_[++etcd_.leases_granted_] = world_.now() + lease;
        return etcd_.leases_granted_;
      });
      lead = call("take lead", [this, address, id = lease_] {
        if (etcd_.lead().revision == 0 && etcd_.is_alive(id))
          etcd_.lead_ = {.lease = id,
                         .revision = etcd_.lead_.revision + 1,
                         .address = address,
                         .process = &process_};
        return etcd_.lead();
      });
    }
    const bool own = lease_ != 0 && lead.lease == lease_;
    if (own)
      fence_ = lead.revision;
    else
      resign();
    rival_ = lead.revision;
    return {.won = own, .master = lead.address};
  }

  [[nodiscard]] bool leading() const override { return fence_ != 0 && lease_ != 0; }
  bool confirm_lead() override { return fence_ != 0 && get_lead().revision == fence_; }

  void resign() override {
    fence_ = 0;
    const uint64_t id = std::exchange(lease_, 0);
    try {
      if (id != 0) call("revoke lease", [this, id] { return etcd_.lease_ends_.erase(id); });
    } catch (const Error&) {
      world_.trace("the lease is left to run out");
    }
  }

  void challenge_master() override {
    challenged_ = rival_;
    challenge_ = 0;
    challenge_ = call("challenge", [this, fence = rival_] { return etcd_.challenge(fence); });
  }

  bool depose_silent_master() override {
    return challenge_ != 0 && call("depose", [this, fence = challenged_, challenge = challenge_] {
             return etcd_.depose(fence, challenge);
           });
  }

  bool append(uint64_t slot, const std::string& bytes) override {
    const auto effect = [this, fence = fence_, slot, bytes] {
      return etcd_.append(fence, slot, bytes);
    };
    return fence_ != 0 && call("append", effect, std::exchange(etcd_.next_append, std::nullopt));
  }

  std::vector<LogSlot> read(uint64_t first) override {
    return call("read log", [this, first] {
      std::vector<LogSlot> page;
      for (auto slot = etcd_.slots_.lower_bound(first);
           slot != etcd_.slots_.end() && page.size() < page_slots; ++slot)
        page.push_back({.number = slot->first, .bytes = slot->second});
      return page;
    });
  }

  void trim(uint64_t first_kept) override {
    if (fence_ == 0) return;
    call("trim", [this, fence = fence_, first_kept] {
      etcd_.trim(fence, first_kept);
      return true;
    });
  }

 private:
  Lead get_lead() {
    return call("get lead", [this] { return etcd_.lead(); });
  }

  Fate draw_fate() {
    if (process_.cut_from_log_until > world_.now()) return Fate::dropped;
    return world_.chance(world_.faults.log_error) ? static_cast<Fate>(1 + world_.below(3))
                                                  : Fate::answered;
  }

  template <class Effect>
  std::invoke_result_t<Effect> call(std::string_view name, const Effect& effect,
                                    std::optional<Fate> forced = {}) {
    world_.step(name);
    const Fate fate = forced ? *forced : draw_fate();
    if (fate == Fate::answered) {
      auto answer = effect();
      world_.step("answered", name);
      return answer;
    }
    world_.trace("FAULT: {} times out{}", name, fate == Fate::dropped ? "" : ", yet lands");
    const Millis timeout = world_.between(1, 600);
    if (fate == Fate::answer_lost) effect();
    if (fate == Fate::lands_late)
      world_.after(timeout + world_.between(1, 3000), [effect] { effect(); });
    world_.sleep(timeout);
    fail(ErrorKind::unavailable, "the log did not answer");
  }

  // As on a thread of its own, so it goes on while the coordinator waits for a slow call.
  void keep_renewing() {
    if (!process_.alive) return;
    world_.after(renew_interval, [this] { keep_renewing(); });
    if (lease_ == 0 || !etcd_.can_reach_log(process_)) return;
    if (etcd_.is_alive(lease_))
      etcd_.lease_ends_[lease_] = world_.now() + lease;
    else
      lease_ = 0;
  }

  Etcd& etcd_;
  World& world_;
  Process& process_;
  uint64_t lease_ = 0;
  uint64_t fence_ = 0;
  uint64_t rival_ = 0;
  uint64_t challenged_ = 0;
  uint64_t challenge_ = 0;
};

std::unique_ptr<Log> Etcd::connect(Process& process) {
  return std::make_unique<Session>(*this, process);
}

}  // namespace sidekey::sim
