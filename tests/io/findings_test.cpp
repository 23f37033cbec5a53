#include <dcmtk/config/osconfig.h>
#include <dcmtk/dcmdata/dcvrds.h>

#include <set>
#include <sstream>

#include "core/image/resample.hpp"
#include "core/labels/layering.hpp"
#include "io/formats/dicom/derived.hpp"
#include "io/formats/nifti/nifti.hpp"
#include "tests/app/program.hpp"
#include "tests/io/dicom_series.hpp"
#include "tests/support/other_program.hpp"

namespace tessera::test {
namespace {

Image series_on(const Geometry& geometry, const io::Path& folder) {
  write_series(folder, image_of(SampleType::uint16, {30, 24, 6}, [](Voxel at) { return at.x; }, geometry));
  return open(folder);
}

Labels box_on(const Image& series, Label label, const char* name, Box box) {
  const Image image = image_on(series, SampleType::uint8, [&](Voxel at) { return box.contains(at) ? label : 0; });
  return {image, {{label, {name, 0x20C080}}}};
}

/// Shells within shells, off the middle, and specks: holes, islands in holes, and parts that touch at corners.
Labels onion_on(const Image& series) {
  const Extent size = series.size();
  Random random(1);
  const auto label = [&](Voxel at) {
    const double radius = std::hypot(at.x - 0.45 * size.x, 1.3 * (at.y - 0.55 * size.y), 2.0 * at.z) / size.x;
    if (at.x < 20 && at.y < 20) return random.below(3) * 2;
    return radius < 0.3 && static_cast<int>(radius * 20) % 2 == 0 ? 7 : 0;
  };
  return {image_of(SampleType::uint8, size, label, series.geometry())};
}

void write_contours(const std::vector<Labels>& layers, const Image& series, const io::Path& path) {
  io::write_findings(io::DicomForm::structure_set, {layers}, "plan", series, path);
}

/// What dciodvfy holds to be wrong with a file.
std::string faults_of(const io::Path& path) {
  std::istringstream lines(OtherProgram({"dciodvfy", path}).output());
  std::string faults;
  for (std::string line; std::getline(lines, line);) faults += line.starts_with("Error") ? line + "\n" : "";
  return faults;
}

}  // namespace

TEST_CASE("any labels come back from RTSTRUCT voxel for voxel, on axial, tilted and oblique series") {
  const TemporaryFolder folder;
  Geometry geometry = Geometry::patient({0.7, 0.9, 2.5}, {-100.3, 20.1, -800});
  const int kind = GENERATE(0, 1, 2);
  const Vec3 row = unit({1, 0.4, -0.3});
  const Vec3 column = unit(cross({0.2, 0.7, 1}, row));
  if (kind > 0) geometry.to_world.axes[1] = {0, 0.85, -0.3};
  if (kind > 1) geometry.to_world.axes = {row * 0.7, column * 0.9, cross(row, column) * 2.5};
  const Image series = series_on(geometry, folder / "series");
  Random random(GENERATE(1, 2, 3));
  const int patch = 1 + random.below(3);
  Labels labels{as_labels(random_patches(series.size(), 4, patch, random.below(99))), {{2, {"Niere_L é", 0x123456}}}};
  labels.image.set_geometry(series.geometry());
  write_contours({labels}, series, folder / "rs.dcm");
  const Image read = open(folder / "rs.dcm");
  CHECK(same_grid(read, series));
  CHECK(values_of(read) == values_of(labels.image));
  CHECK((read.metadata().segments.at(1).name == "Niere_L é" && read.metadata().segments.at(1).colour == 0x123456));
  CHECK(open(folder.path()).metadata().modality == "CT");
}

TEST_CASE("contours keep their volume on a finer grid, across its slices, and with no series") {
  const TemporaryFolder folder;
  const TemporaryFolder elsewhere;
  const Image series = series_on(Geometry::patient({1, 1, 3}), folder / "series");
  write_contours({box_on(series, 5, "box", {{4, 6, 1}, {10, 8, 4}})}, series, elsewhere / "rs.dcm");
  const auto volume = [](const Image& labels) {
    return static_cast<double>(count_of(labels, 5)) * labels.geometry().voxel_volume();
  };
  Geometry sagittal = Geometry::patient({1, 1, 1});
  std::ranges::rotate(sagittal.to_world.axes, sagittal.to_world.axes.begin() + 1);
  for (const Geometry& geometry : {Geometry::patient({1, 1, 1}), sagittal})
    CHECK(volume(open_for(Image::zeros(SampleType::uint8, {30, 30, 30}, geometry), elsewhere / "rs.dcm")) == 960);
  const Image alone = open(elsewhere / "rs.dcm");
  CHECK(volume(alone) == 960);
  CHECK_THAT(warnings_of(alone), ContainsSubstring("grid of their own"));
  CHECK_THROWS_WITH(open_for(Image::zeros(SampleType::uint8, {3, 3, 3}, Geometry::patient({1, 1, 1}, {500, 0, 0})),
                             elsewhere / "rs.dcm"),
                    ContainsSubstring("none of its structures"));
}

TEST_CASE("contours that lie a little off their slices fill the same voxels") {
  const TemporaryFolder folder;
  const TemporaryFolder elsewhere;
  const Image series = series_on(Geometry::patient({1, 1, 3}), folder / "series");
  const Labels onion = onion_on(series);
  write_contours({onion}, series, elsewhere / "rs.dcm");
  DcmFileFormat file;
  REQUIRE(file.loadFile((elsewhere / "rs.dcm").c_str()).good());
  DcmStack contours;
  file.getDataset()->findAndGetElements(DCM_ContourData, contours);
  Random random(1);
  while (auto* contour = dynamic_cast<DcmDecimalString*>(contours.pop())) {
    OFVector<Float64> numbers;
    contour->getFloat64Vector(numbers);
    const double off = random.between(-0.08, 0.08);
    std::string moved;
    for (std::size_t i = 0; i < numbers.size(); ++i) moved += text("\\{:.3f}", numbers[i] + (i % 3 == 2 ? off : 0));
    contour->putString(&moved[1]);
  }
  REQUIRE(file.saveFile((elsewhere / "off.dcm").c_str()).good());
  CHECK(values_of(open_for(series, elsewhere / "off.dcm")) == values_of(onion.image));
}

TEST_CASE("structures that overlap stay whole in RTSTRUCT and in SEG, with their codes and their making") {
  const TemporaryFolder folder;
  const Image series = series_on(Geometry::patient({1, 1, 2}), folder / "series");
  Labels kidney = box_on(series, 1, "Kidney_L", {{2, 2, 0}, {20, 20, 5}});
  Labels tumour = box_on(series, 2, "renal tumour 1", {{18, 5, 1}, {8, 4, 2}});
  kidney.making = {SegmentAlgorithm::Type::automatic, "Atlas"};
  tumour.by_hand = true;
  const io::DicomForm form = GENERATE(io::DicomForm::segmentation, io::DicomForm::structure_set);
  io::write_findings(form, {{kidney, tumour}}, "both", series, folder / "both.dcm");
  const std::vector<Image> layers = whole_layers(open_for(series, folder / "both.dcm"));
  REQUIRE(layers.size() == 2);
  CHECK(values_of(on_grid_of(series, layers[0])) == values_of(kidney.image));
  CHECK(values_of(on_grid_of(series, layers[1])) == values_of(tumour.image));
  const SegmentName& organ = layers[0].metadata().segments.at(0);
  const SegmentName& finding = layers[1].metadata().segments.at(0);
  CHECK(
      (organ.coding.type.value == "64033007" && organ.coding.side.meaning == "Left" && organ.making == kidney.making));
  CHECK((finding.coding.type.meaning == "Neoplasm" && finding.making.type == SegmentAlgorithm::Type::manual));

  REQUIRE(cli({"convert", folder / "both.dcm", folder / "out.nii.gz", "--reference", folder / "series"}).status == 0);
  CHECK(values_of(open(folder / "out_layer1.nii.gz")) == values_of(kidney.image));
  REQUIRE(
      cli({"convert", folder / "both.dcm", folder / "again.dcm", "--reference", folder / "series", "--as", "rtstruct"})
          .status == 0);
  CHECK(values_of(whole_layers(open_for(series, folder / "again.dcm")).at(0)) == values_of(kidney.image));
}

TEST_CASE("a SEG of a task's labels names the task as its algorithm") {
  const TemporaryFolder folder;
  write_series(folder / "series", random_patches({30, 24, 6}, 5, 4, 1));
  report_of({"bcfcm", folder / "series"}, folder / "out");
  REQUIRE(cli({"convert", folder / "out/labels.nii.gz", folder / "seg.dcm", "--reference", folder / "series"}).status ==
          0);
  CHECK(open(folder / "seg.dcm").metadata().segments.at(0).making ==
        SegmentAlgorithm{SegmentAlgorithm::Type::automatic, task_named("bcfcm").title});
}

TEST_CASE("on real series, contours come back the same, and plastimatch fills the same voxels") {
  const TemporaryFolder folder;
  const std::string name = GENERATE("ct_signed_rescale", "ct_tilt", "mr_oblique", "mr_sagittal");
  CAPTURE(name);
  const Image series = open(real_data("medical/dicom/" + name)).frame(0);
  const Labels labels = onion_on(series);
  write_contours({labels}, series, folder / "rs.dcm");
  CHECK(values_of(open_for(series, folder / "rs.dcm")) == values_of(labels.image));
  // Its images cannot be sheared.
  if (name == "ct_tilt") return;
  io::write_nifti(labels.image, folder / "grid.nii");
  INFO(OtherProgram({"plastimatch", "convert", "--input", folder / "rs.dcm", "--fixed", folder / "grid.nii",
                     "--output-prefix", folder / "filled", "--prefix-format", "nii"})
           .output());
  std::vector<double> expected = values_of(labels.image);
  for (double& label : expected) label = label == 7 ? 1 : 0;
  CHECK(values_of(open(folder / "filled/Label 7.nii")) == expected);
}

TEST_CASE("the reports of two visits track each lesion by one identifier and UID, and tables have its axes") {
  const TemporaryFolder folder;
  for (const int visit : {0, 1}) {
    const Image series = series_on(Geometry::patient({1, 1, 2}), folder / text("visit{}", visit));
    const Image boxes = image_on(series, SampleType::uint8, [&](Voxel at) {
      return Box{{2, 2, 1}, {12 - 8 * visit, 5, 3}}.contains(at) ||
             Box{{18, 12, 1}, {7, 5 + 4 * visit, 2}}.contains(at);
    });
    io::write_nifti(boxes, folder / text("labels{}.nii", visit));
  }
  const Json report = report_of({"recist", folder / "visit0", folder / "visit1", "--labels", folder / "labels0.nii",
                                 "--second-labels", folder / "labels1.nii", "--aligned"},
                                folder / "out");
  CHECK_THAT(report["results"]["first_sum_mm"].get<double>(),
             WithinAbs(std::hypot(11, 4) + std::hypot(6, 4) + 1.2, 0.01));
  const auto values_in = [&](const char* file, const DcmTagKey& tag) {
    DcmFileFormat dicom;
    REQUIRE(dicom.loadFile((folder / "out" / file).c_str()).good());
    DcmStack found;
    dicom.getDataset()->findAndGetElements(tag, found);
    std::set<std::string> values;
    for (OFString value; !found.empty(); found.pop()) {
      dynamic_cast<DcmElement*>(found.top())->getOFString(value, 0);
      values.insert(value.c_str());
    }
    return values;
  };
  std::vector<std::string> shared;
  std::ranges::set_intersection(values_in("first_visit.dcm", DCM_UID), values_in("second_visit.dcm", DCM_UID),
                                std::back_inserter(shared));
  REQUIRE(shared.size() == 2);
  for (const std::string& uid : shared) CHECK_THAT(read_text(folder / "out/lesions.csv"), ContainsSubstring(uid));
  CHECK(values_in("second_visit.dcm", DCM_TextValue) == std::set<std::string>{"Lesion 1", "Lesion 2", "Tessera"});
  require_success(cli({"convert", folder / "labels0.nii", folder / "table.csv"}));
  CHECK_THAT(read_text(folder / "table.csv"),
             ContainsSubstring(",long_axis_mm,short_axis_mm\n") && ContainsSubstring(",12.30"));
  const std::string faults = faults_of(folder / "out/second_visit.dcm");
  CHECK_THAT(faults, Catch::Matchers::Equals(""));
}

TEST_CASE("dciodvfy finds no error in a SEG, an RTSTRUCT or a report, whose numbers are the known ones") {
  const TemporaryFolder folder;
  const Image series = series_on(Geometry::patient({1, 1, 2}), folder / "series");
  Layer source{"scan", series};
  source.as<Opened>()->measurements = {{Measurement::Kind::ruler, {{{1, 1, 2}, {4, 5, 2}, {}}}},
                                       {Measurement::Kind::ruler, {{{1, 1, 2}, {6, 1, 14}, {}}}},
                                       {Measurement::Kind::ellipse, {{{10, 10, 4}, {13, 10, 4}, {10, 15, 4}}}}};
  const io::Findings findings{
      {box_on(series, 3, "Lung, right", {{2, 2, 0}, {11, 10, 5}})}, {series}, readings_of({&source})};
  io::write_findings(io::DicomForm::report, findings, "all", series, folder / "report.dcm");
  io::write_findings(io::DicomForm::structure_set, findings, "all", series, folder / "rs.dcm");
  DcmFileFormat report;
  REQUIRE(report.loadFile((folder / "report.dcm").c_str()).good());
  DcmStack found;
  report.getDataset()->findAndGetElements(DCM_NumericValue, found);
  std::multiset<double> numbers;
  for (; !found.empty(); found.pop()) {
    Float64 number = 0;
    dynamic_cast<DcmElement*>(found.top())->getFloat64(number);
    numbers.insert(number);
  }
  // The box's millilitres and mean, the two lengths, and the ellipse's mean.
  for (const double known : {1.1, 7.0, 5.0, 13.0, 10.0}) CHECK(numbers.contains(known));
  for (const char* name : {"report.dcm", "report.segments.dcm", "rs.dcm"}) {
    // Outside the check, since it skips without the program.
    const std::string faults = faults_of(folder / name);
    CHECK_THAT(faults, Catch::Matchers::Equals(""));
  }
}

}  // namespace tessera::test
