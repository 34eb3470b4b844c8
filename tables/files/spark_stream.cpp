#include "tables/files/spark_stream.h"

#include <algorithm>
#include <boost/json/parse.hpp>
#include <charconv>
#include <ranges>

#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/source/steady_listing.h"
#include "tables/files/partitions.h"

namespace sidekey {
namespace {

[[noreturn]] void refuse_batch(const OutsideFile& batch) {
  refuse("{} is not a log of a Spark stream that sidekey can read", printable(batch.uri));
}

}  // namespace

SparkStream::SparkStream(Sources& sources, const std::string& uri) {
  const std::string log = fmt::format("{}/{}", uri, spark_stream_log);
  // A batch is named by its number. One that ends in `.compact` repeats all before it.
  std::map<uint64_t, OutsideFile> batches;
  uint64_t first = 0;
  for (OutsideFile& file : sources.list(log).value_or(std::vector<OutsideFile>())) {
    const std::string_view name = last_step(file.uri);
    uint64_t number = 0;
    const auto [end, error] = std::from_chars(name.begin(), name.end(), number);
    const std::string_view ending(end, name.end());
    if (error != std::errc() || (!ending.empty() && ending != ".compact")) continue;
    if (!ending.empty()) first = std::max(first, number);
    batches[number] = std::move(file);
  }
  uint64_t next = first;
  for (const auto& [number, batch] :
       std::ranges::subrange(batches.lower_bound(first), batches.end())) {
    if (number != next++)
      refuse("{} lacks batch {}, so nothing tells which files count", printable(log), next - 1);
    add_batch(batch, sources.open(batch)->read_string(0, batch.bytes));
  }
}

void SparkStream::add_batch(const OutsideFile& batch, std::string_view text) {
  constexpr std::string_view version = "v1";
  if (text.substr(0, text.find('\n')) != version) refuse_batch(batch);
  for (const auto part : std::views::split(text.substr(version.size()), '\n')) {
    if (part.empty()) continue;
    boost::system::error_code error;
    const boost::json::value entry = boost::json::parse(std::string_view(part), error);
    const auto* path = entry.find_pointer("/path", error);
    const auto* action = entry.find_pointer("/action", error);
    if (path == nullptr || !path->is_string() || action == nullptr || *action != "add")
      refuse_batch(batch);
    std::string plain = unescape_path(path->get_string());
    paths_.emplace(std::string(last_step(plain)), plain);
  }
}

bool SparkStream::has_committed(std::string_view path) const {
  const auto [first, end] = paths_.equal_range(last_step(path));
  return std::any_of(first, end, [&](const auto& entry) { return entry.second.ends_with(path); });
}

}  // namespace sidekey
