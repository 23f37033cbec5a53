#include "core/document/checking.hpp"

#include <set>

#include "core/base/text.hpp"
#include "core/image/resample.hpp"
#include "core/labels/class_map.hpp"
#include "core/labels/land_cover.hpp"
#include "core/labels/points.hpp"

namespace tessera {
namespace {

/// Gives a layer another table, and keeps no second image.
class SetAttributes : public Command {
 public:
  SetAttributes(LayerId layer, AttributeTable table)
      : layer_(layer), other_(std::make_shared<const AttributeTable>(std::move(table))) {}

  Change toggle(std::vector<Layer>& layers) override {
    std::swap(std::ranges::find(layers, layer_, &Layer::id)->image.metadata().attributes, other_);
    return Change::labels | Change::display;
  }
  LayerId layer() const override { return layer_; }
  std::size_t bytes() const override { return 32 * other_->rows() * (other_->columns() + 2); }

 private:
  LayerId layer_;
  std::shared_ptr<const AttributeTable> other_;
};

std::set<Label> strata_of(const Layer& sample) {
  const AttributeTable& table = *sample.attributes();
  std::set<Label> strata;
  for (const double stratum : table.fields.columns[SampleFields::of(&table).value().stratum].values) {
    if (stratum >= 0 && stratum <= UINT32_MAX) strata.insert(static_cast<Label>(stratum));
  }
  return strata;
}

/// Whether a map has a class at nearly all of the first points, which come in random order.
bool lies_under(const Layer& sample, const Layer& map) {
  const std::size_t tried = std::min<std::size_t>(sample.attributes()->rows(), 64);
  std::size_t missed = 0;
  for (std::size_t point = 0; point < tried; ++point) {
    const auto place = point_of(*sample.attributes(), point, map.image);
    const auto pixel = place ? voxel_at(map.image, *place) : std::nullopt;
    missed += pixel && map.image.value(*pixel) == 0 ? 1 : 0;
  }
  return 5 * missed <= tried;
}

}  // namespace

bool holds_sample(const Layer& layer) { return SampleFields::of(layer.attributes()).has_value(); }

bool holds_classes(const Layer& layer) {
  return (layer.is_plain_labels() && !layer.attributes()) || layer.is<HandLabels>();
}

const Layer* map_sampled_by(const Document& document, const Layer& sample) {
  const std::set<Label> strata = strata_of(sample);
  const auto may_be_it = [&](const Layer& layer) {
    const auto is_class = [&](Label stratum) {
      return layer.styles().contains(stratum) || layer.statistics().sums.of(stratum).voxels > 0;
    };
    return holds_classes(layer) && std::ranges::all_of(strata, is_class) && lies_under(sample, layer);
  };
  // A map that was made after the points counts only as a correction: by the same task, or by hand.
  const std::vector<const Layer*> family = document.family(sample.source);
  const Layer* drawn = topmost(family, [&](const Layer& layer) { return layer.id < sample.id && may_be_it(layer); });
  return topmost(family, [&](const Layer& layer) {
    return may_be_it(layer) && (!drawn || layer.origin.task == drawn->origin.task || layer.is<HandLabels>());
  });
}

std::vector<LabelStyle> classes_to_choose(const Document& document, const Layer& sample) {
  std::vector<LabelStyle> classes;
  const auto add = [&](const LabelStyle& style) {
    const auto is_same = [&](const LabelStyle& known) {
      return in_lower_case(known.name) == in_lower_case(style.name);
    };
    if (!style.name.empty() && classes.size() < most_classes && std::ranges::none_of(classes, is_same))
      classes.push_back(style);
  };
  const Layer* map = map_sampled_by(document, sample);
  std::set<Label> known = strata_of(sample);
  for (const Label label : map ? labels_present(map->statistics().sums) : std::vector<Label>()) known.insert(label);
  for (const Label label : known)
    add(map && map->styles().contains(label) ? map->style(label) : class_style(label, {}));
  for (const std::string& name : sample_labels(*sample.attributes())) {
    if (!name.empty()) add(class_style(static_cast<Label>(classes.size() + 1), name));
  }
  return classes;
}

void label_point(Document& document, LayerId sample, std::size_t point, const std::string& name) {
  AttributeTable table = *document.find(sample)->attributes();
  Column labels{SampleFields::truth_title, {}, sample_labels(table)};
  labels.words.at(point) = name;
  const auto column = table.find(SampleFields::truth_title);
  (column ? table.fields.columns[*column] : table.fields.columns.emplace_back()) = std::move(labels);
  document.apply("Label a point", std::make_unique<SetAttributes>(sample, std::move(table)));
}

bool is_labelled(const Layer& layer) {
  return holds_sample(layer) && !std::ranges::all_of(sample_labels(*layer.attributes()), &std::string::empty);
}

}  // namespace tessera
