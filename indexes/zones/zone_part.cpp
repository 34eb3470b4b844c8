#include "indexes/zones/zone_part.h"

#include "indexes/zones/properties.h"
#include "shared/codec/bytes.h"
#include "shared/codec/checksum.h"
#include "shared/store/mapped_bytes.h"
#include "shared/store/read_meter.h"
#include "shared/store/sst_reader.h"

namespace sidekey {
namespace {

constexpr uint8_t part_format_version = 1;
// What a zone takes in the directory, about.
constexpr size_t stored_zone_bytes = 24;

}  // namespace

PartWriter::PartWriter(const IndexDef& index, const EntrySink& sink)
    : sink_(sink), writer_(zone_kind(index.kind).writer(index, sink)) {}

void PartWriter::add(const Batch& batch, Rows rows) {
  const Column& column = batch.columns[0];
  writer_->add(column, rows);
  if (zone_.rows == 0) zone_.first_key = batch.keys.text(rows.front());
  zone_.last_key = batch.keys.text(rows.back());
  zone_.rows += rows.size();
  rows_ += rows.size();
  for (const uint32_t row : rows) {
    const uint64_t key = checksum(batch.keys.text(row));
    zone_.keys_checksum += key;
    const Cell cell = column.cell(row);
    const std::array<uint64_t, 2> both{
        key + (cell.present ? 1 : 0), column.form == Form::word ? cell.word : checksum(cell.bytes)};
    directory_.checksum += checksum({reinterpret_cast<const char*>(both.data()), sizeof both});
  }
}

void PartWriter::end_zone() {
  if (zone_.rows == 0) return;
  writer_->end_zone();
  directory_.zones.push_back(std::exchange(zone_, {}));
}

const PartDirectory& PartWriter::finish() {
  end_zone();
  directory_.blocks = writer_->finish();
  std::string bytes(1, part_format_version);
  append_varint(bytes, directory_.blocks);
  append_fixed(bytes, directory_.checksum);
  for (const Zone& zone : directory_.zones) {
    append_sized(bytes, zone.first_key);
    append_sized(bytes, zone.last_key);
    append_varint(bytes, zone.rows);
    append_fixed(bytes, zone.keys_checksum);
  }
  sink_(directory_key, bytes);
  return directory_;
}

ZonePart::ZonePart(FileCache& files, const IndexDef& index, const DataFile& file)
    : files_(files), index_(index), file_(file) {
  directory_ = files.objects().get<PartDirectory>(file.name, [&] {
    PartDirectory directory = read_directory();
    size_t bytes = 0;
    for (const Zone& zone : directory.zones)
      bytes += sizeof zone + zone.first_key.size() + zone.last_key.size();
    return std::pair(std::move(directory), bytes);
  });
  bytes_read_by_thread += zones().size() * stored_zone_bytes;
}

void ZonePart::fail_damaged(std::string_view cause) const {
  sidekey::fail_damaged(file_.name, cause);
}

SstReader& ZonePart::entries() {
  if (!entries_) {
    open_ = files_.open(file_);
    entries_ = open_->borrow_reader();
  }
  return *entries_;
}

PartDirectory ZonePart::read_directory() {
  if (!entries().seek(directory_key)) fail_damaged("it has no directory");
  ByteReader in(entries().value());
  require_format("the index file " + file_.name, in.fixed<uint8_t>(), part_format_version);
  PartDirectory directory{.blocks = static_cast<uint32_t>(in.varint()),
                          .checksum = in.fixed<uint64_t>()};
  uint64_t rows = 0;
  while (!in.empty()) {
    directory.zones.push_back({.first_key = std::string(in.sized()),
                               .last_key = std::string(in.sized()),
                               .rows = static_cast<uint32_t>(in.varint()),
                               .keys_checksum = in.fixed<uint64_t>()});
    rows += directory.zones.back().rows;
  }
  if (rows != file_.rows) fail_damaged("it does not hold the rows that were written");
  return directory;
}

ZoneSummaries ZonePart::read_summaries() {
  ZoneSummaries summaries{.starts = {0}};
  const auto bytes = std::make_shared<std::string>();
  for (bool more = entries().seek({}); more && entries().key() != directory_key;
       more = entries().next()) {
    *bytes += entries().value();
    summaries.starts.push_back(bytes->size());
  }
  if (summaries.starts.size() != zones().size() + 1) fail_damaged("it lacks an entry for a zone");
  bytes->shrink_to_fit();
  summaries.bytes = zone_kind(index_.kind).maps_summaries(index_)
                        ? map_copy(*bytes, files_.scratch())
                        : std::shared_ptr<const char>(bytes, bytes->data());
  return summaries;
}

std::shared_ptr<const ZoneSummaries> ZonePart::summaries() {
  ObjectCache& cache =
      zone_kind(index_.kind).maps_summaries(index_) ? files_.mapped_objects() : files_.objects();
  auto found = cache.get<ZoneSummaries>(file_.name + " summaries", [&] {
    ZoneSummaries made = read_summaries();
    const size_t bytes = made.starts.back() + (made.starts.size() * sizeof(size_t));
    return std::pair(std::move(made), bytes);
  });
  bytes_read_by_thread += found->starts.back();
  return found;
}

void keep_parts(FileCache& files, const IndexDef& index, Segment& segment,
                const std::function<bool(const KeyRange&)>& keep) {
  std::vector<DataFile> kept;
  for (size_t part = 0; part < segment.files.size(); ++part)
    if (keep(range_of_part(segment, part))) kept.push_back(segment.files[part]);
  if (kept.size() == segment.files.size()) return;
  segment.files = std::move(kept);
  segment.entries = total_rows(segment.files);
  segment.checksum = 0;
  for (const DataFile& file : segment.files)
    segment.checksum += ZonePart(files, index, file).directory().checksum;
}

KeyRange range_of_part(const Segment& segment, size_t part) {
  return {.start = part == 0 ? "" : segment.files[part].first_key,
          .end = part + 1 == segment.files.size() ? "" : segment.files[part + 1].first_key};
}

}  // namespace sidekey
