#include "cli/shell/hbase_call.h"

#include <algorithm>

#include "cli/arguments.h"
#include "cli/output.h"
#include "client/table_names.h"
#include "shared/base/text.h"
#include "shared/model/number.h"

namespace sidekey {
namespace {

using Kind = RubyValue::Kind;

constexpr std::string_view no_timestamps =
    "timestamps are not supported: a cell has one version, whose time the master sets";

constexpr std::array tuning_options{
    "BLOCKCACHE",        "BLOCKSIZE",           "BLOOMFILTER", "CACHE",      "CACHE_BLOCKS",
    "COMPRESSION",       "DATA_BLOCK_ENCODING", "IN_MEMORY",   "INTERVAL",   "NUMREGIONS",
    "REPLICATION_SCOPE", "SPLITALGO",           "SPLITS",      "SPLITS_FILE"};

}  // namespace

std::span<const RubyValue> HBaseCall::arguments_from(size_t position) const {
  return std::span(arguments_).subspan(std::min(position, arguments_.size()));
}

const RubyValue& HBaseCall::argument(size_t position) const {
  if (position >= arguments_.size())
    in_.fail_here(fmt::format("too few arguments; write {}", usage_));
  return arguments_[position];
}

std::string HBaseCall::table() const { return hbase_table_name(client_, text(0)); }

void HBaseCall::expect_at_most(size_t count) const {
  if (arguments_.size() <= count) return;
  const RubyValue& extra = arguments_[count];
  fail_at(extra, extra.kind == Kind::word && Number::parse(extra.text)
                     ? no_timestamps
                     : fmt::format("too many arguments; write {}", usage_));
}

const std::string& HBaseCall::text(const RubyValue& value) const {
  if (value.kind != Kind::string && (value.kind != Kind::word || !Number::parse(value.text)))
    fail_at(value, "expected a text in quotes");
  return value.text;
}

std::vector<std::string> HBaseCall::texts(const RubyValue& value) const {
  if (value.kind != Kind::list) return {text(value)};
  std::vector<std::string> all;
  all.reserve(value.items.size());
  for (const RubyValue& item : value.items) all.push_back(text(item));
  return all;
}

uint64_t HBaseCall::number(const RubyValue& value) const {
  uint64_t count = 0;
  in_.blame(value.place, [&] { count = parse_count("the value", value.text); });
  return count;
}

void HBaseCall::for_each_option(
    const RubyValue& hash,
    const std::function<bool(const std::string&, const RubyValue&)>& take) const {
  if (hash.kind != Kind::hash) fail_at(hash, "expected {OPTION => value}");
  for (size_t i = 0; i < hash.items.size(); i += 2) {
    const RubyValue& option = hash.items[i];
    const RubyValue& value = hash.items[i + 1];
    if (take(option.text, value)) continue;
    if (option.text == "VERSIONS" || option.text == "MIN_VERSIONS") {
      if (number(value) != (option.text == "VERSIONS" ? 1U : 0U))
        fail_at(option,
                fmt::format("this {} is not supported: a cell has one version", option.text));
    } else if (option.text == "TIMESTAMP" || option.text == "TIMERANGE") {
      fail_at(option, no_timestamps);
    } else if (std::ranges::contains(tuning_options, option.text)) {
      tell(fmt::format("Note: {} tunes HBase, and is ignored.", option.text));
    } else {
      fail_at(option, fmt::format("{} is not supported; write {}", quote(option.text), usage_));
    }
  }
}

}  // namespace sidekey
