#include "io/formats/volumes/slicer_segments.hpp"

#include <set>
#include <sstream>

#include "core/base/text.hpp"
#include "core/labels/layering.hpp"
#include "io/formats/common/planes.hpp"

namespace tessera::io {
namespace {

std::optional<Colour> colour_from(const std::string& fractions) {
  std::istringstream stream(fractions);
  Colour colour = 0;
  for (int i = 0; i < 3; ++i) {
    double part = 0;
    if (!(stream >> part)) return {};
    colour = colour << 8 | std::lround(255 * std::clamp(part, 0.0, 1.0));
  }
  return colour;
}

/// Slicer's tag is `TerminologyEntry:list~category~type~modifier~...|`, with each code as `scheme^value^meaning`.
Coding coding_in(const std::string& tags) {
  const std::size_t start = std::min(tags.find("TerminologyEntry:"), tags.size());
  std::istringstream entry(tags.substr(start, tags.find('|', start) - start));
  Coding coding;
  std::string list;
  std::getline(entry, list, '~');
  for (Code* code : {&coding.category, &coding.type, &coding.side}) {
    std::getline(entry, code->scheme, '^');
    std::getline(entry, code->value, '^');
    std::getline(entry, code->meaning, '~');
  }
  // Slicer gives every new segment the type Tissue, which says less than its name may.
  return coding.type.meaning == "Tissue" ? Coding() : coding;
}

std::string tags_for(const Coding& coding) {
  std::string tags = "TerminologyEntry:Segmentation category and type - DICOM master list";
  for (const Code& code : {coding.category, coding.type, coding.side})
    tags += text("~{}^{}^{}", code.scheme, code.value, code.meaning);
  return tags + "~Anatomic codes - DICOM master list~^^~^^|";
}

struct SegmentList {
  std::vector<SegmentName> names;
  std::map<std::pair<int, Label>, Label> label_of;  ///< By layer and stored value, since each layer counts from 1.
  Label largest = 0;
};

SegmentList segments_in(const KeyValues& pairs, int layers) {
  SegmentList list;
  std::set<Label> taken;
  for (int i = 0; pairs.contains(text("Segment{}_ID", i)); ++i) {
    const auto field = [&](const char* name) {
      const auto found = pairs.find(text("Segment{}_{}", i, name));
      return found == pairs.end() ? std::string() : found->second;
    };
    const auto number = [&](const char* name) { return std::strtoll(field(name).c_str(), nullptr, 10); };
    // Older files have a layer for each segment.
    const auto layer = static_cast<int>(field("Layer").empty() ? std::min(i, layers - 1) : number("Layer"));
    const auto stored = static_cast<Label>(std::clamp(number("LabelValue"), 1LL, 1LL * UINT32_MAX));
    const Label label = taken.contains(stored) ? list.largest + 1 : stored;
    taken.insert(label);
    list.largest = std::max(list.largest, label);
    list.label_of[{layer, stored}] = label;
    list.names.push_back({label, field("Name"), colour_from(field("Color")), coding_in(field("Tags"))});
  }
  return list;
}

/// Later layers lie on earlier ones.
Image flattened_layers(const SegmentList& list, const Image& layers) {
  Image labels = Image::zeros(label_type(list.largest), layers.size(), layers.geometry());
  RunsByLabel shapes;
  for (int layer = 0; layer < layers.frames(); ++layer) {
    for (auto& [stored, runs] : runs_by_label(as_labels(layers.frame(layer)))) {
      const auto found = list.label_of.find({layer, stored});
      if (found == list.label_of.end()) continue;
      for (LabelRun& run : runs) run.label = found->second;
      paint_runs(labels, runs);
      shapes[found->second] = std::move(runs);
    }
  }
  labels.metadata() = layers.metadata();
  keep_covered(labels, shapes);
  if (labels.metadata().covered)
    labels.metadata().warnings.push_back(
        text("{}; where one image must hold them all, the one in the last layer is shown.", overlap_warning));
  return labels;
}

/// A segment's pairs, without the `SegmentN_` of their keys.
KeyValues fields_of_segment(const KeyValues& pairs, std::size_t index) {
  const std::string prefix = text("Segment{}_", index);
  KeyValues fields;
  for (auto pair = pairs.lower_bound(prefix); pair != pairs.end() && pair->first.starts_with(prefix); ++pair)
    fields[pair->first.substr(prefix.size())] = pair->second;
  return fields;
}

/// The fields that each label had: those of the segment of its name, or else of its number.
std::map<Label, KeyValues> earlier_fields(const KeyValues& earlier, const std::map<Label, int>& layer_of,
                                          const Labels& labels) {
  std::vector<SegmentName> left = segments_in(earlier, 1).names;
  std::map<Label, KeyValues> fields;
  for (const bool by_name : {true, false}) {
    for (const auto& entry : layer_of) {
      const Label label = entry.first;
      const std::string name = labels.style(label).name;
      const auto found = std::ranges::find_if(left, [&](const SegmentName& one) {
        return one.label != 0 && (by_name ? one.name == name : one.label == label);
      });
      if (found == left.end() || fields.contains(label)) continue;
      fields[label] = fields_of_segment(earlier, found - left.begin());
      found->label = 0;
    }
  }
  return fields;
}

/// Gives a label of a layer the value that it had, if that is smaller and free there. Returns the value that it has.
Label restore_value(Image& layer, Label label, const std::string& earlier_value) {
  const auto value = static_cast<Label>(std::strtoul(earlier_value.c_str(), nullptr, 10));
  if (value == 0 || value >= label) return label;
  RunsByLabel shapes = runs_by_label(layer);
  if (shapes.contains(value)) return label;
  for (LabelRun& run : shapes[label]) run.label = value;
  paint_runs(layer, shapes[label]);
  return value;
}

/// `fields` has its ID, value and layer, and whatever else it had before.
std::string lines_of_segment(int index, const LabelStyle& style, Extent size, KeyValues fields) {
  const auto part = [&](int shift) { return (style.colour >> shift & 0xFF) / 255.0; };
  fields["Name"] = style.name;
  fields["Color"] = text("{:.6g} {:.6g} {:.6g}", part(16), part(8), part(0));
  fields["Extent"] = text("0 {} 0 {} 0 {}", size.x - 1, size.y - 1, size.z - 1);
  if (!style.coding.type.value.empty() && tags_for(coding_in(fields["Tags"])) != tags_for(style.coding))
    fields["Tags"] = tags_for(style.coding);
  std::string lines;
  for (const auto& [name, value] : fields) lines += pair_line(text("Segment{}_{}", index, name), value);
  return lines;
}

Image as_channels(const std::vector<Image>& layers, Label largest) {
  const Image& first = layers.at(0);
  if (layers.size() == 1) return first;
  const auto count = static_cast<int>(layers.size());
  Image planes(label_type(largest), first.size(), first.geometry(), 1, count);
  for (std::byte* to = planes.writable_bytes().data(); const Image& layer : layers)
    to = std::ranges::copy(as_labels_up_to(largest, layer).bytes(), to).out;
  Image all(planes.type(), first.size(), first.geometry(), count);
  transpose(planes.bytes(), all.writable_bytes(), count, sample_size(all.type()));
  return all;
}

}  // namespace

Image as_segmentation(const KeyValues& pairs, const Image& layers) {
  const SegmentList list = segments_in(pairs, layers.frames());
  if (list.names.empty()) return layers;
  Image labels = layers.frames() == 1 ? layers : flattened_layers(list, layers);
  labels.metadata().segments = list.names;
  return labels;
}

SlicerSegments slicer_segments_of(const Labels& labels, const KeyValues& earlier) {
  std::vector<Image> layers = whole_layers(labels.image);
  std::map<Label, int> layer_of;
  for (int layer = 0; layer < std::ssize(layers); ++layer) {
    for (const Label label : labels_present(sum_labels(layers[layer], layers[layer]))) layer_of[label] = layer;
  }
  std::string lines = pair_line("Segmentation_MasterRepresentation", "Binary labelmap") +
                      pair_line("Segmentation_ReferenceImageExtentOffset", "0 0 0");
  if (const auto kept = earlier.find("Segmentation_ConversionParameters"); kept != earlier.end())
    lines += pair_line(kept->first, kept->second);
  std::map<Label, KeyValues> fields = earlier_fields(earlier, layer_of, labels);
  std::set<std::string> ids;
  for (auto& entry : fields) ids.insert(entry.second["ID"]);
  for (int index = 0; const auto& [label, layer] : layer_of) {
    KeyValues& own = fields[label];
    for (Label number = label; !own.contains("ID"); ++number) {
      if (ids.insert(text("Segment_{}", number)).second) own["ID"] = text("Segment_{}", number);
    }
    own["LabelValue"] =
        std::to_string(layers.size() > 1 ? restore_value(layers[layer], label, own["LabelValue"]) : label);
    own["Layer"] = std::to_string(layer);
    lines += lines_of_segment(index++, labels.style(label), labels.image.size(), own);
  }
  return {as_channels(layers, layer_of.empty() ? 0 : layer_of.rbegin()->first), lines};
}

}  // namespace tessera::io
