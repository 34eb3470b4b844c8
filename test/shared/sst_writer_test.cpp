#include "shared/store/sst_writer.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <map>
#include <random>

#include "cli/drill/temporary_directory.h"
#include "shared/store/directory_store.h"
#include "shared/store/sst_reader.h"
#include "test/support/stock_rocksdb.h"

namespace sidekey::test {
namespace {

// Few letters, the extreme ones among them, make keys that are prefixes and neighbours of others.
std::string random_key(std::mt19937& random) {
  constexpr std::string_view letters{"\0\1\x7F\x80\xFF", 5};
  std::string key(random() % 50 == 0 ? 300 : 0, '\1');
  for (size_t size = random() % 9; size > 0; --size) key += letters[random() % letters.size()];
  return key;
}

std::string random_value(std::mt19937& random) {
  std::string value(random() % 500 == 0 ? 40'000 : random() % 3 * (random() % 100), 'v');
  if (random() % 2 == 0)
    for (char& byte : value) byte = static_cast<char>(random());
  return value;
}

}  // namespace

TEST_CASE("RocksDB ingests, scans and seeks the SST files that we write") {
  const SstLayout layout = GENERATE(SstLayout::entries, SstLayout::pages);
  const size_t count = GENERATE(1, 2, 17, 20'000);
  CAPTURE(layout, count);
  std::mt19937 random(count);
  std::map<std::string, std::string> model;
  while (model.size() < count) model[random_key(random)] = random_value(random);

  const TemporaryDirectory directory;
  DirectoryStore store(directory.path());
  SstWriter writer(store, "a.sst", layout);
  for (const auto& [key, value] : model) writer.add(key, value);
  const DataFile file = writer.finish();
  CHECK((file.rows == count && file.first_key == model.begin()->first));
  CHECK((ingest({directory / file.name}) == Entries(model.begin(), model.end())));

  SstReader reader(store.open(file.name), file.name);
  size_t wrong_seeks = 0;
  const auto seek = [&](const std::string& key) {
    const auto expected = model.lower_bound(key);
    const bool right = reader.seek(key) ? expected != model.end() && reader.key() == expected->first
                                        : expected == model.end();
    if (!right) ++wrong_seeks;
  };
  for (const auto& [key, value] : model) {
    seek(key);
    seek(key + '\0');
  }
  CHECK(wrong_seeks == 0);
}

TEST_CASE("blocks of short entries are compressed into what RocksDB reads") {
  const size_t value_bytes = GENERATE(0, 1, 7, 20, 300);
  const bool is_random = GENERATE(false, true);
  CAPTURE(value_bytes, is_random);
  std::mt19937 random(value_bytes);
  std::map<std::string, std::string> model;
  size_t raw_bytes = 0;
  while (raw_bytes < 3'000'000) {
    std::string value(random() % (value_bytes + 1), 'v');
    for (char& byte : value) byte = is_random ? static_cast<char>(random()) : "\0\1"[random() % 2];
    const std::string key = std::to_string(random()) + random_key(random).substr(0, 9);
    raw_bytes += key.size() + 8 + value.size();
    model[key] = value;
  }
  const TemporaryDirectory directory;
  DirectoryStore store(directory.path());
  SstWriter writer(store, "a.sst", SstLayout::entries);
  for (const auto& [key, value] : model) {
    const std::string padded = key + value + std::string(padding_bytes, '?');
    const std::string_view bytes = padded;
    const KeyValue entry{.key = bytes.substr(0, key.size()),
                         .value = bytes.substr(key.size(), value.size())};
    writer.add_padded({&entry, 1});
  }
  const DataFile file = writer.finish();
  CHECK((ingest({directory / file.name}) == Entries(model.begin(), model.end())));
  if (value_bytes == 0 || !is_random) CHECK(file.bytes < raw_bytes * 3 / 4);
}

TEST_CASE("an SST file refuses a key that does not ascend") {
  const TemporaryDirectory directory;
  DirectoryStore store(directory.path());
  SstWriter writer(store, "a.sst", SstLayout::entries);
  writer.add("b\x80", "");
  for (const char* key : {"b\x80", "b", "b\x7F", "a\xFF\xFF", ""})
    CHECK_THROWS_AS(writer.add(key, ""), Error);
}

}  // namespace sidekey::test
