#pragma once

#include <mutex>
#include <optional>

#include "core/labels/attribute_table.hpp"
#include "core/labels/attributes.hpp"
#include "core/labels/labels.hpp"

namespace tessera {

/// The table that labels are exported with: a row for each that has voxels, with `id`, `parent` and `name`, its
/// measures, and its fields. The measures are its own if it has been measured as an object, and otherwise those of
/// `Attributes`. Points that have `only_fields` get just those.
class LabelSheet {
 public:
  /// `digits` are whole numbers that no double holds exactly, and are read with `words`.
  enum class Type : std::uint8_t { whole, large_whole, real, text, digits };

  struct Heading {
    std::string title;
    Type type = Type::real;
  };

  /// What is added to the ids and to the parents, where the labels are a part of a larger whole.
  struct Offsets {
    Label id, parent;
  };

  /// The labels must outlive it.
  LabelSheet(const Labels& labels, const Image& measured, Offsets offsets = {});

  /// The image of the labels, and the runs that it shows, which are found when they are first asked for.
  const Image& image() const { return labels_.image; }
  const GroupedRuns& runs() const;

  /// The features' own shapes by label - 1, or none.
  std::span<const std::string> shapes() const {
    return table_ ? std::span(table_->shapes) : std::span<const std::string>();
  }

  const std::vector<Label>& labels() const { return present_; }
  const std::vector<Heading>& headings() const { return headings_; }
  /// NaN for an empty cell.
  double number(std::size_t row, int column) const;
  std::string words(std::size_t row, int column) const;

 private:
  enum class Origin : std::uint8_t { id, parent, name, colour, basic, field, measure };

  void add(std::string title, Type type, Origin origin, int index = 0);

  const Labels& labels_;
  Offsets offsets_;
  const AttributeTable* table_;
  const float* measures_ = nullptr;  ///< The table's.
  mutable std::once_flag grouping_;
  mutable std::optional<GroupedRuns> runs_;
  Attributes basic_;
  std::vector<Label> present_;
  std::vector<Heading> headings_;
  std::vector<std::pair<Origin, int>> sources_;
};

}  // namespace tessera
