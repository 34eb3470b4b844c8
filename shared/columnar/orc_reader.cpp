#include <cmath>
#include <orc/OrcFile.hh>

#include "shared/base/text.h"
#include "shared/columnar/formats.h"
#include "shared/columnar/orc_cells.h"
#include "shared/model/limits.h"

namespace sidekey {
namespace {

// A footer gives only a stripe's stored size, which is about this share of its plain one.
constexpr uint64_t compression_ratio = 4;

class OrcInput final : public orc::InputStream {
 public:
  OrcInput(std::unique_ptr<ReadableFile> file, FileLabel label)
      : file_(std::move(file)), label_(std::move(label)) {}

  [[nodiscard]] uint64_t getLength() const override { return file_->size(); }
  [[nodiscard]] uint64_t getNaturalReadSize() const override { return 256 * kibibyte; }
  [[nodiscard]] const std::string& getName() const override { return label_.name; }

  void read(void* out, uint64_t size, uint64_t offset) override {
    if (offset > file_->size() || size > file_->size() - offset)
      label_.fail_unreadable("it points past its own end, so it is truncated or damaged");
    if (size > 0) file_->read(offset, size, static_cast<char*>(out));
  }

 private:
  std::unique_ptr<ReadableFile> file_;
  FileLabel label_;
};

class OrcFields final : public FieldReader {
 public:
  OrcFields(std::unique_ptr<orc::RowReader> rows, size_t run_rows, std::vector<FileField> fields,
            bool in_struct, const FileLabel& label)
      : rows_(std::move(rows)),
        batch_(rows_->createRowBatch(run_rows)),
        fields_(std::move(fields)),
        in_struct_(in_struct),
        label_(label) {}

  size_t next() override {
    return label_.guard([&] { return rows_->next(*batch_) ? batch_->numElements : 0; });
  }

  void fill(size_t position, Column& column) override {
    const orc::Type& root = rows_->getSelectedType();
    try {
      convert_batch(
          in_struct_ ? *static_cast<orc::StructVectorBatch&>(*batch_).fields[position] : *batch_,
          in_struct_ ? *root.getSubtype(position) : root, fields_[position].type, column);
    } catch (const std::exception& error) {
      label_.fail_unreadable(
          fmt::format("column {}: {}", quote(fields_[position].name), error.what()));
    }
  }

 private:
  std::unique_ptr<orc::RowReader> rows_;
  std::unique_ptr<orc::ColumnVectorBatch> batch_;
  std::vector<FileField> fields_;
  bool in_struct_;
  const FileLabel& label_;
};

template <class Statistics>
const Statistics* with_bounds(const orc::ColumnStatistics& statistics) {
  const auto* typed = dynamic_cast<const Statistics*>(&statistics);
  return typed != nullptr && typed->hasMinimum() && typed->hasMaximum() ? typed : nullptr;
}

// Decimals and times are left out: some writers got the first wrong, and the second have zones.
ValueSet present_values(const orc::ColumnStatistics& statistics, Type type) {
  if (statistics.getNumberOfValues() == 0) return {};
  if (const auto* whole = with_bounds<orc::IntegerColumnStatistics>(statistics))
    return values_between(type, Cell::of(whole->getMinimum()), Cell::of(whole->getMaximum()));
  if (const auto* days = with_bounds<orc::DateColumnStatistics>(statistics))
    return values_between(type, Cell::of(days->getMinimum()), Cell::of(days->getMaximum()));
  // Writers lose the bounds of rows that start with a NaN, and only the sum then shows it.
  if (const auto* real = with_bounds<orc::DoubleColumnStatistics>(statistics);
      real != nullptr && real->hasSum() && !std::isnan(real->getSum()))
    return values_between(type, Cell::of(word_of_double(real->getMinimum())),
                          Cell::of(word_of_double(real->getMaximum())));
  if (const auto* text = with_bounds<orc::StringColumnStatistics>(statistics))
    return values_between(type, Cell::of(text->getMinimum()), Cell::of(text->getMaximum()));
  return ValueSet::present();
}

class OrcFile final : public ColumnarFile {
 public:
  OrcFile(std::unique_ptr<ReadableFile> file, const FileLabel& label) : ColumnarFile(label) {
    try {
      reader_ = orc::createReader(std::make_unique<OrcInput>(std::move(file), label), {});
    } catch (const orc::ParseError& error) {
      label.fail_unreadable(fmt::format(
          "its ORC footer is not whole, so it is truncated or damaged ({})", error.what()));
    }
    const orc::Type& root = reader_->getType();
    if (in_struct())
      for (uint64_t i = 0; i < root.getSubtypeCount(); ++i)
        add_field(root.getFieldName(i), *root.getSubtype(i));
    else
      add_field("value", root);
    for (uint64_t stripe = 0; stripe < reader_->getNumberOfStripes(); ++stripe) {
      const auto about = reader_->getStripe(stripe);
      add_stripe(about->getNumberOfRows(), about->getDataLength() * compression_ratio);
    }
  }

  ValueSet bounds(size_t stripe, size_t field) override {
    return label_.guard([&] {
      if (!reader_->hasCorrectStatistics() || reader_->getNumberOfStripeStatistics() != stripes())
        return ValueSet::everything();
      if (!statistics_ || described_ != stripe)
        statistics_ = reader_->getStripeStatistics(stripe, /*includeRowIndex=*/false);
      described_ = stripe;
      if (column_ids_[field] >= statistics_->getNumberOfColumns()) return ValueSet::everything();
      const orc::ColumnStatistics& column = *statistics_->getColumnStatistics(column_ids_[field]);
      ValueSet values = present_values(column, fields_[field].type);
      values.missing = column.hasNull() ||
                       column.getNumberOfValues() < first_row(stripe + 1) - first_row(stripe);
      return values;
    });
  }

  std::unique_ptr<FieldReader> read(size_t stripe, std::span<const size_t> fields) override {
    return label_.guard([&] {
      const auto about = reader_->getStripe(stripe);
      orc::RowReaderOptions options;
      options.range(about->getOffset(), about->getLength());
      if (in_struct()) options.include(std::list<uint64_t>(fields.begin(), fields.end()));
      std::vector<FileField> chosen;
      for (const size_t field : fields) chosen.push_back(fields_[field]);
      return std::make_unique<OrcFields>(reader_->createRowReader(options), run_rows(stripe),
                                         std::move(chosen), in_struct(), label_);
    });
  }

 private:
  [[nodiscard]] bool in_struct() const { return reader_->getType().getKind() == orc::STRUCT; }

  void add_field(const std::string& name, const orc::Type& type) {
    column_ids_.push_back(type.getColumnId());
    Type& ours = fields_.emplace_back(name, type_for(type)).type;
    if (ours.kind != TypeKind::timestamp) return;
    // Nanoseconds reach only from 1677 to 2262.
    constexpr int64_t milliseconds_max =
        (std::numeric_limits<int64_t>::max() / 1'000'000) - 86'400'000;
    const auto statistics = reader_->getColumnStatistics(column_ids_.back());
    if (const auto* times = with_bounds<orc::TimestampColumnStatistics>(*statistics);
        times != nullptr &&
        (times->getMinimum() < -milliseconds_max || times->getMaximum() > milliseconds_max))
      ours.scale = microsecond_scale;
  }

  std::unique_ptr<orc::Reader> reader_;
  std::vector<uint32_t> column_ids_;
  std::unique_ptr<orc::StripeStatistics> statistics_;
  size_t described_ = 0;
};

}  // namespace

std::unique_ptr<ColumnarFile> open_orc(std::unique_ptr<ReadableFile> file, const FileLabel& label) {
  return label.guard([&] { return std::make_unique<OrcFile>(std::move(file), label); });
}

}  // namespace sidekey
