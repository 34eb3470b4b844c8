#include "jobs/profile/sketch_file.h"

#include "shared/codec/bytes.h"

namespace sidekey {

void SketchWriter::add(std::string record) {
  append_fixed(offsets_, file_.size());
  seal(record);
  file_.append(record);
}

DataFile SketchWriter::finish() {
  append_fixed(offsets_, file_.size());
  file_.append(offsets_);
  DataFile written = file_.finish();
  written.rows = (offsets_.size() / sizeof(uint64_t)) - 1;
  return written;
}

void read_sketches(Store& store, const DataFile& file, size_t first, size_t count,
                   const std::function<void(size_t, std::string_view)>& visit) {
  constexpr size_t offset_bytes = sizeof(uint64_t);
  const auto opened = open_data_file(store, file);
  const uint64_t records_end = file.bytes - ((file.rows + 1) * offset_bytes);
  const std::string offsets =
      opened->read_string(records_end + (first * offset_bytes), (count + 1) * offset_bytes);
  const auto offset = [&](size_t place) { return load<uint64_t>(&offsets[place * offset_bytes]); };
  for (size_t place = 0; place < count; ++place)
    if (offset(place) >= offset(place + 1) || offset(place + 1) > records_end)
      fail_damaged(file.name, "its offsets are out of order");
  const std::string records = opened->read_string(offset(0), offset(count) - offset(0));
  for (size_t place = 0; place < count; ++place)
    visit(place, unseal(std::string_view(records).substr(offset(place) - offset(0),
                                                         offset(place + 1) - offset(place)),
                        file.name));
}

}  // namespace sidekey
