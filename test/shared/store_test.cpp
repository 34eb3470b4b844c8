#include "shared/store/data_file.h"
#include "shared/store/directory_store.h"
#include "shared/store/s3/process.h"
#include "shared/store/s3/s3_store.h"
#include "shared/store/split_store.h"
#include "test/support/errors.h"
#include "test/support/s3_server.h"
#include "test/support/sandbox.h"

namespace sidekey::test {
namespace {

// Larger than one part of an upload.
const std::string& large() {
  static const std::string bytes = std::string(11 * mebibyte, 'x') + "end";
  return bytes;
}

void check_damaged(Store& store, const DataFile& file) {
  const Error error =
      error_of([&] { return open_data_file(store, file)->read_string(file.bytes - 2, 2); });
  INFO(error.what());
  CHECK(error.kind() == ErrorKind::corrupt);
  CHECK(error.subject() == file.name);
}

// What the rest of the code takes for granted.
void check_store(Store& store) {
  CHECK(store.list("").empty());
  store.put("top", "first");
  store.put("top", "second");
  store.put("data2/empty", "");
  CHECK(store.get("top") == "second");
  CHECK(store.get("data2/empty").empty());

  DataFileWriter writer(store, "data/large", Durability::synced);
  writer.append(large());
  const DataFile file = writer.finish();
  CHECK(open_data_file(store, file)->read_string(file.bytes - 4, 4) == "xend");
  store.create("data/unfinished-small", Durability::scratch)->append("x");
  store.create("data/unfinished-large", Durability::scratch)->append(large());
  const auto scratch = store.create("data/a", Durability::scratch);
  scratch->append("abc");
  scratch->finish();
  store.put("data/below/b", "b");
  CHECK(store.list("") == Lines{"top"});
  CHECK(store.list("data") == Lines{"data/a", "data/large"});

  check_damaged(store, {.name = "data/absent", .bytes = 9});
  check_damaged(store, {.name = "data/a", .bytes = 4});
  check_damaged(store, {.name = "data/a", .bytes = 900});
  CHECK(error_of([&] { store.get("data/absent"); }).kind() == ErrorKind::corrupt);
  CHECK(error_of([&] { store.get("../outside"); }).kind() == ErrorKind::invalid);

  store.move("data/a", "aside/a");
  store.remove_all({"data/large", "data/absent"});
  CHECK(store.get("aside/a") == "abc");
  check_damaged(store, file);
  CHECK(store.list("data").empty());
}

}  // namespace

TEST_CASE("a directory keeps the promises of a store") {
  const TemporaryDirectory directory;
  check_store(*open_store(directory / "store/"));
}

TEST_CASE("S3 keeps the promises of a store") {
  S3Server server;
  const auto store = open_s3_store("s3://new-bucket/a/b/", server.settings());
  check_store(*store);
  CHECK(server.unfinished_uploads("new-bucket") == 0);
  CHECK(open_s3_store(store->uri())->get("top") == "second");
  CHECK(open_s3_store("s3://new-bucket", server.settings())->get("a/b/top") == "second");

  const TemporaryDirectory near;
  check_store(*split_store(open_s3_store("s3://test/split", server.settings()), near.path()));

  const auto before = s3_requests();
  CHECK(store->open_known("top", 6)->read_string(1, 2) == "ec");
  auto expected = before;
  ++expected["GET"];
  CHECK(s3_requests() == expected);

  const TemporaryDirectory directory;
  const Words load =
      Words{binary_path(),     "load", "t", write_file(directory / "t.csv", "a\n1\n"), "--data",
            directory / "data"};
  const Outcome refused =
      run_program(Words{"AWS_SECRET_ACCESS_KEY=not-the-secret"} + load + server.store_options("s"));
  check_failure(refused, 1, {"s3://test/s", "AWS_ACCESS_KEY_ID"});
  CHECK(!refused.err.contains("not-the-secret"));
  CHECK(run_program(load + server.store_options("s")).status == 0);
  CHECK(Cli({"--data", directory / "data"}).rows({"query", "t"}).size() == 1);
  CHECK(std::filesystem::is_empty(directory / "data/runs/data"));

  // An upload that an outage cuts off is neither published nor left behind.
  auto upload = store->create("data/cut-off", Durability::synced);
  upload->append(large());
  CHECK(server.unfinished_uploads("new-bucket") == 1);
  server.program().kill();
  const Error outage = error_of([&] { upload->finish(); });
  CHECK(outage.kind() == ErrorKind::unavailable);
  CHECK(outage.subject() == store->uri());
  upload.reset();
  server.restart();
  store->remove("anything");
  CHECK(server.unfinished_uploads("new-bucket") == 0);
  CHECK(store->list("data").empty());
  CHECK(store->get("top") == "second");
}

}  // namespace sidekey::test
