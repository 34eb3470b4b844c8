#pragma once

#include "query/query.h"
#include "shared/rpc/master_calls.h"
#include "test/simulation/auditor.h"
#include "test/simulation/network.h"

namespace sidekey::sim {

// A row of an answer: each cell as text, and a missing one as empty text.
using TextRow = std::vector<std::string>;

struct Answer {
  std::vector<TextRow> rows;  // Sorted.
  std::vector<std::string> indexes;
  uint64_t revision = 0;
  int64_t time_ms = 0;
};

// Its calls block, in a fiber or outside one.
class Client {
 public:
  using Body = MasterCalls::Body;

  Client(World& world, Switchboard& switchboard, const Auditor& auditor, Process& process,
         const std::vector<std::string>& coordinators);

  [[nodiscard]] World& world() const { return world_; }
  [[nodiscard]] Host& host() { return host_; }
  [[nodiscard]] uint64_t master_changes() const { return calls_.link().generation(); }

  uint64_t send(Body body) { return calls_.send(std::move(body)); }
  // Throws the reply if it is a Failure.
  Reply await(uint64_t request);
  template <class Result>
  Result call(Body body) {
    return std::get<Result>(await(send(std::move(body))).body);
  }

  // Gives the request its id, under which it runs once however often it is sent.
  Submit stamp(Submit submit);
  Write stamp(Write write);
  // Stamps the request if need be, and checks that the job in the reply is the one in the log.
  JobStatus submit(Submit submit);
  // Resumes the job if a user has paused it, and checks that its progress never falls.
  JobStatus wait_for(JobId job);
  // Does nothing to a job that has ended.
  void control(JobId job, JobAction action, uint64_t rate = 0);
  JobStatus run(Submit submit) { return wait_for(this->submit(std::move(submit)).id); }
  // Starts another job for as long as one fails or is cancelled.
  void run_until_done(const Submit& submit);
  // Sends it again for as long as the store fails it. REQUIRES: it is stamped.
  void write(const Write& write);

  Table table(const std::string& name);
  // Reads every page, of about `request.rows_max` rows each.
  Answer query(
      const std::string& table, QueryRequest request,
      const std::function<void()>& after_each_page = [] {});

 private:
  World& world_;
  const Auditor& auditor_;
  Host host_;
  MasterCalls calls_;
  uint64_t last_stamp_ = 0;
};

}  // namespace sidekey::sim
