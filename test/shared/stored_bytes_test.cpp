#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <random>

#include "cli/drill/temporary_directory.h"
#include "shared/codec/ordered.h"
#include "shared/store/directory_store.h"
#include "shared/store/sst_reader.h"
#include "shared/store/sst_writer.h"
#include "tables/layered/page.h"

namespace sidekey::test {
namespace {

Column random_column(Form form, size_t rows, unsigned bits, unsigned missing_percent) {
  std::mt19937_64 random(rows + bits);
  const uint64_t base = random();
  Column column{.form = form};
  for (size_t row = 0; row < rows; ++row) {
    const uint64_t spread = bits == 0 ? 0 : random() >> (64 - bits);
    const std::string text(spread % 300, static_cast<char>(row));
    if (random() % 100 < missing_percent)
      column.push({});
    else
      column.push(form == Form::word ? Cell::of(static_cast<int64_t>(base + spread))
                                     : Cell::of(text));
  }
  return column;
}

bool has_same_cells(const Column& a, const Column& b) {
  if (a.form != b.form || a.present != b.present) return false;
  for (size_t row = 0; row < a.size(); ++row)
    if (a.cell(row).word != b.cell(row).word || a.cell(row).bytes != b.cell(row).bytes)
      return false;
  return true;
}

}  // namespace

TEST_CASE("a page gives back its cells, at every width and share of gaps") {
  std::string page;
  Column decoded;
  for (const Form form : {Form::word, Form::bytes}) {
    for (const size_t rows : {1, 8, 9, 1024}) {
      for (const unsigned bits : {0, 8, 9, 16, 17, 32, 33, 64}) {
        for (const unsigned missing_percent : {0, 30, 100}) {
          CAPTURE(form, rows, bits, missing_percent);
          const Column column = random_column(form, rows, bits, missing_percent);
          encode_page(column, page);
          decode_page(page, decoded);
          CHECK(has_same_cells(column, decoded));
        }
      }
    }
  }
}

TEST_CASE("a page that is cut short anywhere is refused") {
  for (const Form form : {Form::word, Form::bytes}) {
    std::string page;
    encode_page(random_column(form, 20, 4, 30), page);
    Column decoded;
    for (size_t size = 0; size < page.size(); ++size)
      CHECK_THROWS_AS(decode_page(std::string_view(page).substr(0, size), decoded), Error);
  }
}

TEST_CASE("integers keep their order and value on both sides of every change of length") {
  std::vector<int64_t> words{std::numeric_limits<int64_t>::min(),
                             std::numeric_limits<int64_t>::max()};
  for (int64_t word = -300; word <= 300; ++word) words.push_back(word);
  for (int bit = 9; bit < 63; ++bit)
    for (const int64_t step : {-1, 0, 1})
      words.insert(words.end(), {(int64_t{1} << bit) + step, -(int64_t{1} << bit) + step});
  std::ranges::sort(words);

  std::string previous;
  for (const int64_t word : words) {
    CAPTURE(word);
    std::string bytes;
    append_with(bytes, ordered_word_bytes_max,
                [&](char* at) { return put_ordered_word(at, word); });
    // Whatever follows in a composite key must not change the order.
    CHECK((previous.empty() || previous + "\xFF\xFF" < bytes));
    ByteReader in(bytes);
    CHECK(read_ordered_word(in) == word);
    CHECK(in.empty());
    previous = bytes;
  }
}

TEST_CASE("text in a key is escaped wherever its lowest bytes lie") {
  for (size_t size = 1; size < 26; ++size)
    for (size_t at = 0; at < size; ++at)
      for (const std::string stored : {"\1\1", "\1\2", "\2", "\x80", "\x81"}) {
        std::string text(size, 'a');
        std::string expected = std::string(text).replace(at, 1, stored) + '\0';
        text[at] = static_cast<char>(stored.size() == 2 ? stored[1] - 1 : stored[0]);
        std::string bytes;
        append_with(bytes, ordered_bytes_max(size),
                    [&](char* out) { return put_ordered_bytes(out, text); });
        CHECK(bytes == expected);
      }
}

TEST_CASE("a read of an SST that is cut short fails, and is not taken for the end") {
  const TemporaryDirectory directory;
  DirectoryStore store(directory.path());
  SstWriter writer(store, "a.sst", SstLayout::entries);
  for (int i = 0; i < 20'000; ++i) writer.add(fmt::format("{:05}", i), "value");
  const DataFile file = writer.finish();

  SstReader reader(store.open(file.name), file.name);
  REQUIRE(reader.seek(""));
  std::filesystem::resize_file(directory / file.name, file.bytes / 2);
  try {
    while (reader.next()) continue;
    FAIL("the file seemed to end");
  } catch (const Error& error) {
    CHECK(error.kind() == ErrorKind::corrupt);
    CHECK(error.subject() == file.name);
  }
}

}  // namespace sidekey::test
