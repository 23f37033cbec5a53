#include "core/methods/multires/parcels.hpp"

#include <set>

#include "core/base/text.hpp"

namespace tessera::multires {
namespace {

bool identifies_rows(const Column& column) {
  const std::string title = in_lower_case(column.title);
  if (!title.starts_with("id") && !title.ends_with("id")) return false;
  if (std::ranges::any_of(column.values, [](double value) { return std::isnan(value); })) return false;
  return std::set(column.values.begin(), column.values.end()).size() == column.values.size() &&
         std::set(column.words.begin(), column.words.end()).size() == column.words.size();
}

}  // namespace

Table parcel_fields(const Image& segments, Label count, const Image& parcels, const AttributeTable* of_parcels) {
  std::vector<Label> parcel_of(count);
  const auto labels = segments.samples<Label>();
  const auto zones = parcels.samples<Label>();
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (labels[i] != 0) parcel_of[labels[i] - 1] = zones[i];
  }
  const Table known = of_parcels ? of_parcels->fields : Table();
  Table fields = rows_for(known, parcel_of);
  Column id{"parcel", {}};
  if (const auto named = std::ranges::find_if(known.columns, identifies_rows); named != known.columns.end()) {
    id = fields.columns[named - known.columns.begin()];
    id.title = "parcel";
  } else {
    for (const Label parcel : parcel_of) id.values.push_back(parcel == 0 ? NAN : 1.0 * parcel);
  }
  for (Column& column : fields.columns) column.title.insert(0, "parcel_");
  fields.columns.insert(fields.columns.begin(), id);
  return fields;
}

}  // namespace tessera::multires
