#include <catch2/generators/catch_generators.hpp>
#include <cstring>

#include "core/image/resample.hpp"
#include "io/formats/save.hpp"
#include "tests/io/dicom_files.hpp"
#include "tests/io/files.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {
namespace {

Image series_in(const TemporaryFolder& folder) {
  for (int z = 0; z < 5; ++z)
    write_slice(folder / text("{}", z), 2 * z, 100 * z,
                {{"PatientName", "J\xE9r\xF4me"}, {"SpecificCharacterSet", "ISO_IR 100"}});
  return open(folder.path());
}

}  // namespace

TEST_CASE("a DICOM segmentation comes back with its voxels, names and colours, and cites its series") {
  const TemporaryFolder folder;
  const Image series = series_in(folder);
  Random random(GENERATE(1, 2, 3));
  Labels organs{image_on(series, SampleType::uint8, [&](Voxel at) { return at.z % 2 * random.below(3); })};
  organs.styles[2] = {"Léber", 0x3366CC};
  io::save({"organs", organs}, {.source = series}, folder / "seg.dcm");
  const Image read = open(folder / "seg.dcm");
  CHECK(values_of(on_grid_of(series, read)) == values_of(organs.image));
  CHECK((read.metadata().segments.at(1).name == "Léber" && read.metadata().segments.at(1).colour == 0x3366CC));
  CHECK(read.metadata().segmented_series == series.metadata().series_uid);
  CHECK(read.metadata().series_uid != series.metadata().series_uid);
  CHECK(read.metadata().patient_name == "Jérôme");
  CHECK_THROWS_WITH(io::save({"", organs}, {.source = organs.image}, folder / "other.dcm"),
                    ContainsSubstring("read from DICOM"));
}

TEST_CASE("a derived series lies on its source, and never goes into a folder that is in use") {
  const TemporaryFolder folder;
  const TemporaryFolder out;
  const Image series = series_in(folder);
  const NamedData corrected{"corrected",
                            image_on(series, SampleType::float32, [&](Voxel at) { return series.value(at) / 7 - 20; })};
  io::save(corrected, {.source = series}, out / "derived/");
  const Image read = open(out / "derived");
  CHECK(same_grid(read, series));
  CHECK(largest_difference(read, corrected.image()) < 1e-3);
  CHECK_THROWS_WITH(io::save(corrected, {.source = series}, folder.path() / ""), ContainsSubstring("new or empty"));
}

TEST_CASE("an STL encloses its label's volume at its place, facing outwards also on a mirrored grid") {
  const TemporaryFolder folder;
  const Geometry geometry = Geometry::patient({GENERATE(1.0, -1.0), 2, 1.5}, {100, 0, -50});
  const Image ball = image_of(
      SampleType::uint8, {30, 16, 20},
      [&](Voxel at) { return length(geometry.to_world.direction(centre_of(at) - Vec3{15, 8, 10})) < 12; }, geometry);
  io::save({"", Labels{ball}}, {}, folder / "a.stl");
  const std::string bytes = read_text(folder / "a.stl");
  double volume = 0;
  Vec3 moment;
  for (std::size_t at = 84; at < bytes.size(); at += 50) {
    std::array<float, 12> v{};
    std::memcpy(v.data(), &bytes[at], sizeof v);
    const Vec3 a{v[3], v[4], v[5]};
    const Vec3 b{v[6], v[7], v[8]};
    const Vec3 c{v[9], v[10], v[11]};
    volume += dot(a, cross(b, c)) / 6;
    moment = moment + (a + b + c) * (dot(a, cross(b, c)) / 24);
  }
  CHECK_THAT(volume, WithinRel(3 * static_cast<double>(count_of(ball, 1)), 0.02));
  CHECK(length(moment * (1 / volume) - geometry.to_world({15, 8, 10})) < 0.05);
}

}  // namespace tessera::test
