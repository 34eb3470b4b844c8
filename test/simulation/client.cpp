#include "test/simulation/client.h"

#include <algorithm>

#include "query/page_reader.h"
#include "query/reads.h"
#include "shared/codec/wire.h"

namespace sidekey::sim {

Client::Client(World& world, Switchboard& switchboard, const Auditor& auditor, Process& process,
               const std::vector<std::string>& coordinators)
    : world_(world),
      auditor_(auditor),
      host_(world, switchboard, process),
      calls_(host_, host_, coordinators) {
  host_.start(calls_);
}

Reply Client::await(uint64_t request) {
  world_.wait_until([&] { return calls_.is_answered(request); });
  return calls_.take_reply(request);
}

Submit Client::stamp(Submit submit) {
  world_.wait_until([&] { return calls_.link().master() != nullptr; });
  submit.request_id = fmt::format("{}/{}", host_.process().name, ++last_stamp_);
  submit.first_possible_job = calls_.link().master()->welcome.next_job;
  return submit;
}

Write Client::stamp(Write write) {
  world_.wait_until([&] { return calls_.link().master() != nullptr; });
  write.writer = host_.process().name;
  write.sequence = ++last_stamp_;
  write.known_revision = calls_.link().master()->welcome.revision;
  return write;
}

JobStatus Client::submit(Submit submit) {
  if (submit.request_id.empty()) submit = stamp(std::move(submit));
  auto status = call<JobStatus>(submit);
  world_.require(status.id == auditor_.job_of(submit.request_id),
                 "request {} was acknowledged as job {}, and the log disagrees", submit.request_id,
                 status.id);
  return status;
}

JobStatus Client::wait_for(JobId job) {
  for (JobStatus before;;) {
    auto status = call<JobStatus>(WatchJob{.job = job, .wait = true});
    world_.require(status.permille >= before.permille && status.rows >= before.rows,
                   "the progress of job {} went back", job);
    if (status.state != JobState::running) return status;
    // A late copy of a pause may arrive after its resume.
    if (status.pause == Pause::by_user) control(job, JobAction::resume);
    before = std::move(status);
  }
}

void Client::run_until_done(const Submit& submit) {
  for (bool done = false; !done;) done = run(submit).state == JobState::done;
}

void Client::write(const Write& write) {
  for (bool acknowledged = false; !acknowledged;) {
    try {
      call<Written>(write);
      acknowledged = true;
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::full)
        world_.sleep(Millis(500));
      else if (!std::string_view(error.what()).contains("injected error"))
        throw;
    }
  }
  world_.require(auditor_.has_landed(write), "write {} of {} is acknowledged, and is not logged",
                 write.sequence, write.writer);
}

void Client::control(JobId job, JobAction action, uint64_t rate) {
  try {
    call<JobStatus>(ControlJob{.job = job, .action = action, .rows_per_second_max = rate});
  } catch (const Error& error) {
    if (!std::string_view(error.what()).contains("already ended")) throw;
  }
}

Table Client::table(const std::string& name) {
  return call<TableList>(GetTables{.name = name}).tables.at(0);
}

Answer Client::query(const std::string& table, QueryRequest request,
                     const std::function<void()>& after_each_page) {
  Answer answer;
  Schema result;
  for (std::vector<QueryPiece> remaining;; remaining.pop_back()) {
    const auto read = call<ReadResult>(Read{.table = table,
                                            .revision = answer.revision,
                                            .kind = query_read,
                                            .params = encode(request),
                                            .time_ms = answer.time_ms});
    const auto page = decode<QueryPage>(read.bytes);
    if (!request.piece) {
      answer = {.indexes = page.indexes, .revision = read.revision, .time_ms = read.time_ms};
      result = page.result;
    }
    for (PageReader rows(result, page.rows); const ResultRow* found = rows.next();) {
      const std::vector<Cell>& cells = found->cells;
      TextRow& row = answer.rows.emplace_back();
      for (size_t i = 0; i < cells.size(); ++i)
        row.push_back(cells[i].present ? format_cell(result.columns[i].type, cells[i]) : "");
    }
    after_each_page();
    remaining.append_range(page.remaining);
    if (remaining.empty()) break;
    request.piece = remaining.back();
  }
  std::ranges::sort(answer.rows);
  return answer;
}

}  // namespace sidekey::sim
