#include "shared/store/remote_file.h"

#include <array>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <random>

#include "cli/drill/temporary_directory.h"

namespace sidekey::test {
namespace {

// A remote file's other end, which counts what it is asked for.
struct Origin {
  explicit Origin(size_t size) : bytes(size, '\0') {
    std::mt19937_64 random(size);
    for (size_t at = 0; at < size; at += 61) bytes[at] = static_cast<char>(random());
  }

  std::unique_ptr<ReadableFile> open(std::shared_ptr<BlockCache> cache) {
    return open_remote_file(
        "file", bytes.size(),
        [this](uint64_t offset, size_t size, char* out) {
          if (down || bytes.copy(out, size, offset) != size) fail(ErrorKind::unavailable, "down");
          ++requests;
          sent += size;
        },
        std::move(cache));
  }

  std::string bytes;
  std::atomic<size_t> requests = 0;
  std::atomic<size_t> sent = 0;
  std::atomic<bool> down = false;
};

void read_through(const ReadableFile& file, const Origin& origin, size_t start, size_t end) {
  constexpr size_t step = 5000;
  std::string found;
  for (size_t at = start; at < end; at += step)
    found += file.read_string(at, std::min(step, end - at));
  CHECK((found == origin.bytes.substr(start, end - start)));
}

}  // namespace

TEST_CASE("a remote file gives its own bytes, whatever is read and however small the cache") {
  const size_t cache_bytes = GENERATE(0U, 300 * kibibyte, 64 * mebibyte);
  const TemporaryDirectory directory;
  const auto cache =
      std::make_shared<BlockCache>(cache_bytes, GENERATE(false, true) ? directory.path() : "");
  Origin origin((3 * mebibyte) + 17);
  const std::array files{origin.open(cache), origin.open(cache)};
  std::mt19937 random(cache_bytes);
  size_t offset = 0;
  for (int read = 0; read < 1000; ++read) {
    const ReadableFile& file = *files[random() % 8 == 0 ? 1 : 0];
    if (random() % 10 == 0 || offset == origin.bytes.size())
      offset = random() % origin.bytes.size();
    const size_t left = origin.bytes.size() - offset;
    if (random() % 50 == 0) file.will_read(offset, random() % left);
    if (random() % 100 == 0) cache->forget("file");
    const size_t size = std::min<size_t>(left, random() % (size_t{1} << (random() % 20)));
    REQUIRE((file.read_string(offset, size) == origin.bytes.substr(offset, size)));
    offset += size;
  }
  CHECK(std::filesystem::is_empty(directory.path()));
}

TEST_CASE("a remote file joins neighbouring reads, and fetches no byte twice") {
  Origin origin(20 * mebibyte);
  auto file = origin.open(std::make_shared<BlockCache>(128 * mebibyte));
  SECTION("the pages of one row") {
    read_through(*file, origin, 7'000'000, 7'150'000);
    file.reset();
    CHECK(origin.requests == 1);
  }
  SECTION("a scan") {
    read_through(*file, origin, 0, origin.bytes.size());
    file.reset();
    CHECK(origin.requests <= 8);
    CHECK(origin.sent == origin.bytes.size());
  }
  SECTION("a range that was announced") {
    file->will_read(mebibyte, 6 * mebibyte);
    read_through(*file, origin, mebibyte, 7 * mebibyte);
    file.reset();
    CHECK(origin.requests == 2);
    CHECK(origin.sent == 6 * mebibyte);
  }
}

TEST_CASE("a remote file's failures reach its reader, and damaged bytes do not stay cached") {
  Origin origin(8 * mebibyte);
  const auto cache = std::make_shared<BlockCache>(32 * mebibyte);
  const auto read_all = [&] { read_through(*origin.open(cache), origin, 0, origin.bytes.size()); };
  const auto find_damage = [&] {
    const auto file = origin.open(cache);
    fail_damaged("file", file->read_string(0, 1));
  };
  read_all();
  origin.down = true;
  read_all();
  CHECK_THROWS(find_damage());
  CHECK_THROWS(read_all());
}

}  // namespace sidekey::test
