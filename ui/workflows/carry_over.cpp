#include "ui/workflows/carry_over.hpp"

#include "core/image/modality.hpp"
#include "io/formats/report/report_record.hpp"
#include "io/jobs/cases/case_layers.hpp"

namespace tessera::ui {
namespace {

void carry_window(const Layer& before, const Display& usual, Layer& next) {
  if (before.image.channels() != next.image.channels() || likely_modality(before.image) != likely_modality(next.image))
    return;
  const Display own = std::exchange(next.display, before.display);
  next.display.frame = std::min(before.display.frame, next.image.frames() - 1);
  if (before.display.window == usual.window) next.display.window = own.window;
  if (before.display.colour_map == usual.colour_map) next.display.colour_map = own.colour_map;
  if (before.display.mix == usual.mix) next.display.mix = own.mix;
}

Layer* labels_by_hand(Workspace& work) {
  const auto found = std::ranges::find_if(work.layers, &Layer::is<HandLabels>);
  return found == work.layers.end() ? nullptr : &*found;
}

std::set<std::string> names_given(const LabelStyles& styles) {
  std::set<std::string> names;
  for (const auto& [label, style] : styles) {
    if (style.name != style_of({}, label).name) names.insert(style.name);
  }
  return names;
}

/// Whether both name their labels, and share none of the names.
bool are_unrelated(const LabelStyles& a, const LabelStyles& b) {
  const std::set<std::string> first = names_given(a);
  const std::set<std::string> second = names_given(b);
  return !first.empty() && !second.empty() &&
         std::ranges::none_of(first, [&](const std::string& name) { return second.contains(name); });
}

bool are_of_one_task(const Layer& a, const Layer& b) {
  if (a.name == b.name || a.label_file().empty() || b.label_file().empty()) return true;
  return io::origin_of(a.label_file()).task == io::origin_of(b.label_file()).task;
}

/// Whether both are masks of one label, which a picture has as 255 and others as 1.
bool are_masks(const LabelStyles& a, const LabelStyles& b) {
  const auto is_mask = [](const LabelStyles& one) { return one.size() == 1 && (one.contains(1) || one.contains(255)); };
  return is_mask(a) && is_mask(b);
}

}  // namespace

void carry_look(const std::vector<const Layer*>& before, const Display& usual, Workspace& next) {
  carry_window(*before.front(), usual, next.layers.front());
  const Layer* edited = topmost(before, &Layer::is<HandLabels>);
  if (edited) io::choose_labels_to_edit(next, edited->name);
  for (Layer& layer : std::span(next.layers).subspan(1)) {
    const auto is_twin = [&](const Layer& other) {
      return other.name == layer.name && other.is_labels() == layer.is_labels();
    };
    const Layer* twin = layer.is<HandLabels>() ? edited : topmost(before, is_twin);
    if (!twin) continue;
    layer.display.visible = twin->display.visible || layer.is<HandLabels>();
    layer.display.opacity = twin->display.opacity;
    if (are_of_one_task(layer, *twin)) layer.display.outline = twin->display.outline;
    layer.display.outline_width = twin->display.outline_width;
    layer.display.surface = twin->display.surface;
  }
  Layer* own = labels_by_hand(next);
  if (!own || !edited || !own->styles().empty()) return;
  // So many are the regions of a result, and no scheme of names.
  constexpr std::size_t most_names = 128;
  if (edited->styles().size() > most_names) return;
  for (const auto& [label, style] : edited->styles())
    own->as<Labelling>()->styles[label] = {.name = style.name, .colour = style.colour, .coding = style.coding};
}

Label carry_label(Label label, const LabelStyles& before, Workspace& next) {
  Layer* own = labels_by_hand(next);
  if (!own) return 0;
  LabelStyles& styles = own->as<Labelling>()->styles;
  if (label == 0 || are_unrelated(before, styles) || are_masks(before, styles))
    return styles.empty() ? 0 : styles.begin()->first;
  const LabelStyle style = style_of(before, label);
  const auto namesake = std::ranges::find(styles, style.name, [](const auto& entry) { return entry.second.name; });
  if (namesake != styles.end()) return namesake->first;
  // Where both have names, another name is another thing.
  const auto is_named = [&](const LabelStyle& one) { return one.name != style_of({}, label).name; };
  const bool is_taken = styles.contains(label) && is_named(style) && is_named(styles[label]);
  const Label number = is_taken ? std::min<Label>(styles.rbegin()->first + 1, max_seed_label) : label;
  styles.emplace(number, LabelStyle{.name = style.name, .colour = style.colour, .coding = style.coding});
  return number;
}

}  // namespace tessera::ui
