#include "io/formats/raster/arrow_layer.hpp"

#include <cpl_string.h>
#include <ogr_recordbatch.h>

#include "core/cpu/parallel.hpp"
#include "io/formats/raster/gdal.hpp"

namespace tessera::io::gdal {

namespace {

/// The buffers of one array.
class ArrowColumn {
 public:
  /// `format` is Arrow's letter for the type.
  ArrowColumn(const char* format, std::int64_t rows) : format_(format), validity_(ceil_div<std::int64_t>(rows, 8)) {}

  void append(const Cell& cell) {
    const bool is_set = !std::holds_alternative<std::monostate>(cell);
    validity_[rows_ / 8] |= static_cast<int>(is_set) << rows_ % 8;
    nulls_ += is_set ? 0 : 1;
    ++rows_;
    if (*format_ == 'i') append_number(static_cast<std::int32_t>(is_set ? std::get<std::int64_t>(cell) : 0));
    if (*format_ == 'l') append_number(is_set ? std::get<std::int64_t>(cell) : 0);
    if (*format_ == 'g') append_number(is_set ? std::get<double>(cell) : 0);
    if (!has_offsets()) return;
    if (is_set) values_ += std::get<std::string_view>(cell);
    if (values_.size() > INT32_MAX) throw Error("its polygons are too large for this format");
    offsets_.push_back(static_cast<std::int32_t>(values_.size()));
  }

  ArrowSchema schema(const std::string& name) const {
    ArrowSchema described{};
    described.format = format_;
    described.name = name.c_str();
    described.flags = ARROW_FLAG_NULLABLE;
    described.release = [](ArrowSchema* own) { own->release = nullptr; };
    return described;
  }

  /// It refers to this column.
  ArrowArray array() {
    buffers_ = {validity_.data(), has_offsets() ? static_cast<const void*>(offsets_.data()) : values_.data(),
                values_.data()};
    ArrowArray made{};
    made.length = rows_;
    made.null_count = nulls_;
    made.n_buffers = has_offsets() ? 3 : 2;
    made.buffers = buffers_.data();
    made.release = [](ArrowArray* own) { own->release = nullptr; };
    return made;
  }

 private:
  bool has_offsets() const { return *format_ == 'u' || *format_ == 'z'; }
  void append_number(auto number) { values_.append(reinterpret_cast<const char*>(&number), sizeof number); }

  const char* format_;
  std::int64_t rows_ = 0, nulls_ = 0;
  std::vector<std::uint8_t> validity_;
  std::vector<std::int32_t> offsets_{0};
  std::string values_;
  std::array<const void*, 3> buffers_{};
};

/// The fields, and then the shapes.
std::vector<ArrowColumn> arrow_columns(const FeatureBatch& batch, const std::vector<LabelSheet::Heading>& headings) {
  std::vector<ArrowColumn> columns;
  for (const auto& [title, type] : headings)
    columns.emplace_back(std::array{"i", "l", "g", "u", "l"}.at(static_cast<int>(type)), std::ssize(batch.shapes));
  for (std::size_t i = 0; i < batch.cells.size(); ++i) columns[i % headings.size()].append(batch.cells[i]);
  ArrowColumn& shapes = columns.emplace_back("z", std::ssize(batch.shapes));
  for (const std::string& shape : batch.shapes) shapes.append(std::string_view(shape));
  return columns;
}

/// A batch as GDAL gets it. A driver may keep it after the call, until it releases it.
struct LentBatch {
  std::vector<ArrowColumn> columns;
  std::vector<ArrowArray> arrays{};
  std::vector<ArrowArray*> children{};
  const void* validity = nullptr;
};

void write_arrow(OGRLayerH layer, std::vector<ArrowColumn> columns, const std::vector<std::string>& names) {
  auto lent = std::make_unique<LentBatch>(std::move(columns));
  std::vector<ArrowSchema> fields;
  std::vector<ArrowSchema*> children;
  for (ArrowColumn& column : lent->columns) {
    fields.push_back(column.schema(names.at(fields.size())));
    lent->arrays.push_back(column.array());
  }
  for (ArrowSchema& field : fields) children.push_back(&field);
  for (ArrowArray& array : lent->arrays) lent->children.push_back(&array);

  ArrowSchema schema = fields[0];
  schema.format = "+s";
  schema.name = "";
  schema.n_children = std::ssize(children);
  schema.children = children.data();
  ArrowArray array{};
  array.length = lent->arrays[0].length;
  array.n_buffers = 1;
  array.buffers = &lent->validity;
  array.n_children = schema.n_children;
  array.children = lent->children.data();
  array.private_data = lent.release();
  array.release = [](ArrowArray* own) {
    delete static_cast<LentBatch*>(own->private_data);
    own->release = nullptr;
  };

  CPLStringList options;
  options.SetNameValue("GEOMETRY_NAME", names.back().c_str());
  // A column of the user's may have the name that GDAL would take for the features' own numbers.
  options.SetNameValue("FID", "fid");
  CPLErrorReset();
  const bool written = OGR_L_WriteArrowBatch(layer, &schema, &array, options.List());
  if (array.release) array.release(&array);
  require(written, "it cannot be written");
}

}  // namespace

ArrowLayer::ArrowLayer(OGRLayerH layer, std::vector<LabelSheet::Heading> headings)
    : FeatureLayer(std::move(headings)), layer_(layer) {
  OGRFeatureDefnH definition = OGR_L_GetLayerDefn(layer);
  for (int i = 0; i < OGR_FD_GetFieldCount(definition); ++i)
    names_.emplace_back(OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(definition, i)));
  const std::string own_name = OGR_L_GetGeometryColumn(layer);
  names_.push_back(own_name.empty() ? "geom" : own_name);
}

void ArrowLayer::add(std::size_t features, const FeatureMaker& make, const std::stop_token& stop) {
  const auto prepare = [&](std::int64_t begin, std::int64_t end) -> InTurn {
    FeatureBatch batch;
    for (std::int64_t feature = begin; feature < end; ++feature) make(feature, batch);
    return [this, columns = arrow_columns(batch, headings())]() mutable {
      write_arrow(layer_, std::move(columns), names_);
    };
  };
  parallel_in_order(static_cast<std::int64_t>(features), batch_size(1), prepare, stop);
}

}  // namespace tessera::io::gdal
