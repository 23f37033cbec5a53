#include "io/formats/workspace/soundness.hpp"

#include <ranges>
#include <set>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/recording.hpp"
#include "core/labels/attribute_table.hpp"
#include "core/labels/layering.hpp"

namespace tessera::io {
namespace {

using LayerKind = StoredLayer::Kind;

void require_that(bool holds, const char* part) {
  if (!holds) throw Error(text("the file is damaged: {} do not hang together", part));
}

bool has_label_samples(const Image& image) {
  const SampleType type = image.type();
  return (type == SampleType::uint8 || type == SampleType::uint16 || type == SampleType::uint32) &&
         image.channels() == 1 && image.frames() == 1;
}

void check_attributes(const AttributeTable& table) {
  const auto fits = [&](const Column& column) {
    return (column.words.empty() ? column.values.size() : column.words.size()) == table.rows();
  };
  const Image& measures = table.measures;
  const Extent wanted{measures.size().x, static_cast<int>(table.measure_names.size()), 1};
  require_that(std::ranges::all_of(table.fields.columns, fits) &&
                   (measures.empty() ? table.measure_names.empty()
                                     : measures.type() == SampleType::float32 && measures.size() == wanted),
               "the columns of a table");
}

void check_covered(const CoveredParts& parts, const Image& labels) {
  require_that(
      std::min({parts.size.x, parts.size.y, parts.size.z}) > 0 && parts.geometry.is_sound(parts.size) &&
          1.0 * parts.size.x * parts.size.y * parts.size.z <= 64.0 * static_cast<double>(labels.size().count()) + 1e9,
      "the labels that overlap");
  for (const auto& [label, runs] : parts.shapes) {
    for (const LabelRun& run : runs) {
      require_that(run.label == label && run.first >= 0 && run.first < parts.size.count() && run.count > 0 &&
                       run.first % parts.size.x + run.count <= parts.size.x,
                   "the labels that overlap");
    }
  }
}

void check_image(const Image& image) {
  const Metadata& about = image.metadata();
  const auto for_each_band = [&](const auto& list) { return list.empty() || std::ssize(list) == image.channels(); };
  require_that(image.geometry().is_sound(image.size()), "the axes of an image");
  if (const auto& ground = image.geometry().ground)
    require_that(ground->side > 0 && std::ssize(ground->lattice) == std::int64_t{ground->side} * ground->side,
                 "the pixel sizes of a map");
  require_that(for_each_band(about.scalings) && (about.tones.empty() || about.tones.size() == 256),
               "the bands of an image");
  require_that(std::ranges::all_of(about.frame_dates, [](Day day) { return day >= 0 && day < 50'000; }),
               "the dates of a series");
  if (about.attributes) check_attributes(*about.attributes);
  if (about.covered) check_covered(*about.covered, image);
}

void check_cut(const Cut* cut, Label basins) {
  require_that(cut && cut->region_of.size() == basins + std::size_t{1} &&
                   std::ranges::max(cut->region_of) <= cut->regions &&
                   cut->regions <= std::max<Label>(basins, UINT16_MAX),
               "the regions");
}

void check_regions(const StoredLayer& layer) {
  require_that(layer.hierarchy && layer.image.type() == SampleType::uint32, "the regions");
  const Label basins = layer.hierarchy->basins;
  const auto is_basin = [&](Label label) { return label <= basins; };
  check_cut(layer.grouping.chosen.get(), basins);
  for (const Level& level : layer.hierarchy->levels) check_cut(level.cut.get(), basins);
  const auto joins_basins = [&](const Merge& merge) { return is_basin(merge.a) && is_basin(merge.b); };
  require_that(std::ranges::all_of(layer.image.samples<Label>(), is_basin) &&
                   std::ranges::all_of(layer.grouping.split, is_basin) &&
                   layer.hierarchy->merges.span().size() <= basins &&
                   std::ranges::all_of(layer.hierarchy->merges.span(), joins_basins) &&
                   (layer.relief.empty() || layer.relief.size() == layer.image.size()),
               "the regions");
}

void check_display(const Display& display, const Image& image) {
  const auto is_band = [&](int band) { return band >= 0 && band < image.channels(); };
  require_that(display.frame >= 0 && display.frame < image.frames() &&
                   (!display.mix || std::ranges::all_of(display.mix->bands, is_band)) &&
                   display.colour_map <= ColourMap::vegetation && display.overlay <= Overlay::fusion &&
                   display.projection <= Projection::minimum,
               "a layer and its display");
}

void check_report(const RunReport* report) {
  const auto is_even = [](const Table& table) {
    return std::ranges::all_of(table.columns, [&](const Column& column) {
      return (column.words.empty() ? column.values.size() : column.words.size()) == table.rows();
    });
  };
  const auto is_sound = [&](const RunReport::Item& item) {
    const auto has_words = [](const Column& column) { return !column.words.empty(); };
    return is_even(item.table) && item.table.places >= 1 &&
           (!item.is_curve || item.table.places <= std::ssize(item.table.columns)) &&
           !(item.is_curve && std::ranges::any_of(item.table.columns, has_words));
  };
  require_that(report && is_even(report->figures) && std::ranges::all_of(report->items, is_sound) &&
                   (!report->agreement || report->runs.size() > 1),
               "the tables of a run");
}

void check_frames(const StoredFrames& stored, const Image& labels) {
  const auto is_place = [&](int place) { return place >= 0 && place < std::ssize(stored.distinct); };
  const auto is_key = [&](const auto& key) {
    return key.first >= 0 && key.first < std::ssize(stored.frames) && is_place(key.second);
  };
  require_that(stored.frames.size() > 1 && std::ranges::all_of(stored.frames, is_place) &&
                   std::ranges::all_of(stored.keys, is_key) && stored.tracking <= LabelFrames::Tracking::outdated,
               "the frames of the labels");
  const Extent size = labels.size();
  for (const PackedRuns& packed : stored.distinct) {
    for (std::int64_t end = 0; const LabelRun& run : packed.runs) {
      require_that(run.first >= end && run.first < size.count() && run.count > 0 &&
                       run.first % size.x + run.count <= size.x && run.label > 0 &&
                       label_type(run.label) <= labels.type(),
                   "the frames of the labels");
      end = run.first + run.count;
    }
  }
}

void check_layer(const StoredLayer& layer) {
  require_that(!layer.image.empty() && layer.kind <= LayerKind::samples, "its layers");
  check_image(layer.image);
  check_display(layer.display, layer.image);
  if (layer.recording)
    require_that(!layer.recording->samples.empty() && !layer.recording->waves.empty(), "the waves of a recording");
  if (layer.kind != LayerKind::image) require_that(has_label_samples(layer.image), "the labels");
  const auto is_on_grid = [&](const Image& labels) {
    return has_label_samples(labels) && labels.size() == layer.image.size();
  };
  require_that((layer.accepted.empty() || is_on_grid(layer.accepted)) &&
                   std::ranges::all_of(std::views::values(layer.also_accepted), is_on_grid),
               "the strokes");
  require_that(layer.linear_by_frame.empty() || std::ssize(layer.linear_by_frame) == layer.image.frames(),
               "the transforms");
  require_that(!layer.frames || layer.kind != LayerKind::regions, "the regions");
  const auto is_allowed = [](double steps) { return std::abs(steps) <= most_tightness; };
  require_that(!layer.tightness.empty() && std::ranges::all_of(layer.tightness, is_allowed), "the strokes");
  if (layer.frames) check_frames(*layer.frames, layer.image);
  if (layer.kind == LayerKind::regions) check_regions(layer);
}

}  // namespace

void require_plain_cbor(std::span<const std::uint8_t> bytes) {
  enum Major : std::uint8_t { byte_string = 2, text_string, array, map, tag };
  std::vector<std::uint64_t> items_left{1};  // In each open array or map.
  const auto take = [&](std::uint64_t count) {
    if (count > bytes.size()) throw Error(damaged_work);
    return std::exchange(bytes, bytes.subspan(count)).first(count);
  };
  while (!items_left.empty()) {
    if (items_left.back()-- == 0) {
      items_left.pop_back();
      continue;
    }
    const std::uint8_t head = take(1)[0];
    const int major = head >> 5;
    const int form = head & 31;
    if (form > 27 || major == tag || std::ssize(items_left) > deepest_nesting) throw Error(damaged_work);
    std::uint64_t count = form < 24 ? form : 0;
    for (const std::uint8_t byte : take(form < 24 ? 0 : 1 << (form - 24))) count = count << 8 | byte;
    if (major == byte_string || major == text_string) take(count);
    if (major != array && major != map) continue;
    if (count > bytes.size()) throw Error(damaged_work);
    items_left.push_back(major == map ? 2 * count : count);
  }
}

void require_sound(const StoredWorkspace& workspace) {
  std::set<LayerId> ids;
  for (const StoredLayer& layer : workspace.layers) ids.insert(layer.id);
  for (const StoredLayer& layer : workspace.layers) {
    require_that(ids.contains(layer.source) || (layer.source == 0 && layer.kind == LayerKind::image), "its layers");
    check_layer(layer);
  }
  for (const PastRun& run : workspace.runs) {
    for (const auto& report : run.reports) check_report(report.get());
  }
}

}  // namespace tessera::io
