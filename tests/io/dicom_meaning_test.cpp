#include "core/image/resample.hpp"
#include "io/file/gzip/gzip.hpp"
#include "io/formats/save.hpp"
#include "tests/io/dicom_files.hpp"
#include "tests/io/files.hpp"

namespace tessera::test {

TEST_CASE("DICOM padding and its range are no data") {
  const TemporaryFolder folder;
  write_slice(folder / "a", 0, 0, {{"PixelPaddingValue", "1"}, {"PixelPaddingRangeLimit", "2"}, {"RescaleSlope", "2"}});
  const Image image = open(folder / "a");
  for (int x = 0; x < 4; ++x) CHECK(has_data(image, {x, 0}) == (x == 0 || x == 3));
}

TEST_CASE("frames follow trigger time and b-value before instance number, and echoes are images") {
  const TemporaryFolder folder;
  const std::string key = GENERATE("TriggerTime", "DiffusionBValue", "EchoNumbers");
  for (int i = 0; i < 4; ++i) {
    const int z = i / 2;
    const int turn = i % 2;
    const int instance = z == 0 ? 1 - turn : 2 + turn;
    write_slice(folder / text("{}", i), z, 100 * turn,
                {{key, text("{}", 1 + turn)}, {"InstanceNumber", text("{}", instance)}, {"Modality", "MR"}});
  }
  const Image second = open(folder.path(), key == "EchoNumbers" ? OpenOptions{.image = 2} : OpenOptions{.frame = 1});
  CHECK((second.value({0, 0, 0}) == 100 && second.value({0, 0, 1}) == 100));
}

TEST_CASE("a real-world mapping and dose scaling give values and units") {
  const TemporaryFolder folder;
  const std::string mapping = "RealWorldValueMappingSequence[0].";
  write_slice(folder / "a", 0, 4,
              {{mapping + "RealWorldValueSlope", "0.25"},
               {mapping + "RealWorldValueIntercept", "1"},
               {mapping + "MeasurementUnitsCodeSequence[0].CodeValue", "ms"}});
  CHECK((open(folder / "a").value({}) == 2 && open(folder / "a").metadata().unit == "ms"));
  write_slice(folder / "a", 0, 4, {{"DoseGridScaling", "0.5"}, {"DoseUnits", "GY"}, {"RescaleSlope", "1"}});
  CHECK((open(folder / "a").value({}) == 2 && open(folder / "a").metadata().unit == "Gy"));
}

TEST_CASE("pixel shape, magnification and a sigmoid window are heeded") {
  const TemporaryFolder folder;
  const auto with = [&](const DicomTags& tags) {
    write_slice(folder / "a", 0, 0, tags);
    return open(folder / "a");
  };
  const Vec3 tall = with({{"PixelSpacing", ""}, {"PixelAspectRatio", "2\\1"}}).geometry().spacing();
  CHECK(tall.y == 2 * tall.x);
  DicomTags projection{{"PixelSpacing", ""}, {"Modality", "MG"}, {"ImagerPixelSpacing", "0.09\\0.09"}};
  CHECK_THAT(warnings_of(with(projection)), ContainsSubstring("detector"));
  projection["EstimatedRadiographicMagnificationFactor"] = "1.8";
  CHECK_THAT(with(projection).geometry().spacing().x, WithinAbs(0.05, 1e-9));

  const Metadata curved =
      with({{"WindowCenter", "0"}, {"WindowWidth", "100"}, {"VOILUTFunction", "SIGMOID"}}).metadata();
  const Interval window = curved.window.value_or(Interval{0, 1});
  const auto level = std::lround(255 * (50 - window.low) / (window.high - window.low));
  CHECK_THAT(curved.tones.at(level), WithinAbs(255 / (1 + std::exp(-2.0)), 1.5));
}

TEST_CASE("a segmentation's frames cover their own slices, and omitted ones stay empty") {
  const TemporaryFolder folder;
  std::filesystem::create_directory(folder / "ct");
  for (int z = 0; z < 8; ++z) write_slice(folder / text("ct/{}", z), 2 * z, 0);
  write_segments(folder / "seg.dcm", {{0, 1}, {14, 1}}, {0xFFFF, 0x00FF});
  const Image labels = on_grid_of(open(folder / "ct"), open(folder / "seg.dcm"));
  for (int z = 0; z < 8; ++z) CHECK(labels.value({1, 1, z}) == (z == 0 || z == 7 ? 1 : 0));
}

TEST_CASE("a derived series keeps its photometric meaning, its lossy history and valid text") {
  const TemporaryFolder folder;
  write_slice(folder / "a", 0, 0,
              {{"PhotometricInterpretation", "MONOCHROME1"},
               {"LossyImageCompression", "01"},
               {"LossyImageCompressionRatio", "12"},
               {"PatientName", "M\xFCller"}});
  const Image source = open(folder / "a");
  io::save({"copy", source}, {.source = source}, folder / "out/");
  const Image copy = open(folder / "out");
  CHECK((copy.metadata().inverted && copy.metadata().patient_name == source.metadata().patient_name));
  DcmFileFormat file;
  REQUIRE(file.loadFile(std::filesystem::directory_iterator(folder / "out")->path().c_str()).good());
  OFString ratio;
  file.getDataset()->findAndGetOFString(DCM_LossyImageCompressionRatio, ratio);
  CHECK(ratio == "12");
  CHECK(file.getDataset()->convertToUTF8().good());

  io::save({"copy", source}, {}, folder / "a.tif");
  CHECK(same_grid(open(folder / "a.tif"), source));
}

TEST_CASE("a gzipped DICOM file opens") {
  const TemporaryFolder plain;
  const TemporaryFolder packed;
  write_slice(plain / "a", 0, 7);
  const std::string bytes = read_text(plain / "a");
  io::write_gzip(packed / "a.dcm.gz", {}, {std::as_bytes(std::span(bytes))});
  CHECK(values_of(open(packed / "a.dcm.gz")) == values_of(open(plain / "a")));
}

}  // namespace tessera::test
