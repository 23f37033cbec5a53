#include "core/methods/classify/truth.hpp"

#include <set>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/resample.hpp"
#include "core/labels/attribute_table.hpp"
#include "core/labels/class_map.hpp"
#include "core/labels/land_cover.hpp"
#include "core/labels/points.hpp"

namespace tessera::classify {
namespace {

int class_column(const AttributeTable& table, const std::optional<std::string>& field, const std::string& file) {
  if (const auto column = table.find(field.value_or("class"))) return *column;
  if (const auto column = field ? std::nullopt : table.find("label")) return *column;
  const std::string fields =
      table.columns() > 0 ? "its fields are " + listed(table.titles()) : "it has no fields at all";
  if (field) throw Error(text("{} has no field called {}; {}", file, *field, fields));
  throw Error(text("say which field of {} holds the classes; {}", file, fields));
}

/// The rows that have something in a column.
std::vector<std::size_t> filled_rows(const AttributeTable& table, int column) {
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (!table.words(column, row).empty()) rows.push_back(row);
  }
  return rows;
}

/// Text counts too, since files often hold their codes that way.
std::optional<Label> class_number_in(const std::string& cell) {
  if (cell.empty() || cell.size() > 9 || cell.find_first_not_of("0123456789") != std::string::npos) return {};
  const auto number = static_cast<Label>(std::stoul(cell));
  return number > 0 ? std::optional(number) : std::nullopt;
}

bool holds_class_numbers(const AttributeTable& table, int column, const std::vector<std::size_t>& rows) {
  return std::ranges::all_of(rows,
                             [&](std::size_t row) { return class_number_in(table.words(column, row)).has_value(); });
}

bool go_together(const AttributeTable& table, int first, int second, const std::vector<std::size_t>& rows) {
  std::map<std::string, std::string> forth;
  std::map<std::string, std::string> back;
  return std::ranges::all_of(rows, [&](std::size_t row) {
    const std::string a = table.words(first, row);
    const std::string b = table.words(second, row);
    return !b.empty() && forth.try_emplace(a, b).first->second == b && back.try_emplace(b, a).first->second == a;
  });
}

/// The column with names for one of numbers, or the other way round. One that is called after classes comes first.
std::optional<int> companion_of(const AttributeTable& table, int column, bool numbers,
                                const std::vector<std::size_t>& rows) {
  std::optional<int> found;
  // The other fields of drawn points tell the map's answer, and nothing of the truth.
  if (SampleFields::of(&table)) return found;
  for (int other = 0; other < std::ssize(table.fields.columns); ++other) {
    const bool suits = numbers ? holds_class_numbers(table, other, rows)
                               : table.is_text(other) && !holds_class_numbers(table, other, rows);
    const std::string title = in_lower_case(table.title(other));
    if (!suits || title == "colour" || !go_together(table, column, other, rows)) continue;
    if (!found || title.find("class") != std::string::npos) found = other;
  }
  return found;
}

void take_classes_from_field(Truth& truth, const AttributeTable& table, int column, const std::string& file,
                             std::vector<std::string>& warnings) {
  const std::vector<std::size_t> rows = filled_rows(table, column);
  std::map<std::string, Label> places;
  for (const std::size_t row : rows) places[table.words(column, row)] = 0;
  if (rows.empty()) throw Error(text("the field {} of {} is empty", table.title(column), file));
  if (places.size() > most_classes)
    throw Error(text("the field {} of {} has {} different values, which is too many to be classes", table.title(column),
                     file, places.size()));
  for (Label place = 0; auto& entry : places) entry.second = ++place;

  const bool has_numbers = holds_class_numbers(table, column, rows);
  const std::optional<int> companion = companion_of(table, column, !has_numbers, rows);
  const std::optional<int> numbers = has_numbers ? column : companion;
  const std::optional<int> names = has_numbers ? companion : column;
  truth.numbered = numbers.has_value();
  truth.named = names.has_value();
  if (!has_numbers && !table.is_text(column))
    warnings.push_back(text(
        "The field {} holds 0, fractions or negative numbers, so those are the classes' names and not their numbers.",
        table.title(column)));
  for (const std::size_t row : rows) {
    const Label number =
        numbers ? class_number_in(table.words(*numbers, row)).value() : places[table.words(column, row)];
    truth.class_of[static_cast<Label>(row + 1)] = number;
    if (!truth.legend.contains(number))
      truth.legend[number] = class_style(number, names ? table.words(*names, row) : "");
  }
  const auto is_blank = [&](const LabelRun& run) { return !truth.class_of.contains(run.label); };
  if (std::erase_if(truth.runs, is_blank) > 0)
    warnings.push_back(text("Features of {} with no {} are left out: {} of {}.", file, table.title(column),
                            table.rows() - rows.size(), table.rows()));
}

void take_labels_as_classes(Truth& truth, const Labels& labels, const std::string& file) {
  for (const LabelRun& run : truth.runs) {
    truth.class_of[run.label] = run.label;
    if (truth.class_of.size() > most_classes)
      throw Error(text("{} has more than {} labels, which is too many to be classes", file, most_classes));
  }
  for (const auto& entry : truth.class_of) {
    const auto style = labels.styles.find(entry.first);
    truth.legend[entry.first] = style != labels.styles.end() ? LabelStyle{style->second.name, style->second.colour}
                                                             : class_style(entry.first, {});
  }
  truth.numbered = !labels.by_hand;
  truth.named = !labels.styles.empty();
}

std::string legend_text(const LabelStyles& legend) {
  std::vector<std::string> entries;
  for (const auto& [number, style] : legend) entries.push_back(text("{} {}", number, style.name));
  return listed(entries);
}

bool has_own_names(const LabelStyles& legend) {
  return std::ranges::any_of(legend,
                             [](const auto& one) { return one.second.name != class_style(one.first, {}).name; });
}

/// `all` has the map's classes and those that the reference has added.
void warn_of_unmatched(const Truth& reference, const LabelStyles& mapped, const LabelStyles& all,
                       std::vector<std::string>& warnings) {
  std::set<Label> checked;
  for (const LabelRun& run : reference.runs) checked.insert(reference.class_of.at(run.label));
  std::vector<std::string> unmapped;
  std::vector<std::string> unchecked;
  for (const auto& [number, style] : all) {
    if (checked.contains(number) != mapped.contains(number))
      (mapped.contains(number) ? unchecked : unmapped).push_back(style.name);
  }
  if (!unmapped.empty())
    warnings.push_back(
        text("The map has no class for the reference's {}, so all of that counts as wrong. If it is only "
             "named otherwise, rename it.",
             listed(unmapped)));
  if (!unchecked.empty()) warnings.push_back(text("The reference has no class for the map's {}.", listed(unchecked)));
}

}  // namespace

Truth truth_on(const Image& image, const NamedData& given, const std::optional<std::string>& field,
               std::vector<std::string>& warnings) {
  const auto& labels = std::get<Labels>(given.data);
  const auto& table = labels.image.metadata().attributes;
  Truth truth{
      .runs = runs_of(on_grid_of(image, labels.image)), .class_of = {}, .legend = {}, .by_feature = table != nullptr};
  if (table) {
    take_classes_from_field(truth, *table, class_column(*table, field, given.name), given.name, warnings);
  } else {
    take_labels_as_classes(truth, labels, given.name);
  }
  if (truth.runs.empty()) throw Error(text("nothing of {} lies on the image", given.name));
  return truth;
}

ClassNames::ClassNames(LabelStyles& legend) : legend_(legend) {
  for (const auto& [number, style] : legend) numbers_.try_emplace(in_lower_case(style.name), number);
}

bool ClassNames::has(const std::string& name) const { return numbers_.contains(in_lower_case(name)); }

Label ClassNames::number_of(const std::string& name) {
  if (has(name)) return numbers_.at(in_lower_case(name));
  const Label number = legend_.empty() ? 1 : legend_.rbegin()->first + 1;
  add(number, name);
  return number;
}

const std::string& ClassNames::add(Label number, const std::string& name) {
  const std::string& known = legend_.try_emplace(number, class_style(number, name)).first->second.name;
  numbers_.try_emplace(in_lower_case(known), number);
  return known;
}

void match_to_legend(Truth& reference, LabelStyles& legend, bool numbered, std::vector<std::string>& warnings) {
  const LabelStyles mapped = legend;
  ClassNames classes(legend);
  const auto is_known = [&](const auto& entry) { return classes.has(entry.second.name); };
  if (reference.named && std::ranges::any_of(reference.legend, is_known)) {
    for (auto& entry : reference.class_of) entry.second = classes.number_of(reference.legend.at(entry.second).name);
  } else if (!reference.numbered) {
    throw Error(text("the reference's classes ({}) are none of the map's ({})", legend_text(reference.legend),
                     legend_text(legend)));
  } else {
    if (!numbered || (reference.named && has_own_names(mapped)))
      warnings.push_back(text(
          "No class has the same name in the map and in the reference, so they are matched by number. The accuracy "
          "holds only if the map's ({}) are the reference's ({}).",
          legend_text(mapped), legend_text(reference.legend)));
    legend.insert(reference.legend.begin(), reference.legend.end());
  }
  warn_of_unmatched(reference, mapped, legend, warnings);
}

}  // namespace tessera::classify
