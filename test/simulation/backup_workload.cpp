#include "test/simulation/backup_workload.h"

#include "jobs/backup/backup.h"
#include "shared/codec/wire.h"
#include "test/simulation/index_owner.h"
#include "test/simulation/requests.h"

namespace sidekey::sim {
namespace {

const std::string backup_uri = "s3://lake/backup";
// The second finds some of its files there already, and removes some of the first's.
constexpr int backups_per_folder = 2;

}  // namespace

void BackupWorkload::start() {
  users_.add([this](Client& client) {
    world_.wait_until([&] { return live_.latest_state() > 0; });
    for (int i = 0; i < backups_per_folder; ++i) {
      world_.sleep(world_.between(0, 2000));
      back_up(client);
      check_folder();
      tally_.count("backup", "jobs");
    }
  });
}

void BackupWorkload::back_up(Client& client) {
  const BackupRequest request{.folder = backup_uri, .manifest = {.cluster = "simulated"}};
  JobStatus job;
  while (job.state != JobState::done) {
    first_live_state_ = live_.latest_state();
    job = client.submit(make_submit("backup", encode(request), /*table=*/""));
    last_live_state_ = live_.latest_state();
    users_.meddle(client, job.id);
    job = client.wait_for(job.id);
  }
  time_ms_ = decode<BackupReport>(job.output).time_ms;
}

void BackupWorkload::check_folder() {
  // A copy in a world of its own is read in no time, and with no faults.
  World calm(/*seed=*/0, /*print_trace=*/false);
  Disk disk(calm);
  Bucket copy(calm, disk);
  copy.files = cluster_.bucket.files;
  BackupFolder folder(copy.sources()->open_folder(backup_uri));
  try {
    const Manifest manifest = folder.manifest();
    world_.require(manifest.time_ms == time_ms_, "the folder does not hold the latest backup");
    std::set<std::string> names;
    for (const Table& table : manifest.tables) {
      for_each_file(table, [&](const DataFile& file) {
        names.insert(file.name);
        // It refuses a copy that is missing, or lacks the size and checksum of the original.
        folder.read(file, [](std::string_view /*bytes*/) {});
      });
    }
    world_.require(cluster_.auditor.were_published_together(names),
                   "the files of a backup are not those of one moment");
  } catch (const Error& error) {
    world_.violate(error.what());
  }
}

void BackupWorkload::start_restore(Cluster& fresh, Users& its_users) const {
  fresh.bucket.files = cluster_.bucket.files;
  its_users.add([&its_users](Client& client) {
    const Submit restore =
        make_submit("restore", encode(RestoreRequest{.folder = backup_uri}), /*table=*/"");
    for (bool restored = false; !restored;)
      restored = its_users.outcome(client.run(restore)) == JobState::done;
  });
}

void BackupWorkload::check_restored(Cluster& fresh) {
  Client& client = fresh.add_client();
  // The new cluster has a clock of its own, so the query keeps away from cells that expire.
  const LiveQuery query{.condition = {.column = "cf:b", .text = "a"}, .covered = true};
  const Answer answer = query_through(client, live_name, "", LiveTable::query_request(query));
  fresh.world.require(live_.gave(query, answer, first_live_state_, last_live_state_),
                      "the restored table is not as it was when its backup began");
  fresh.world.require(verify_indexes(client, live_name), "the restored table cannot be verified");
  tally_.count("backup", "restores");
}

}  // namespace sidekey::sim
