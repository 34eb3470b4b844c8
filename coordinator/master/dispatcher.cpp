#include "coordinator/master/dispatcher.h"

#include <algorithm>
#include <ranges>

#include "shared/base/log.h"

namespace sidekey {
namespace {

// Damage that three readings find will not go away. Other failures get about half a minute.
constexpr uint32_t damage_failures_max = 3;
constexpr uint32_t failures_max = 10;
constexpr Millis first_backoff{100};
constexpr Millis backoff_max{8000};
// A task that kills every worker which takes it must not be offered for ever.
constexpr uint32_t losses_max = 10;
constexpr uint32_t redone_max = 5;
// Walks over all workers or attempts happen this often, not for each message.
constexpr Millis check_interval{100};

std::optional<TaskRef> committed_writer(const Job& job, const std::string& file) {
  for (uint32_t phase = 0; phase < job.phases.size(); ++phase) {
    for (uint32_t task = 0; task < job.phases[phase].tasks.size(); ++task) {
      const auto& commit = job.phases[phase].tasks[task].commit;
      if (commit && std::ranges::contains(commit->result.files, file, &DataFile::name))
        return TaskRef{.job = job.id, .phase = phase, .task = task};
    }
  }
  return std::nullopt;
}

}  // namespace

Dispatcher::Dispatcher(Journal& journal, JobDriver& jobs, Outbox& outbox, bool inherits_attempts)
    : journal_(journal),
      state_(journal.state()),
      jobs_(jobs),
      outbox_(outbox),
      roster_(state_, inherits_attempts ? worker_lease : Millis(0)) {
  while (!inherits_attempts && !state_.attempts.empty())
    end_attempt(state_.attempts.begin()->first, AttemptEnd::released, {}, {});
}

void Dispatcher::on_report(PeerId peer, Report report, Millis now) {
  if (const WorkerView* known = roster_.find(report.worker); known == nullptr)
    log_info("worker {} joined with {} slots", log_field("worker", report.worker), report.slots);
  else if (report.leaving && !known->leaving)
    log_info("worker {} is leaving", log_field("worker", report.worker));
  WorkerView& view = roster_.heard_from(report, peer, now);
  maybe_idle_.insert(report.worker);
  if (!report.attempts.empty() || !view.granted.empty() || view.leaving)
    awaiting_orders_.insert(report.worker);
  view.reported.clear();
  // Attempt ids start over from the snapshot in a new incarnation.
  if (report.incarnation != state_.epoch.incarnation) report.attempts.clear();
  for (AttemptReport& attempt : report.attempts) {
    view.reported[attempt.attempt] = {.rows = attempt.rows, .busy_ms = attempt.busy_ms};
    settle(attempt, now);
  }
  if (report.leaving) take_back(view, now);
}

void Dispatcher::take_back(WorkerView& leaver, Millis now) {
  for (const AttemptId id : leaver.granted)
    if (!leaver.reported.contains(id) && state_.attempts.contains(id))
      end_attempt(id, AttemptEnd::released, {}, now);
}

// The pause stops the job's other attempts too, which frees what they have written.
void Dispatcher::pause_for_room(AttemptId id, JobId job, const Failure& failure, Millis now) {
  end_attempt(id, AttemptEnd::released, {}, now);
  jobs_.set_pause(job, Pause::full_disk, failure.message);
  scheduler_.disk_was_full(job, now);
  on_job_changed(job);
}

void Dispatcher::settle(AttemptReport& report, Millis now) {
  const auto live = state_.attempts.find(report.attempt);
  if (live == state_.attempts.end()) return;
  const TaskRef task = live->second.task;
  if (report.result) {
    scheduler_.committed(report.attempt, task, now);
    journal_.propose(CommitAttempt{.attempt = report.attempt, .result = std::move(*report.result)});
  } else if (report.failure) {
    settle_failure(report.attempt, task, *report.failure, now);
  }
}

void Dispatcher::settle_failure(AttemptId id, TaskRef task, const Failure& failure, Millis now) {
  if (failure.kind == ErrorKind::invalid || failure.kind == ErrorKind::usage) {
    jobs_.abort(task.job, JobState::failed, failure);
    return;
  }
  if (failure.kind == ErrorKind::full) {
    pause_for_room(id, task.job, failure, now);
    return;
  }
  if (rebuild_lost_input(task, failure, now)) return;
  const uint32_t failures = task_at(state_, task).failures + 1;
  end_attempt(id, AttemptEnd::failed, failure.message,
              now + std::min(backoff_max, first_backoff * (1 << (failures - 1))));
  if (failures >= (failure.kind == ErrorKind::corrupt ? damage_failures_max : failures_max))
    jobs_.abort(task.job, JobState::failed,
                {.kind = failure.kind,
                 .message = fmt::format("{} (task {} failed {} times)", failure.message,
                                        task_label(state_, task), failures)});
}

// Returns whether the file was the job's own work, so that the reader is not to blame.
bool Dispatcher::rebuild_lost_input(TaskRef reader, const Failure& failure, Millis now) {
  if (failure.subject.empty()) return false;
  const Job& job = state_.jobs.at(reader.job);
  // Only a task's brief is made anew for each attempt. A file that its params name, such as a
  // listing, would keep its old name there.
  const Brief brief = brief_for(reader);
  if (!std::ranges::contains(brief.inputs, failure.subject, &DataFile::name) &&
      !std::ranges::contains(brief.slices, failure.subject, &RunSlice::name))
    return false;
  const auto writer = committed_writer(job, failure.subject);
  if (!writer || writer->phase >= reader.phase || task_at(state_, *writer).redone >= redone_max)
    return false;
  log_warning("job {} runs {} again: {}", log_field("job", job.id),
              log_field("task", task_label(state_, *writer)), failure.message);
  journal_.propose(RedoTask{.task = *writer, .detail = failure.message});
  scheduler_.retry(*writer, now);
  return true;
}

void Dispatcher::end_attempt(AttemptId id, AttemptEnd why, const std::string& detail,
                             Millis retry_at) {
  scheduler_.retry(state_.attempts.at(id).task, retry_at);
  journal_.propose(EndAttempt{.attempt = id, .why = why, .detail = detail});
}

void Dispatcher::on_job_ended(JobId job) {
  briefers_.erase(job);
  scheduler_.job_ended(job);
  on_job_changed(job);
}

void Dispatcher::on_job_changed(JobId job) {
  scheduler_.rewind(job);
  for (const auto& [worker, view] : roster_.workers())
    if (!view.granted.empty()) awaiting_orders_.insert(worker);
}

void Dispatcher::expire_workers(Millis now) {
  if (now < next_expiry_check_) return;
  next_expiry_check_ = now + check_interval;
  for (const auto& [worker, view] : roster_.take_expired(now)) {
    log_info("worker {} is gone", log_field("worker", worker));
    for (const AttemptId id : view.granted) {
      const auto live = state_.attempts.find(id);
      if (live == state_.attempts.end()) continue;
      const TaskRef task = live->second.task;
      end_attempt(id, AttemptEnd::lost, "the worker went silent", now);
      if (task_at(state_, task).losses >= losses_max)
        jobs_.abort(task.job, JobState::failed,
                    {.message = fmt::format(
                         "task {} lost its worker {} times; are workers running out of memory?",
                         task_label(state_, task), losses_max)});
    }
  }
}

WorkerView* Dispatcher::with_room(const std::string& worker, Millis now, uint32_t spare_slots) {
  WorkerView* view = roster_.find(worker);
  if (view == nullptr || !view->responsive(now)) return nullptr;
  std::erase_if(view->granted, [&](AttemptId id) { return !state_.attempts.contains(id); });
  return view->slots > 0 && view->granted.size() < view->slots + spare_slots ? view : nullptr;
}

void Dispatcher::grant_to(const std::string& worker, WorkerView& view, TaskRef task, Millis now) {
  const AttemptId id = state_.next_attempt;
  journal_.propose(GrantAttempt{.attempt = id, .task = task, .worker = worker});
  view.granted.insert(id);
  scheduler_.granted(id, now);
  awaiting_orders_.insert(worker);
}

void Dispatcher::grant(Millis now) {
  fill_slots(now);
  even_out_shares(now);
  // Writers wait for compaction, so it must never wait for a slot behind a slow build.
  for (const std::string& worker : std::views::keys(roster_.workers())) {
    const auto task = scheduler_.next_task(state_, now, /*upkeep_only=*/true);
    if (!task) return;
    if (WorkerView* view = with_room(worker, now, upkeep_slots))
      grant_to(worker, *view, *task, now);
  }
}

void Dispatcher::fill_slots(Millis now) {
  // A task for each worker in turn, so that a small phase is spread out.
  auto worker = maybe_idle_.begin();
  while (!maybe_idle_.empty()) {
    if (worker == maybe_idle_.end()) worker = maybe_idle_.begin();
    WorkerView* view = with_room(*worker, now);
    if (view == nullptr) {
      worker = maybe_idle_.erase(worker);
    } else if (const auto task = scheduler_.next_task(state_, now)) {
      grant_to(*worker++, *view, *task, now);
    } else {
      copy_stragglers(now);
      return;
    }
  }
}

void Dispatcher::even_out_shares(Millis now) {
  if (now < next_share_check_) return;
  next_share_check_ = now + check_interval;
  // With an attempt less, it would have a free slot.
  const auto usable = [&](const std::string& worker) {
    return with_room(worker, now, 1) != nullptr;
  };
  while (const auto handover = scheduler_.overdue(state_, now, usable)) {
    const Attempt giver = state_.attempts.at(handover->from);
    log_info("job {} gives the slot of {} to job {}", log_field("job", giver.task.job),
             log_field("task", task_label(state_, giver.task)), handover->to.job);
    end_attempt(handover->from, AttemptEnd::released, {}, now);
    grant_to(giver.worker, *roster_.find(giver.worker), handover->to, now);
  }
}

void Dispatcher::copy_stragglers(Millis now) {
  if (now < next_straggler_check_) return;
  next_straggler_check_ = now + check_interval;
  for (const AttemptId id : scheduler_.stragglers(state_, now)) {
    const Attempt& slow = state_.attempts.at(id);
    for (const std::string& worker : maybe_idle_) {
      WorkerView* view = worker == slow.worker ? nullptr : with_room(worker, now);
      if (view == nullptr) continue;
      log_info("job {} copies {}, which is slow on {}", log_field("job", slow.task.job),
               log_field("task", task_label(state_, slow.task)), log_field("worker", slow.worker));
      grant_to(worker, *view, slow.task, now);
      break;
    }
  }
}

Brief Dispatcher::brief_for(TaskRef task) {
  const Job& job = state_.jobs.at(task.job);
  Briefer& briefer = briefers_[job.id];
  if (!briefer) briefer = jobs_.kind_of(job).briefer(job);
  return briefer(job, job.phases.at(task.phase), task_at(state_, task));
}

Order Dispatcher::order_for(AttemptId id, const WorkerView& view) {
  const TaskRef task = state_.attempts.at(id).task;
  const Job& job = state_.jobs.at(task.job);
  const Phase& phase = job.phases[task.phase];
  Order order{.attempt = id};
  if (rate_of(job, phase) > 0) {
    uint64_t& sharers = rate_sharers_[job.id];
    if (sharers == 0)
      sharers = std::ranges::count(state_.attempts, job.id,
                                   [](const auto& each) { return each.second.task.job; });
    order.rows_per_second_max = std::max<uint64_t>(1, job.rows_per_second_max / sharers);
  }
  if (view.reported.contains(id)) return order;
  Brief brief = brief_for(task);
  order.assignment = {.kind = job.kind,
                      .spec = std::move(brief.spec),
                      .phase = phase.name,
                      .task = task.task,
                      .phase_params = std::move(brief.phase_params),
                      .task_params = phase.tasks[task.task].params,
                      .inputs = std::move(brief.inputs),
                      .upkeep = job.upkeep,
                      .slices = std::move(brief.slices),
                      .tasks = static_cast<uint32_t>(phase.tasks.size())};
  return order;
}

void Dispatcher::send_orders(const ReadRouter& reads, Millis now) {
  if (now >= next_sharer_count_) {
    next_sharer_count_ = now + check_interval;
    rate_sharers_.clear();
  }
  for (const std::string& worker : std::exchange(awaiting_orders_, {})) {
    WorkerView* view = roster_.find(worker);
    const std::optional<PeerId> peer = view != nullptr ? view->peer : std::nullopt;
    if (!peer) continue;
    std::erase_if(view->granted, [&](AttemptId id) { return !state_.attempts.contains(id); });
    Orders orders{.epoch = state_.epoch, .sequence = ++sequence_};
    for (const AttemptId id : view->granted) orders.attempts.push_back(order_for(id, *view));
    orders.dismissed = view->leaving && view->granted.empty() && !reads.awaits(worker);
    outbox_.send(*peer, std::move(orders));
  }
}

}  // namespace sidekey
