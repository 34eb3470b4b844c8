#include "worker/attempt.h"

#include <set>

#include "shared/base/log.h"
#include "worker/store_outage.h"

namespace sidekey {
namespace {

// Short, so that a stop or a new rate takes effect soon.
constexpr double nap_ms_max = 50;

}  // namespace

void RunningAttempt::run(const JobKinds& kinds, const Assignment& assignment) {
  try {
    paid_until_ = clock_.now();
    advance(0);
    if (!assignment.refusal.empty()) refuse("{}", assignment.refusal);
    TaskResult result;
    ride_out_outages(
        store(), clock_,
        [&] {
          rows_ = 0;
          result = find_kind(kinds, assignment.kind).run(assignment, *this);
        },
        [&](Millis time) {
          executor_.sleep(time);
          advance(0);
        });
    advance(0);
    remove_files(result.files);
    result_ = std::move(result);
  } catch (const std::exception& error) {
    failure_ = current_failure();
    if (!stopped_) log_info("attempt {} failed: {}", log_field("attempt", id_), error.what());
    remove_files({});
  }
  finished_ = true;
}

// Files that no result offers cannot be committed, and so are surely dead.
void RunningAttempt::remove_files(const std::vector<DataFile>& offered) {
  std::set<std::string> dead(std::from_range, file_names());
  for (const DataFile& file : offered) dead.erase(file.name);
  try {
    if (!dead.empty()) store().remove_all({std::from_range, dead});
  } catch (const Error& error) {
    log_info("leaving the files of attempt {} to the sweeper: {}", log_field("attempt", id_),
             error.what());
  }
}

void RunningAttempt::advance(uint64_t rows) {
  const Millis worked = clock_.now() - paid_until_;
  rows_owed_ += static_cast<double>(rows);
  while (true) {
    if (stopped_) fail(ErrorKind::stopped, "the attempt was stopped");
    const double rows_per_ms = static_cast<double>(rate_) / 1000;
    const Millis now = clock_.now();
    const auto elapsed = static_cast<double>((now - std::exchange(paid_until_, now)).count());
    rows_owed_ = rows_per_ms == 0 ? 0 : std::max(0.0, rows_owed_ - (elapsed * rows_per_ms));
    if (rows_owed_ <= rows_per_ms) break;
    executor_.sleep(Millis(static_cast<int64_t>(std::min(rows_owed_ / rows_per_ms, nap_ms_max))));
  }
  rows_ += rows;
  busy_ms_ += worked.count();
}

AttemptReport RunningAttempt::report() const {
  if (!finished_) return {.attempt = id_, .rows = rows_, .busy_ms = busy_ms_};
  return {.attempt = id_, .rows = rows_, .result = result_, .failure = failure_};
}

}  // namespace sidekey
