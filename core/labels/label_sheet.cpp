#include "core/labels/label_sheet.hpp"

#include "core/base/text.hpp"

namespace tessera {
namespace {

LabelSheet::Type type_of_measure(const std::string& title) {
  return title == "pixels" || title == "voxels" || title == "clear_pixels" ? LabelSheet::Type::whole
                                                                           : LabelSheet::Type::real;
}

/// Whether the words are all 64-bit integers, and some too long to have been kept as numbers.
bool are_long_integers(const std::vector<std::string>& words) {
  const auto is_integer_or_empty = [](const std::string& word) {
    return word.empty() || std::to_string(std::strtoll(word.c_str(), nullptr, 10)) == word;
  };
  const auto is_long = [](const std::string& word) { return word.size() > 15; };
  return std::ranges::all_of(words, is_integer_or_empty) && std::ranges::any_of(words, is_long);
}

LabelSheet::Type type_of_field(const Column& field) {
  if (!field.words.empty()) return are_long_integers(field.words) ? LabelSheet::Type::digits : LabelSheet::Type::text;
  const auto is_whole = [](double value) {
    return std::isnan(value) || (value == std::floor(value) && std::abs(value) < 9e15);
  };
  // A confidence of 1 throughout is still no count.
  return field.title != "confidence" && std::ranges::all_of(field.values, is_whole) ? LabelSheet::Type::large_whole
                                                                                    : LabelSheet::Type::real;
}

}  // namespace

LabelSheet::LabelSheet(const Labels& labels, const Image& measured, Offsets offsets)
    : labels_(labels), offsets_(offsets), table_(labels.image.metadata().attributes.get()) {
  const int fields = table_ ? static_cast<int>(table_->fields.columns.size()) : 0;
  if (table_ && table_->only_fields) {
    for (std::size_t row = 0; row < table_->rows(); ++row) present_.push_back(static_cast<Label>(row + 1));
    for (int i = 0; i < fields; ++i) add(table_->title(i), type_of_field(table_->fields.columns[i]), Origin::field, i);
    return;
  }
  const bool has_measures = table_ && !table_->measures.empty();
  if (has_measures) {
    measures_ = table_->measures.samples<float>().data();
    for (std::size_t row = 0; row < table_->rows(); ++row) {
      if (measures_[row] > 0) present_.push_back(static_cast<Label>(row + 1));
    }
  } else {
    basic_ = measure_labels(labels.image, runs(), measured);
    present_ = basic_.labels;
  }
  add("id", !present_.empty() && present_.back() > INT32_MAX ? Type::large_whole : Type::whole, Origin::id);
  add("parent", Type::whole, Origin::parent);
  add("name", Type::text, Origin::name);
  for (int i = 0; i < std::ssize(basic_.columns); ++i)
    add(basic_.columns[i], type_of_measure(basic_.columns[i]), Origin::basic, i);
  if (!labels.styles.empty()) add("colour", Type::text, Origin::colour);
  for (int i = 0; i < fields; ++i) {
    // Those have become the labels' own.
    const std::string title = in_lower_case(table_->title(i));
    if (labels.styles.empty() || (title != "name" && title != "colour"))
      add(table_->title(i), type_of_field(table_->fields.columns[i]), Origin::field, i);
  }
  for (int i = fields; has_measures && i < table_->columns(); ++i)
    add(table_->title(i), type_of_measure(table_->title(i)), Origin::measure, i - fields);
}

const GroupedRuns& LabelSheet::runs() const {
  std::call_once(grouping_, [this] { runs_.emplace(labels_.image); });
  return runs_.value();
}

void LabelSheet::add(std::string title, Type type, Origin origin, int index) {
  const auto is_taken = [&](const std::string& wanted) {
    // A GeoPackage has these two of its own.
    return wanted == "fid" || wanted == "geom" ||
           std::ranges::any_of(headings_, [&](const Heading& other) { return in_lower_case(other.title) == wanted; });
  };
  while (is_taken(in_lower_case(title))) title.insert(0, "given_");
  headings_.push_back({title, type});
  sources_.emplace_back(origin, index);
}

double LabelSheet::number(std::size_t row, int column) const {
  const Label label = present_[row];
  const auto [origin, index] = sources_[column];
  if (origin == Origin::measure) return measures_[index * table_->rows() + label - 1];
  if (origin == Origin::id) return 1.0 * label + offsets_.id;
  if (origin == Origin::parent)
    return label < labels_.parents.size() ? 1.0 * labels_.parents[label] + offsets_.parent : NAN;
  return origin == Origin::basic ? basic_.row(row)[index] : table_->number(index, label - 1);
}

std::string LabelSheet::words(std::size_t row, int column) const {
  const Label label = present_[row];
  const auto [origin, index] = sources_[column];
  if (origin == Origin::name) return labels_.style(label + offsets_.id).name;
  return origin == Origin::colour ? text("#{:06x}", labels_.style(label).colour) : table_->words(index, label - 1);
}

}  // namespace tessera
