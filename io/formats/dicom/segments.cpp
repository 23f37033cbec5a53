#include "io/formats/dicom/segments.hpp"

#include <set>

#include "core/base/text.hpp"
#include "core/image/frames.hpp"
#include "core/image/resample.hpp"
#include "core/labels/anatomy.hpp"
#include "io/file/destination.hpp"

namespace tessera::io {
namespace {

/// The images that take each slice of the grid. They are not one for one if the slices were interpolated.
std::multimap<int, int> images_by_slice(const Derivation& from) {
  const Geometry& geometry = from.source().geometry();
  const Affine to_index = geometry.to_world.inverse();
  const int count = from.source().size().z;
  std::multimap<int, int> images;
  for (int image = 0; image < count * from.source().frames(); ++image) {
    const int nearest = std::clamp(nearest_voxel(to_index(from.image_at(image).position)).z, 0, count - 1);
    images.emplace(geometry.oriented ? image / count * count + nearest : image, image);
  }
  return images;
}

/// Labels on the grid of a series, as one tall volume of all its frames.
Image in_every_frame(const Image& series, const Image& labels) {
  std::vector<Image> frames;
  for (int frame = 0; frame < series.frames(); ++frame) frames.push_back(on_grid_of(series, frame_for(labels, frame)));
  return as_frames(frames).frames_as_slices();
}

/// The whole series for labels that have frames, and otherwise the one that it begins with.
Image frames_to_cite(DicomForm form, const Findings& findings, const Image& source) {
  int frames = 1;
  for (const Labels& layer : findings.layers) {
    require_frames_fit("the layer of labels", layer.image.frames(), source.frames());
    frames = std::max(frames, layer.image.frames());
  }
  if (frames > 1 && form != DicomForm::segmentation)
    throw Error(text("only a DICOM segmentation can hold labels with {} frames; choose one frame", frames));
  return frames > 1 ? source : source.frame(0);
}

LabelStyle completed_style(const Labels& labels, Label label) {
  LabelStyle style = labels.style(label);
  style.name = style.name.empty() ? "Label" : as_long_string(style.name);
  style.coding = coding_of(style);
  SegmentAlgorithm& making = style.making;
  if (making.type == SegmentAlgorithm::Type::unknown) making = labels.making;
  if (making.type == SegmentAlgorithm::Type::unknown)
    making.type = labels.by_hand ? SegmentAlgorithm::Type::manual : SegmentAlgorithm::Type::guided;
  making.method = making.method.empty() ? "Unknown" : as_long_string(making.method);
  return style;
}

void write_report_files(const Findings& findings, const std::string& name, const Image& source, const Destination& to,
                        const std::stop_token& stop) {
  const Derivation of_report(source, name + ", measurements");
  const Derivation of_labels(source, name);
  std::vector<Segment> segments;
  DcmDataset segmentation;
  if (!findings.layers.empty()) {
    segments = segments_on(of_labels, findings.layers);
    segmentation = segmentation_of(segments, of_labels, stop);
    to.companion(segmentation_beside(to.path())).write([&](const Path& staged) { save_dicom(segmentation, staged); });
  }
  DcmDataset report = measurement_report_of(findings, segments, &segmentation, of_report, stop);
  to.write([&](const Path& staged) { save_dicom(report, staged); });
}

}  // namespace

std::vector<Segment> segments_on(const Derivation& from, const std::vector<Labels>& layers) {
  const std::multimap<int, int> images = images_by_slice(from);
  const std::int64_t pixels = from.source().size().stride(2);
  std::vector<Segment> segments;
  for (std::size_t layer = 0; layer < layers.size(); ++layer) {
    require_belongs_on(layers[layer].image.metadata().identity, from.source().metadata().identity);
    const RunsByLabel shapes = runs_by_label(in_every_frame(from.source(), layers[layer].image));
    if (segments.size() + shapes.size() > 65535)
      throw Error(text("{} labels are too many for DICOM; merge them first",
                       count_text(std::ssize(segments) + std::ssize(shapes))));
    for (const auto& [label, runs] : shapes) {
      Segment segment{layer, label, completed_style(layers[layer], label)};
      for (const LabelRun& run : runs) {
        for (auto [image, end] = images.equal_range(static_cast<int>(run.first / pixels)); image != end; ++image)
          segment.on_image[image->second].push_back({run.first % pixels, run.count, label});
      }
      if (!segment.on_image.empty()) segments.push_back(std::move(segment));
    }
  }
  if (segments.empty()) throw Error("there are no labels on the series to write");
  if (have_own_numbers(segments)) std::ranges::sort(segments, {}, &Segment::label);
  return segments;
}

bool have_own_numbers(const std::vector<Segment>& segments) {
  std::set<Label> seen;
  return std::ranges::all_of(segments,
                             [&](const Segment& one) { return one.label <= INT_MAX && seen.insert(one.label).second; });
}

const char* algorithm_type(const SegmentAlgorithm& making) {
  if (making.type == SegmentAlgorithm::Type::manual) return "MANUAL";
  return making.type == SegmentAlgorithm::Type::automatic ? "AUTOMATIC" : "SEMIAUTOMATIC";
}

void add_coding(const Item& item, const Coding& coding, const DcmTagKey& type_sequence) {
  // A structure set may give a type with no category.
  const Code category = coding.category.value.empty() ? coding_of({}).category : coding.category;
  item.add_code(DCM_SegmentedPropertyCategoryCodeSequence, category);
  const Item type = item.add_code(type_sequence, coding.type);
  if (!coding.side.value.empty()) type.add_code(DCM_SegmentedPropertyTypeModifierCodeSequence, coding.side);
}

Path segmentation_beside(const Path& report) { return Path(report).replace_extension(".segments.dcm"); }

void write_findings(DicomForm form, const Findings& findings, const std::string& name, const Image& series,
                    const Destination& to, const std::stop_token& stop) {
  const Image source = about_file(to.path(), [&] { return frames_to_cite(form, findings, series); });
  if (form == DicomForm::report) {
    const auto write_both = [&](const Destination& report) {
      write_report_files(findings, name, source, report, stop);
    };
    return about_file(to.path(), [&] { to.together(write_both); });
  }
  to.write([&](const Path& staged) {
    const Derivation from(source, name);
    const std::vector<Segment> segments = segments_on(from, findings.layers);
    const bool contours = form == DicomForm::structure_set;
    DcmDataset dataset = contours ? structure_set_of(segments, from, stop) : segmentation_of(segments, from, stop);
    // With explicit types, a contour could have only 64 kB of coordinates.
    save_dicom(dataset, staged, contours ? EXS_LittleEndianImplicit : EXS_LittleEndianExplicit);
  });
}

void write_segmentation(const Labels& segments, const std::string& name, const Image& source, const Destination& to,
                        const std::stop_token& stop) {
  write_findings(DicomForm::segmentation, {{segments}}, name, source, to, stop);
}

}  // namespace tessera::io
