#include "core/methods/change/transitions.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/resample.hpp"
#include "core/labels/by_label.hpp"
#include "core/labels/runs.hpp"
#include "core/methods/accuracy/assessment.hpp"
#include "core/methods/change/findings.hpp"

namespace tessera::change {
namespace {

/// The classes of both maps, each once.
struct JointLegend {
  std::vector<LabelStyle> classes;
  std::array<ByLabel<Label>, 2> places;  ///< For each map: where its labels are among those, from 1.
  int shared = 0;

  explicit JointLegend(const std::array<ClassMap, 2>& maps) {
    const bool by_name = maps[0].named && maps[1].named;
    std::map<std::string, Label> known;
    for (int date = 0; const ClassMap& map : maps) {
      for (const auto& [label, style] : map.legend) {
        const std::string key = by_name ? in_lower_case(style.name) : std::to_string(map.number_of(label));
        const auto [place, is_new] = known.try_emplace(key, classes.size() + 1);
        if (is_new) classes.push_back(style);
        if (!is_new && map.named && !by_name) classes[place->second - 1] = style;
        shared += is_new ? 0 : date;
        places.at(date)[label] = place->second;
      }
      ++date;
    }
  }

  Label count() const { return static_cast<Label>(classes.size()); }
  /// From 1, row by row through the matrix.
  Label transition(Label from, Label to) const { return (from - 1) * count() + to; }
  bool is_stable(Label transition) const { return (transition - 1) / count() == (transition - 1) % count(); }
};

/// Three quarters of the way to white, so that what has changed stands out.
Colour paled(Colour colour) { return 0xC0C0C0 + (colour >> 2 & 0x3F3F3F); }

LabelStyles transition_styles(const JointLegend& legend, const std::map<Label, double>& areas) {
  LabelStyles styles;
  Label changes = 0;
  for (const auto& entry : areas) {
    const LabelStyle& from = legend.classes[(entry.first - 1) / legend.count()];
    const LabelStyle& to = legend.classes[(entry.first - 1) % legend.count()];
    styles[entry.first] = &from == &to
                              ? LabelStyle{from.name + ", unchanged", paled(from.colour)}
                              : LabelStyle{from.name + " to " + to.name, default_colour(legend.count() + ++changes)};
  }
  return styles;
}

/// A row for each class before, and a column for each after.
Table transition_matrix(const JointLegend& legend, std::map<Label, double> areas, const Image& grid) {
  const bool on_ground = grid.geometry().ground != nullptr;
  const std::string unit = on_ground ? "ha" : voxel_sides(grid).unit + "2";
  Table matrix{{{"from", {}}}};
  for (Label to = 1; const LabelStyle& style : legend.classes) {
    matrix.columns[0].words.push_back(style.name);
    Column& column = matrix.columns.emplace_back(Column{text("to {} ({})", style.name, unit), {}});
    for (Label from = 1; from <= legend.count(); ++from)
      column.values.push_back(areas[legend.transition(from, to)] / (on_ground ? 1e4 : 1));
    ++to;
  }
  return matrix;
}

Image transitions_between(const Image& before, const Image& after, const JointLegend& legend) {
  return make_labels(before, legend.count() * legend.count(), [&](std::int64_t first, std::span<Label> piece) {
    std::vector<Label> later(piece.size());
    read_labels(before, first, std::ssize(piece), piece.data());
    read_labels(after, first, std::ssize(piece), later.data());
    std::ranges::transform(piece, later, piece.begin(), [&](Label from, Label to) {
      return from == 0 || to == 0 ? 0 : legend.transition(legend.places[0].of(from), legend.places[1].of(to));
    });
  });
}

}  // namespace

bool compares_classes(const Request& request) {
  const auto holds_classes = [](const NamedData& input) {
    return kind_of(input.data) == Kind::labels || is_class_map(input.image());
  };
  if (request.arguments.has("index") || request.inputs[0].image().size().z > 1) return false;
  return request.arguments.get<bool>("classes") || std::ranges::all_of(request.inputs, holds_classes);
}

TaskResult class_transitions(const Request& request) {
  const std::array maps{accuracy::class_map_in(request.inputs[0].data), accuracy::class_map_in(request.inputs[1].data)};
  const JointLegend legend(maps);
  const Image transitions = transitions_between(maps[0].image, on_grid_of(maps[0].image, maps[1].image), legend);
  const std::map<Label, double> areas = class_areas(transitions);
  if (areas.empty()) throw Error("the two dates have no ground with data in common");
  Findings findings{make_labels(transitions, changed, [&](std::int64_t first, std::span<Label> piece) {
    read_labels(transitions, first, std::ssize(piece), piece.data());
    for (Label& label : piece) label = label == 0 ? 0 : legend.is_stable(label) ? unchanged : changed;
  })};
  findings.objects = voxels_in(runs_of(findings.map));
  std::pair<double, Label> largest;
  for (const auto& [transition, area] : areas) {
    findings.compared_area += area;
    if (legend.is_stable(transition)) continue;
    findings.changed_area += area;
    largest = std::max(largest, {area, transition});
  }
  if (legend.shared == 0) findings.doubt = "the maps have no class in common; give their classes the same names";
  TaskResult out = result_of(findings);
  const LabelStyles styles = transition_styles(legend, areas);
  out.products.push_back({"transitions", Labels{transitions, styles, "Class"}});
  out.products.push_back({"matrix", transition_matrix(legend, areas, transitions)});
  out.figures.push_back({"offset_px", std::vector{0.0, 0.0}});
  if (largest.second != 0)
    out.summary += text("; the largest part is {}, with {}", styles.at(largest.second).name,
                        area_text(largest.first, transitions.geometry()));
  if (maps[0].zero != 0 || maps[1].zero != 0)
    out.warnings.emplace_back(
        "The maps' 0 counts as a class. If it is none, declare it with --nodata 0 and --after-nodata 0.");
  return out;
}

}  // namespace tessera::change
