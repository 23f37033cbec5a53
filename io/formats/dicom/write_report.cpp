// A structured report of volumes and measurements, as template 1500 of DICOM has it.
#include <dcmtk/config/osconfig.h>
#include <dcmtk/dcmdata/dcuid.h>

#include "core/base/text.hpp"
#include "core/labels/details.hpp"
#include "io/formats/dicom/segments.hpp"

namespace tessera::io {
namespace {

Code dcm(const char* value, const char* meaning) { return {value, "DCM", meaning}; }
Code sct(const char* value, const char* meaning) { return {value, "SCT", meaning}; }

constexpr const char *contains = "CONTAINS", *in_context = "HAS OBS CONTEXT", *modified_by = "HAS CONCEPT MOD";

/// A content item, to which others can be added.
struct Node {
  Item item;

  Node add(const char* relation, const char* type, const Code& name) const {
    const Item child = item.add(DCM_ContentSequence);
    child.set(DCM_RelationshipType, relation).set(DCM_ValueType, type);
    if (!name.value.empty()) child.add_code(DCM_ConceptNameCodeSequence, name);
    return {child};
  }
  Node add_term(const char* relation, const Code& name, const Code& value) const {
    const Node child = add(relation, "CODE", name);
    child.item.add_code(DCM_ConceptCodeSequence, value);
    return child;
  }
  void add_text(const char* relation, const Code& name, const std::string& words) const {
    add(relation, "TEXT", name).item.set(DCM_TextValue, as_long_string(words));
  }
  void add_uid(const char* relation, const Code& name, const std::string& uid) const {
    add(relation, "UIDREF", name).item.set(DCM_UID, uid);
  }
  Node add_container(const Code& name) const {
    const Node child = add(contains, "CONTAINER", name);
    child.item.set(DCM_ContinuityOfContent, "SEPARATE");
    return child;
  }
  void follow_template(const char* number) const {
    item.add(DCM_ContentTemplateSequence).set(DCM_MappingResource, "DCMR").set(DCM_TemplateIdentifier, number);
  }
};

Code ucum_for(const std::string& unit) {
  static const std::map<std::string, std::pair<const char*, const char*>> known{
      {"mm", {"mm", "millimeter"}},
      {"mm²", {"mm2", "square millimeter"}},
      {"mm2", {"mm2", "square millimeter"}},
      {"mL", {"mL", "milliliter"}},
      {"°", {"deg", "degree"}},
      {"px", {"{pixels}", "pixels"}},
      {"px²", {"{pixels2}", "square pixels"}},
      {"HU", {"[hnsf'U]", "Hounsfield unit"}},
      {"SUV", {"g/ml{SUVbw}", "Standardized Uptake Value body weight"}},
      {"Bq/mL", {"Bq/ml", "Becquerels/milliliter"}},
      {"Gy", {"Gy", "Gray"}}};
  const auto found = known.find(unit);
  if (found == known.end()) return {"[arb'U]", "UCUM", "arbitrary unit"};
  return {found->second.first, "UCUM", found->second.second};
}

Code term_for(const std::string& quantity) {
  static const std::map<std::string, Code> terms{{"volume", sct("118565006", "Volume")},
                                                 {"area", sct("42798000", "Area")},
                                                 {"length", sct("410668003", "Length")},
                                                 {"long", sct("103339001", "Long axis")},
                                                 {"short", sct("103340004", "Short axis")},
                                                 {"lateral", sct("103355008", "Width")},
                                                 {"axial", sct("410668003", "Length")},
                                                 {"angle", dcm("110859", "Angle")},
                                                 {"mean", sct("373098007", "Mean")},
                                                 {"deviation", sct("386136009", "Standard Deviation")},
                                                 {"min", sct("255605001", "Minimum")},
                                                 {"max", sct("56851009", "Maximum")},
                                                 {"peak", dcm("126031", "Peak Value Within ROI")}};
  return terms.at(quantity);
}

/// Where the unit tells what the values are, that names the number, and "mean" or the like says how it was derived.
Node add_quantity(const Node& group, const Quantity& quantity) {
  const Code term = term_for(quantity.name);
  Code name = term;
  if (quantity.unit == "HU") name = dcm("112031", "Attenuation Coefficient");
  if (quantity.unit == "SUV") name = dcm("126401", "SUVbw");
  const Node number = group.add(contains, "NUM", name);
  number.item.add(DCM_MeasuredValueSequence)
      .set(DCM_NumericValue, {quantity.amount})
      .add_code(DCM_MeasurementUnitsCodeSequence, ucum_for(quantity.unit));
  if (name != term) number.add_term(modified_by, dcm("121401", "Derivation"), term);
  return number;
}

Node add_group(const Node& measurements, const char* template_number, const std::string& title,
               const std::string& uid = new_uid()) {
  const Node group = measurements.add_container(dcm("125007", "Measurement Group"));
  group.follow_template(template_number);
  group.add_text(in_context, dcm("112039", "Tracking Identifier"), title);
  group.add_uid(in_context, dcm("112040", "Tracking Unique Identifier"), uid);
  return group;
}

Node add_lesion(const Node& measurements, const TrackedLesion& lesion) {
  const Node group = add_group(measurements, "1501", lesion.identifier(), lesion.uid);
  group.add_term(contains, dcm("121071", "Finding"), sct("52988006", "Lesion"));
  return group;
}

std::vector<Quantity> quantities_under(const Labels& labels, Label label, const SumsByLabel& all, const Image& measured,
                                       const std::stop_token& stop) {
  const LabelSums& sums = all.of(label);
  std::vector<Quantity> quantities;
  if (const auto voxel = voxel_measure(labels.image))
    quantities.push_back({voxel->quantity, static_cast<double>(sums.voxels) * voxel->amount, voxel->unit});
  const Runs runs = runs_where(labels.image, [&](Label here) { return here == label; }, sums);
  const LabelDetails details = details_of(runs, measured, stop);
  for (const auto& [name, amount] : {std::pair("mean", sums.mean()),
                                     {"deviation", sums.deviation()},
                                     {"min", details.minimum},
                                     {"max", details.maximum},
                                     {"peak", details.peak}}) {
    if (!std::isnan(amount)) quantities.push_back({name, amount, measured.metadata().value_unit()});
  }
  return quantities;
}

void add_volumes(const Node& measurements, const Findings& findings, const std::vector<Segment>& segments,
                 Tags segmentation, const Derivation& from, const std::stop_token& stop) {
  std::vector<SumsByLabel> sums;
  for (std::size_t layer = 0; layer < findings.layers.size(); ++layer)
    sums.push_back(sum_labels(findings.layers[layer].image, findings.measured.at(layer), stop));
  const SourceImage cited{UID_SegmentationStorage, segmentation.text(DCM_SOPInstanceUID), 0, {}};
  for (int number = 1; const Segment& segment : segments) {
    const Coding& coding = segment.style.coding;
    const Node group = add_group(measurements, "1411", segment.style.name);
    if (!coding.category.value.empty()) group.add_term(contains, sct("276214006", "Finding category"), coding.category);
    const Node finding = group.add_term(contains, dcm("121071", "Finding"), coding.type);
    if (!coding.side.value.empty()) finding.add_term(modified_by, sct("272741003", "Laterality"), coding.side);
    const Node image = group.add(contains, "IMAGE", dcm("121191", "Referenced Segment"));
    image.item.cite(DCM_ReferencedSOPSequence, cited).set(DCM_ReferencedSegmentNumber, std::to_string(number++));
    if (const std::string& series = from.source().metadata().series_uid; !series.empty())
      group.add_uid(contains, dcm("121232", "Source series for segmentation"), series);
    for (const Quantity& quantity : quantities_under(findings.layers[segment.layer], segment.label, sums[segment.layer],
                                                     findings.measured[segment.layer], stop))
      add_quantity(group, quantity);
  }
}

/// Adds measurements with where they lie: in pixels of an image if they lie in one, and otherwise in the patient.
class ReadingWriter {
 public:
  explicit ReadingWriter(const Derivation& from) : from_(from) {}

  void add(const Node& measurements, const Reading& reading) {
    const Measurement& one = reading.measurement;
    const bool region = one.kind == Measurement::Kind::ellipse;
    const Node group = one.lesion ? add_lesion(measurements, *one.lesion)
                                  : add_group(measurements, region ? "1410" : "1501", reading.title);
    if (region) locate(group, contains, dcm("111030", "Image Region"), "ELLIPSE", axes_of(one), one.frame);
    for (const Quantity& quantity : reading.quantities) {
      const Node number = add_quantity(group, quantity);
      if (!region)
        locate(number, "INFERRED FROM", dcm("121112", "Source of Measurement"),
               one.kind == Measurement::Kind::target ? "POINT" : "POLYLINE", line_of(one, quantity), one.frame);
    }
    if (one.lesion && !std::isnan(one.lesion->volume_ml)) add_quantity(group, {"volume", one.lesion->volume_ml, "mL"});
    if (one.lesion && reading.title != one.lesion->identifier())
      group.add_text(contains, dcm("121106", "Comment"), reading.title);
    if (one.layer != 0 && !reading.layer.empty())
      group.add_text(contains, dcm("121106", "Comment"), "On " + reading.layer);
  }

  bool used_patient_coordinates() const { return in_patient_; }
  const std::vector<SourceImage>& cited() const { return cited_; }

 private:
  /// The ends of the major axis, and then of the minor.
  static std::vector<Vec3> axes_of(const Measurement& ellipse) {
    auto [centre, major, minor] = ellipse.points;
    if (length(minor - centre) > length(major - centre)) std::swap(major, minor);
    return {centre * 2 - major, major, centre * 2 - minor, minor};
  }

  static std::vector<Vec3> line_of(const Measurement& one, const Quantity& quantity) {
    std::vector<Vec3> points = one.defining_points();
    if (one.kind != Measurement::Kind::diameters) return points;
    const bool first_is_long = length(points[1] - points[0]) >= length(points[3] - points[2]);
    const bool first = first_is_long == (quantity.name != "short");
    return first ? std::vector{points[0], points[1]} : std::vector{points[2], points[3]};
  }

  /// The image that all the points lie in, if there is one.
  const SourceImage* image_with(const std::vector<Vec3>& points, std::optional<int> frame) const {
    const Image& source = from_.source();
    const Affine to_index = source.geometry().to_world.inverse();
    const std::vector<SourceImage>& all = source.metadata().provenance->sources;
    const std::size_t slices = source.size().z;
    const std::size_t first = slices * frame.value_or(source.first_frame());
    for (const SourceImage& image : std::span(all).subspan(first < all.size() ? first : 0, slices)) {
      const double height = source.size().z > 1 ? to_index(image.position).z : 0;
      const auto lies_in = [&](Vec3 point) { return std::abs(to_index(point).z - height) < 0.01; };
      if (!image.instance_uid.empty() && std::ranges::all_of(points, lies_in)) return &image;
    }
    return nullptr;
  }

  void locate(const Node& parent, const char* relation, const Code& name, const char* shape,
              const std::vector<Vec3>& points, std::optional<int> frame) {
    const SourceImage* image = image_with(points, frame);
    const Affine to_index = from_.source().geometry().to_world.inverse();
    std::vector<Float32> numbers;
    for (const Vec3& point : points) {
      // An image's coordinates start at the corner of its first pixel.
      const Vec3 place = image ? to_index(point) + Vec3{0.5, 0.5, 0} : point;
      for (int axis = 0; axis < (image ? 2 : 3); ++axis) numbers.push_back(static_cast<Float32>(place[axis]));
    }
    const Node node = parent.add(relation, image ? "SCOORD" : "SCOORD3D", name);
    node.item.set(DCM_GraphicType, shape)
        .raw()
        .putAndInsertFloat32Array(DCM_GraphicData, numbers.data(), numbers.size());
    if (image) {
      node.add("SELECTED FROM", "IMAGE", dcm("111040", "Original Source")).item.cite(DCM_ReferencedSOPSequence, *image);
      cited_.push_back({image->class_uid, image->instance_uid, 0, {}});
    } else {
      node.item.set(DCM_ReferencedFrameOfReferenceUID, from_.frame_uid());
      in_patient_ = true;
    }
  }

  const Derivation& from_;
  bool in_patient_ = false;
  std::vector<SourceImage> cited_;
};

Node start_report(const Item& top) {
  stamp(top, DCM_ContentDate, DCM_ContentTime);
  top.set(DCM_CompletionFlag, "COMPLETE").set(DCM_VerificationFlag, "UNVERIFIED");
  for (const DcmTagKey& tag : {DCM_ReferencedPerformedProcedureStepSequence, DCM_PerformedProcedureCodeSequence})
    top.raw().insertEmptyElement(tag);
  top.set(DCM_ValueType, "CONTAINER").set(DCM_ContinuityOfContent, "SEPARATE");
  top.add_code(DCM_ConceptNameCodeSequence, dcm("126000", "Imaging Measurement Report"));
  const Node root{top};
  root.follow_template("1500");
  root.add_term(modified_by, dcm("121049", "Language of Content Item and Descendants"), {"en", "RFC5646", "English"});
  root.add_term(in_context, dcm("121005", "Observer Type"), dcm("121007", "Device"));
  root.add_uid(in_context, dcm("121012", "Device Observer UID"), new_uid());
  root.add_text(in_context, dcm("121013", "Device Observer Name"), "Tessera");
  root.add_term(modified_by, dcm("121058", "Procedure reported"), sct("363679005", "Imaging procedure"));
  return root.add_container(dcm("126010", "Imaging Measurements"));
}

void list_evidence(const Item& top, const Derivation& from, std::vector<SourceImage> images, Tags segmentation) {
  std::ranges::copy(from.instances(), std::back_inserter(images));
  std::ranges::sort(images, {}, &SourceImage::instance_uid);
  images.erase(std::ranges::unique(images, {}, &SourceImage::instance_uid).begin(), images.end());
  const auto add_series = [&](const std::string& uid, const std::vector<SourceImage>& instances) {
    if (uid.empty() || instances.empty()) return;
    DcmItem* study = nullptr;
    top.raw().findOrCreateSequenceItem(DCM_CurrentRequestedProcedureEvidenceSequence, study);
    const Item series = Item(*study).set(DCM_StudyInstanceUID, from.study_uid()).add(DCM_ReferencedSeriesSequence);
    series.set(DCM_SeriesInstanceUID, uid);
    for (const SourceImage& image : instances) series.cite(DCM_ReferencedSOPSequence, image);
  };
  add_series(from.source().metadata().series_uid, images);
  add_series(segmentation.text(DCM_SeriesInstanceUID),
             {{UID_SegmentationStorage, segmentation.text(DCM_SOPInstanceUID), 0, {}}});
}

}  // namespace

DcmDataset measurement_report_of(const Findings& findings, const std::vector<Segment>& segments, Tags segmentation,
                                 const Derivation& from, const std::stop_token& stop) {
  DcmDataset dataset = from.start_object(UID_ComprehensiveSRStorage, "SR");
  const Item top(dataset);
  const Node measurements = start_report(top);
  add_volumes(measurements, findings, segments, segmentation, from, stop);
  ReadingWriter writer(from);
  for (const Reading& reading : findings.readings) {
    if (!reading.quantities.empty() && !reading.in_other_study) writer.add(measurements, reading);
  }
  if (!measurements.item.raw().tagExists(DCM_ContentSequence))
    throw Error("there are no labels or measurements on the series to report");
  if (writer.used_patient_coordinates()) top.set(DCM_SOPClassUID, UID_Comprehensive3DSRStorage);
  list_evidence(top, from, writer.cited(), segmentation);
  return dataset;
}

}  // namespace tessera::io
