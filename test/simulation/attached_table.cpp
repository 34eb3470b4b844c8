#include "test/simulation/attached_table.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <span>

#include "formats/columnar/parquet_writer.h"
#include "jobs/attach/attach.h"
#include "shared/codec/wire.h"
#include "test/simulation/requests.h"

namespace sidekey::sim {
namespace {

const std::string attached_uri = "s3://lake/attached";
// Files come and go under this many names, so the position of a file in a listing keeps shifting.
constexpr uint64_t file_places = 6;
constexpr size_t rows_per_group = 3;

std::string parquet_bytes(const std::vector<std::map<std::string, std::string>>& rows) {
  std::string bytes;
  ParquetWriter writer([&](std::string_view more) { bytes += more; },
                       {.columns = {{.name = "a"}, {.name = "b"}}, .group_rows = rows_per_group});
  for (const auto& row : rows) {
    const auto cell = [&](const std::string& column) {
      const std::string& text = row.at(column);
      Column one;
      one.push(text.empty() ? Cell() : Cell::of(text));
      return one;
    };
    writer.add(std::array{cell("cf:a"), cell("cf:b")});
  }
  writer.finish();
  return bytes;
}

std::vector<std::string> asked_columns(const AttachedQuery& query) {
  return query.covered ? std::vector{query.conditions[0].column} : AttachedTable::columns;
}

QueryRequest attached_request(const AttachedQuery& query) {
  QueryRequest request{.where = fmt::to_string(
                           fmt::join(query.conditions | std::views::transform(&TextCondition::sql),
                                     query.any_suffices ? " OR " : " AND ")),
                       .columns = {"_row"},
                       .rows_max = query.page_rows};
  request.columns.append_range(asked_columns(query));
  return request;
}

}  // namespace

AttachedTable::AttachedTable(Cluster& cluster, Tally& tally)
    : world_(cluster.world), bucket_(cluster.bucket), tally_(tally) {
  Folder& folder = history_.emplace_back();
  for (uint64_t place = 1; place < file_places; place += 2) put_random_file(folder, place);
}

Submit AttachedTable::attach_request() {
  return make_submit("attach", encode(AttachRequest{.uri = attached_uri}), attached_name);
}

void AttachedTable::put_file(Folder& folder, const std::string& uri, std::vector<FileRow> rows) {
  world_.trace("{} is written", uri);
  bucket_.files[uri] = parquet_bytes(rows);
  folder[uri] = std::move(rows);
}

void AttachedTable::put_random_file(Folder& folder, uint64_t place) {
  const std::string partition = place < file_places / 2 ? "east" : "west";
  std::vector<FileRow> rows(1 + world_.below(2 * rows_per_group));
  for (FileRow& row : rows)
    row = {{"cf:a", world_.chance(0.15) ? "" : std::to_string(world_.below(8))},
           {"cf:b", world_.chance(0.15) ? "" : random_letters(world_, 6)},
           {"cf:p", partition}};
  put_file(folder, fmt::format("{}/p={}/{}.parquet", attached_uri, partition, place),
           std::move(rows));
}

const AttachedTable::Folder::value_type& AttachedTable::random_file(const Folder& folder) {
  return *std::next(folder.begin(), static_cast<ptrdiff_t>(world_.below(folder.size())));
}

void AttachedTable::change_a_file() {
  Folder folder = history_.back();
  // The last file stays, since a folder with none is an error.
  if (folder.size() > 1 && world_.chance(0.25)) {
    const std::string uri = random_file(folder).first;
    world_.trace("{} is removed", uri);
    bucket_.files.erase(uri);
    folder.erase(uri);
  } else if (world_.chance(0.3)) {
    const auto& [uri, rows] = random_file(history_[world_.below(history_.size())]);
    put_file(folder, uri, rows);
  } else {
    put_random_file(folder, world_.below(file_places));
  }
  if (folder == history_.back()) return;
  tally_.count("attached table", "file changes");
  history_.push_back(std::move(folder));
}

std::string AttachedTable::sample(const std::string& column) {
  const Folder& folder =
      world_.chance(0.7) ? history_.back() : history_[world_.below(history_.size())];
  const std::vector<FileRow>& rows = random_file(folder).second;
  return rows[world_.below(rows.size())].at(column);
}

bool AttachedTable::has_changed_since(size_t state, const std::string& uri) const {
  const auto rows_in = [&](const Folder& folder) {
    return folder.contains(uri) ? folder.at(uri) : std::vector<FileRow>();
  };
  return std::ranges::any_of(std::span(history_).subspan(state), [&](const Folder& later) {
    return rows_in(later) != rows_in(history_[state]);
  });
}

std::vector<TextRow> AttachedTable::expected_rows(const Folder& folder,
                                                  const AttachedQuery& query) {
  std::vector<TextRow> matching;
  for (const auto& [uri, rows] : folder) {
    for (size_t number = 0; number < rows.size(); ++number) {
      const FileRow& row = rows[number];
      const auto holds = [&](const TextCondition& each) {
        return each.accepts(row.at(each.column));
      };
      if (query.any_suffices ? std::ranges::none_of(query.conditions, holds)
                             : !std::ranges::all_of(query.conditions, holds))
        continue;
      TextRow& found = matching.emplace_back();
      found.push_back(fmt::format("{},{}", uri.substr(attached_uri.size() + 1), number + 1));
      for (const std::string& column : asked_columns(query)) found.push_back(row.at(column));
    }
  }
  std::ranges::sort(matching);
  return matching;
}

Answer AttachedTable::read_once(Client& client, const AttachedQuery& query,
                                const std::string& index) {
  const size_t first_state = history_.size() - 1;
  const QueryRequest request = attached_request(query);
  Answer answer = query_through(client, attached_name, index, request);
  const auto states = std::span(history_).subspan(first_state);
  const auto gives_answer = [&](const Folder& folder) {
    return expected_rows(folder, query) == answer.rows;
  };
  world_.require(std::ranges::any_of(states, gives_answer),
                 "stale or wrong answer from files to {}, through [{}]", request.where.text,
                 fmt::join(answer.indexes, ", "));
  tally_.count("attached table", "answers");
  if (states.size() > 1) tally_.count("attached table", "answers amid changes");
  if (query.conditions[0].kind == TextCondition::Kind::contains && !answer.rows.empty())
    tally_.count("LIKE", "matches in files");
  return answer;
}

Answer AttachedTable::read(Client& client, const AttachedQuery& query, const std::string& index) {
  while (true) {
    const size_t first_state = history_.size() - 1;
    try {
      return read_once(client, query, index);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::unavailable ||
          !has_changed_since(first_state, error.subject()))
        throw;
      tally_.count("attached table", "queries started over");
    }
  }
}

}  // namespace sidekey::sim
