// The coordinator's log entries and snapshots, and the frames between processes.
#include <array>

#include "coordinator/core/apply.h"
#include "coordinator/core/liveness.h"
#include "coordinator/log/snapshot.h"
#include "shared/codec/bytes.h"
#include "shared/codec/checksum.h"
#include "shared/codec/wire.h"
#include "shared/rpc/frames.h"
#include "test/fuzz/target.h"

namespace sidekey::fuzz {
namespace {

template <class T>
void check_reads_back(const T& value) {
  must_succeed([&] {
    const std::string bytes = encode(value);
    invariant(encode(decode<T>(bytes)) == bytes, "what is encoded reads back");
  });
}

Table small_table() {
  return {.name = "t", .schema = {.families = {{.name = "cf"}}, .columns = {{.name = "cf:a"}}}};
}

TableUsage some_usage() {
  return {.queries = 1,
          .shapes = {{.shape = {.equal = {"cf:a"}}, .bytes_read = 9, .last_ms = 1}},
          .indexes = {{"i", {.hits = 1}}}};
}

// Job 1 runs on table t. Its first task has committed, and attempts 2 and 3 have its second.
const State& busy_state() {
  static const State busy = [] {
    State state;
    for (const Record& record : std::vector<Record>{
             BeginTerm{.term = 1, .master = "m"},
             StartJob{.job = {.id = 1, .table = "t"}, .edits = {PutTable{small_table()}}},
             BeginPhase{.job = 1, .phase = {.name = "map", .tasks = {{}, {}}}},
             GrantAttempt{.attempt = 1, .task = {.job = 1}}, CommitAttempt{.attempt = 1},
             GrantAttempt{.attempt = 2, .task = {.job = 1, .task = 1}},
             GrantAttempt{.attempt = 3, .task = {.job = 1, .task = 1}},
             CountUsage{.table = "t", .usage = some_usage()}})
      invariant(apply(state, record, 1) == Verdict::accepted, "the history holds together");
    return state;
  }();
  return busy;
}

void take_log_entry(std::string_view input) {
  std::string packed(input);
  seal(packed);
  const LogEntry entry = unpack_entry(packed, "the entry");
  check_reads_back(entry);
  State state = busy_state();
  for (const Record& record : entry.records) {
    const State before = state;
    if (apply(state, record, entry.time_ms) == Verdict::stale) {
      invariant(encode(state) == encode(before), "a stale record changes nothing");
      refuse("a record is stale");
    }
    invariant(state.time_ms >= before.time_ms && state.epoch >= before.epoch, "neither falls");
    for (const auto& [id, attempt] : state.attempts)
      invariant(id < state.next_attempt && !task_label(state, attempt.task).empty() &&
                    state.jobs.at(attempt.task.job).state == JobState::running,
                "a live attempt belongs to a running job");
  }
  referenced_files(state);
  check_reads_back(state);
}

void take_snapshot(std::string_view input) { check_reads_back(decode<State>(input)); }

// They arrive in two pieces.
void take_stream(std::string_view input) {
  std::string bytes;
  for (const auto piece : {input.substr(0, input.size() / 2), input.substr(input.size() / 2)})
    take_frames(bytes += piece, check_reads_back<Message>);
}

void take_message(std::string_view input) {
  const auto message = decode<Message>(input);
  std::string frame = make_frame(message).frame;
  must_succeed([&] {
    take_frames(frame, [&](const Message& taken) {
      invariant(encode(taken) == encode(message), "a frame holds its message");
    });
  });
  invariant(frame.empty(), "a whole frame is taken");
}

void take_record_input(unsigned choice, std::string_view input) {
  constexpr std::array decoders{take_log_entry, take_snapshot, take_stream, take_message};
  decoders[choice % decoders.size()](input);
}

std::string entry_seed(std::vector<Record> records) {
  return "0" + std::string(unseal(pack_entry({.time_ms = 5, .records = std::move(records)}), ""));
}

std::vector<std::string> record_seeds() {
  const DataFile file{.name = "data/f", .rows = 1};
  const PutLayer layer{.table = "t",
                       .layer = {.version = 1, .rows = 1, .files = {file}},
                       .new_families = {{.name = "x"}},
                       .new_columns = {{.name = "x:b"}}};
  const PutIndex index{.table = "t",
                       .index = {.def = {.name = "i", .key = {{.column = {.name = "cf:a"}}}},
                                 .state = IndexState::active,
                                 .data = {.segments = {{.files = {file}}}}}};
  const Order order{.attempt = 1, .assignment = Assignment{.kind = "build", .inputs = {file}}};
  return {
      entry_seed({PassTime(), BeginTerm{.term = 2}, ShowProgress{.job = 1, .permille = 5}}),
      entry_seed({CommitAttempt{.attempt = 2, .result = {.files = {file}}},
                  BeginPhase{.job = 1, .phase = {.tasks = {{}}}},
                  GrantAttempt{.attempt = 4, .task = {.job = 1, .phase = 1}},
                  RedoTask{.task = {.job = 1}}}),
      entry_seed({EndAttempt{.attempt = 3}, ThrottleJob{.job = 1, .rows_per_second_max = 9},
                  PauseJob{.job = 1, .pause = Pause::by_user}, ContinueJob{.job = 1}}),
      entry_seed({EndJob{.job = 1, .edits = {index, layer}, .profile = TableProfile()},
                  StartJob{.job = {.id = 2, .table = "t"},
                           .edits = {RemoveIndex{.table = "t", .index = "i"}}},
                  EndJob{.job = 2, .edits = {RemoveTable{"t"}}}}),
      entry_seed({CommitWrites{.put = layer, .sequences = {{"w", 1}}},
                  CountUsage{.table = "t", .usage = some_usage()}}),
      "1" + encode(busy_state()),
      "2" + make_frame(Hello{.standby = "s"}).frame + make_frame(Welcome{.cluster = "c"}).frame,
      "3" + encode<Message>(Orders{.attempts = {order}}),
      "3" + encode<Message>(Report{.attempts = {{.result = TaskResult(), .failure = Failure()}}}),
      "3" + encode<Message>(Request{.body = Write{.table = "t", .columns = {"a"}}}),
      "3" + encode<Message>(Reply{.body = JobStatus{.events = {{}}, .tasks = {{}}}}),
      "3" + encode<Message>(ReadCall{.table = std::make_shared<Table>(small_table())}),
  };
}

}  // namespace

const Target record_target{.name = "record", .take = take_record_input, .seeds = record_seeds};

}  // namespace sidekey::fuzz
