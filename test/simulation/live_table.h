// A table that takes writes, and a model of every state that it has been in.
//
// The log tells the model only when a write landed. What the write did comes from its writer.
#pragma once

#include "jobs/alter/alter.h"
#include "test/simulation/cluster.h"
#include "test/simulation/requests.h"
#include "test/simulation/text_condition.h"

namespace sidekey::sim {

inline const std::string live_name = "live";

struct LiveQuery {
  TextCondition condition;
  std::string index;     // As query_through takes it.
  bool covered = false;  // Asks for no other column.
  uint64_t page_rows = 0;
};

// Its columns are cf:a and tmp:x, which by_a and by_x index, and cf:b. Only tmp has the TTL.
class LiveTable {
 public:
  static inline const std::vector<std::string> columns{"cf:a", "cf:b", "tmp:x"};

  LiveTable(Cluster& cluster, uint64_t ttl_seconds);

  [[nodiscard]] Submit create_request() const;
  static Submit alter_request(const Alteration& alteration);
  static Submit build_request(const std::string& index);
  static Submit drop_request(const std::string& index);
  static Submit update_request(const std::vector<std::string>& indexes = {});
  static Submit compact_request();
  static QueryRequest query_request(const LiveQuery& query);

  // Random values in every column. A bulky put is too large to travel in its log record.
  Change random_put(const std::vector<std::string>& keys, bool bulky);
  // The text of a random cell as it is now. It is empty if that cell is missing.
  [[nodiscard]] std::string sample(const std::string& column) const;

  // REQUIRES: no other write to the same rows is under way, as a group's order is not logged.
  Write prepare(Client& client, const Change& change);
  // Sends it again for as long as the store fails it.
  void write(Client& client, const Change& change);
  // The answer must be that of the model at some moment of the query.
  Answer read(
      Client& client, const LiveQuery& query, const std::function<void()>& after_each_page = [] {});

  // The table's states are numbered from 0, and each group of writes makes the next.
  [[nodiscard]] size_t latest_state() const { return history_.size() - 1; }
  // Whether the model gave that answer in one of these states, at the answer's time.
  [[nodiscard]] bool gave(const LiveQuery& query, const Answer& answer, size_t first_state,
                          size_t last_state) const;

  [[nodiscard]] const Table& logged() const {
    return auditor_.state().catalog.tables.at(live_name);
  }

 private:
  struct TimedText {
    std::string text;
    int64_t time_ms = 0;
  };
  using Cells = std::map<std::string, TimedText>;
  using Contents = std::map<std::string, Cells>;

  void land(const CommitWrites& writes);
  [[nodiscard]] std::vector<TextRow> expected_rows(const Contents& contents, const LiveQuery& query,
                                                   int64_t time_ms) const;

  World& world_;
  const Auditor& auditor_;
  uint64_t ttl_seconds_;
  std::map<std::pair<std::string, uint64_t>, Change> prepared_;  // By writer and sequence.
  std::vector<Contents> history_{1};
  int64_t latest_answer_ms_ = 0;
};

}  // namespace sidekey::sim
