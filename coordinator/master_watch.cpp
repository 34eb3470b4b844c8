#include "coordinator/master_watch.h"

#include <algorithm>
#include <utility>

#include "shared/base/log.h"

namespace sidekey {
namespace {

// About four heartbeats.
constexpr Millis silence_max{600};
// A master looks for a challenge every 50 ms. One that is only silent may be short of processor
// time, and gets longer to answer.
constexpr Millis patience_after_close{150};
constexpr Millis patience_after_silence{450};
// A longer gap between looks was a pause of this process, or a wait for the log.
constexpr Millis look_gap_max{100};
constexpr Millis rest_min{1000};
constexpr Millis rest_max{30'000};

}  // namespace

void MasterWatch::on_heard() {
  was_heard_ = true;
  has_closed_ = false;
  silence_ = rest_ = resting_until_ = {};
  since_challenge_.reset();
}

bool MasterWatch::depose_if_dead(Millis now) {
  const Millis elapsed = std::min(now - std::exchange(last_look_, now), look_gap_max);
  if (!was_heard_) return false;
  silence_ += elapsed;
  if (!since_challenge_) {
    if (now < resting_until_ || (!has_closed_ && silence_ < silence_max)) return false;
    log_.challenge_master();
    since_challenge_ = Millis(0);
    return false;
  }
  *since_challenge_ += elapsed;
  if (*since_challenge_ < (has_closed_ ? patience_after_close : patience_after_silence))
    return false;
  // If the next call fails, the master gets a new challenge and all its time to answer.
  since_challenge_.reset();
  if (log_.depose_silent_master()) {
    log_warning("the master gave no sign of life, so its lease was revoked");
    forget_master();
    return true;
  }
  // While it stays out of reach, it is asked less and less often. Should it die meanwhile, its
  // lease runs out.
  rest_ = std::clamp(2 * rest_, rest_min, rest_max);
  resting_until_ = now + rest_;
  log_info("the master is out of reach, but alive");
  return false;
}

}  // namespace sidekey
