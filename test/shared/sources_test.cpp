
#include <sys/socket.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "shared/source/guarded_sources.h"
#include "shared/store/s3/process.h"
#include "test/cluster/test_cluster.h"
#include "test/support/errors.h"
#include "test/support/s3_server.h"
#include "test/support/sandbox.h"

namespace sidekey::test {
namespace {

namespace fs = std::filesystem;

void put(Sources& sources, const std::string& uri, std::string_view bytes) {
  const auto file = sources.create(uri);
  file->append(bytes);
  file->finish();
}

std::vector<OutsideFile> files_in(Sources& sources, const std::string& uri,
                                  const FolderFilter& enter = {}) {
  return sources.list(uri, enter).value_or(std::vector<OutsideFile>());
}

void check_changed(Sources& sources, const OutsideFile& file) {
  const Error error = error_of([&] { return sources.open(file)->read_string(0, file.bytes); });
  CHECK(error.kind() == ErrorKind::unavailable);
  CHECK(error.subject() == file.uri);
}

void check_out_of_reach(Sources& sources, const std::string& uri, std::string_view mention) {
  INFO(uri);
  for (const Error& error : {error_of([&] { sources.list(uri); }),
                             error_of([&] { sources.open({.uri = uri, .bytes = 1}); }),
                             error_of([&] { sources.create(uri); })}) {
    INFO(error.what());
    CHECK(error.kind() == ErrorKind::invalid);
    CHECK(std::string_view(error.what()).contains(mention));
  }
}

// What holds of a source wherever it is.
void check_source(Sources& sources, const std::string& root) {
  const Lines names{"/t.csv", "/t/_hidden/x", "/t/a", "/t/p=1%2F2 é+/b", "/t/p=1%2F2 é+/q=3/c"};
  for (const std::string& name : names) put(sources, root + name, name);
  sources.create(root + "/t/unfinished")->append("half");

  std::set<std::string> asked;
  Lines found;
  const auto enter = [&](std::string_view folder) {
    asked.emplace(folder);
    return !folder.starts_with('_');
  };
  for (const OutsideFile& file : files_in(sources, root + "/t/", enter)) {
    found.push_back(file.uri.substr(root.size()));
    CHECK(sources.open(file)->read_string(1, file.bytes - 1) == found.back().substr(1));
  }
  CHECK(found == Lines(names.begin() + 2, names.end()));
  CHECK(asked == std::set<std::string>{"_hidden", "p=1%2F2 é+", "p=1%2F2 é+/q=3"});
  CHECK(!sources.list(root + "/t.cs"));

  const OutsideFile file = files_in(sources, root + "/t/a").at(0);
  CHECK(file == files_in(sources, root + "/t").at(1));
  put(sources, file.uri, "same");
  check_changed(sources, file);
  check_changed(sources, {.uri = root + "/gone", .bytes = 4, .identity = file.identity});
}

}  // namespace

TEST_CASE("a local source lists, reads one version, and writes whole files") {
  const TemporaryDirectory directory;
  GuardedSources sources(Reach::sections, {{.root = directory.path()}});
  check_source(sources, directory.path());
}

TEST_CASE("a local file that is overwritten at once with as many bytes has a new identity") {
  const TemporaryDirectory directory;
  GuardedSources sources(Reach::anywhere);
  for (int round = 0; round < 10; ++round) {
    const OutsideFile file = files_in(sources, write_file(directory / "f", "old")).at(0);
    const auto opened = sources.open(file);
    write_file(file.uri, "new");
    CHECK(error_of([&] { return opened->read_string(0, 3); }).subject() == file.uri);
  }
}

TEST_CASE("a server's sources reach nothing outside their roots, nor its own files") {
  const TemporaryDirectory directory;
  for (const char* folder : {"data/store", "data/linked", "data/loop", "data2"})
    fs::create_directories(directory / folder);
  for (const char* file : {"data/store/x", "data/mine", "data2/x"})
    write_file(directory / file, "x");
  fs::create_directory_symlink(directory / "data2", directory / "data/linked/out");
  fs::create_directory_symlink("store", directory / "data/to-store");
  fs::create_directory_symlink(".", directory / "data/loop/self");
  fs::create_symlink(directory / "data/mine", directory / "data/to-mine");
  GuardedSources sources(Reach::sections, {{.root = directory / "data/"}, {.root = "s3://b/data"}});
  sources.exclude(directory / "data/store");
  sources.exclude("s3://b/data/store/");

  for (const char* path : {"data2/x", "data2/absent", "data/../data2/x", "data/linked/out/x",
                           "data/absent/../linked/out/x", "data/linked/out/../data2/x"})
    check_out_of_reach(sources, directory / path, "[source.NAME]");
  for (const char* uri : {"s3://b", "s3://b/data2/x", "s3://b2/data/x"})
    check_out_of_reach(sources, uri, "[source.NAME]");
  for (const std::string& uri : {directory / "data/store/x", directory / "data/to-store/new",
                                 std::string("s3://b/data/store/x")})
    check_out_of_reach(sources, uri, "own files");
  for (const char* uri : {"s3://b/data/../x", "s3://b/data/./store/x"})
    check_out_of_reach(sources, uri, "`..`");
  check_out_of_reach(sources, "s3://b/data//store/x", "s3://b/data//store/x");
  check_out_of_reach(sources, "data/mine", "absolute");
  CHECK_THROWS(sources.list(directory / "data/linked"));
  CHECK_THROWS(sources.list(directory / "data/loop"));
  CHECK(files_in(sources, directory / "data/to-mine").size() == 1);
  CHECK(!fs::exists(directory / "data2/absent"));
}

TEST_CASE("a listing of more than one page on S3 gives just the folders that are wanted") {
  const S3Server server;
  GuardedSources sources(Reach::sections, {{.root = "s3://test", .s3 = server.settings()}});
  Lines all{"top"};
  for (int file = 0; file < 1020; ++file)
    all.push_back(fmt::format("y=1/m={}/{}", file % 12, file));
  for (const std::string& name : all) put(sources, "s3://test/t/" + name, "x");
  for (const std::string_view wanted : {"", "y=1/m=1/", "y=2/"}) {
    const auto enter = [&](std::string_view folder) {
      return wanted.empty() || wanted.starts_with(fmt::format("{}/", folder));
    };
    Lines found;
    for (const OutsideFile& file : files_in(sources, "s3://test/t", enter))
      found.push_back(file.uri.substr(std::size("s3://test/t")));
    Lines expected = all;
    std::erase_if(expected, [&](const std::string& name) {
      return name != "top" && !name.starts_with(wanted);
    });
    std::ranges::sort(expected);
    CHECK(found == expected);
  }
}

TEST_CASE("the machine is asked for credentials only under the profile @instance") {
  const Sandbox sandbox;
  const ReservedPort no_s3;
  ReservedPort credentials;
  const Socket& listening = credentials.listen();
  std::atomic<int> asked = 0;
  std::jthread mock([&] {
    while (const auto caller = credentials.accept()) {
      ++asked;
      std::ignore = caller->receive();
      std::ignore = caller->send("HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n");
    }
  });
  const auto load = [&](const Words& profile) {
    return run_program(Words{"/usr/bin/env", "-i", "HOME=" + sandbox / "home",
                             "AWS_EC2_METADATA_DISABLED=true",
                             "AWS_CONTAINER_CREDENTIALS_FULL_URI=" + credentials.url(),
                             binary_path(), "shell", "-e", "list", "--data", sandbox / "elsewhere",
                             "--store", "s3://test/store", "--store-endpoint", no_s3.url()} +
                       profile);
  };
  CHECK(load({}).status == 1);
  CHECK(asked == 0);
  CHECK(load({"--store-profile", "@instance"}).status == 1);
  CHECK(asked > 0);
  ::shutdown(listening.descriptor(), SHUT_RDWR);
}

TEST_CASE("an S3 source behaves as a local one, and serves load and export") {
  const S3Server server;
  GuardedSources sources(Reach::sections, {{.root = "s3://test/in", .s3 = server.settings()}});
  check_source(sources, "s3://test/in");
  CHECK(s3_requests().at("LIST") > 0);

  const Sandbox sandbox;
  fs::create_directory(sandbox / "shared");
  const std::string config =
      write_file(sandbox / "sidekey.conf", server.section("lake", "s3://test/lake") +
                                               "[source.disk]\nroot = " + sandbox / "shared\n");
  std::string csv = "id,n\n";
  for (int id = 0; id < 5000; ++id) csv += fmt::format("{},{}\n", id, id % 7);
  server.put("s3://test/lake/t.csv", csv);
  Sidekey serving(
      Words{"serve", "--data", sandbox / "served", "--listen", "127.0.0.1:0", "--config", config} +
      server.store_options("lake/store"));
  const Cli remote({"--connect", listening_address(serving)});
  const Cli embedded({"--data", sandbox / "embedded", "--config", config});

  for (const auto& [cli, out] :
       {std::pair(&remote, "s3://test/lake/a"), {&embedded, "s3://test/lake/b"}}) {
    const std::string folder = out;
    cli->ok({"load", "t", "s3://test/lake/t.csv", "--key", "id"});
    CHECK((cli->run({"query", "t", "--format=csv"}).out == csv));
    cli->ok({"build", "t", "i=>cf:[n]"});
    cli->ok({"export", "t", "i", folder + "/sst/"});
    const std::string local = sandbox / folder.substr(folder.size() - 1);
    cli->ok({"export", "t", "i", local});
    CHECK((server.get(folder + "/sst/000001.sst") == read_file(local + "/000001.sst")));
    check_failure(cli->run({"export", "t", "i", folder + "/sst"}), 1, {"is in the way"});
    cli->ok({"export", "t", "i", folder + "/parquet", "--as", "parquet"});
    cli->ok({"load", "again", folder + "/parquet/000001.parquet"});
    CHECK(cli->rows({"query", "again", "--where", "n = 3"}).size() == 714);
    check_failure(cli->run({"load", "u", "s3://test/lake/absent.csv"}), 1, {"no such file"});
    check_failure(cli->run({"load", "u", folder}), 1, {"different kinds"});
    cli->ok({"load", "whole", folder + "/parquet"});
    CHECK(cli->rows({"query", "whole", "--where", "n = 3"}).size() == 714);
  }

  remote.ok({"load", "by-address", "file://" + write_file(sandbox / "shared/t.csv", csv)});
  remote.ok({"load", "uploaded", write_file(sandbox / "t.csv", csv)});
  check_failure(remote.run({"load", "u", "file://" + sandbox / "t.csv"}), 1, {"[source.NAME]"});
  check_failure(remote.run({"export", "t", "i", "s3://test/elsewhere"}), 1, {"[source.NAME]"});
  check_failure(remote.run({"export", "t", "i", "s3://test/lake/store/x"}), 1, {"own files"});
  check_failure(remote.run({"load", "u", "s3://test/lake/store/identity"}), 1, {"own files"});
  CHECK(!serving.err_so_far().contains(std::getenv("AWS_SECRET_ACCESS_KEY")));
}

}  // namespace sidekey::test
