#include "core/samples/echoes.hpp"
#include "tests/io/channel_files.hpp"
#include "tests/io/files.hpp"
#include "tests/support/scanners.hpp"

namespace tessera::test {

TEST_CASE("a UFF file opens as its recording, which gives the medium's speed") {
  const TemporaryFolder folder;
  const Recording made = simulate_echoes(speckle(6000, 1), 1500);
  write_uff(made, folder / "a.uff");
  Context context;
  const NamedData opened = io::open_data(folder / "a.uff", context);
  const auto& read = std::get<Recording>(opened.data);
  CHECK(largest_difference(read.samples, made.samples) == 0);
  CHECK(read.waves.at(2).angle == made.waves[2].angle);
  CHECK_THAT(read.pitch, WithinRel(made.pitch, 1e-9));
  CHECK_THAT(run("soundspeed", Request{{opened}, {}}).result.number("speed"), WithinAbs(1500, 4));
}

TEST_CASE("the kind of probe and waves is told from a UFF file's coordinates") {
  const auto [name, examination] = GENERATE(from_range(examinations()));
  INFO(name);
  const TemporaryFolder folder;
  const Recording made = record_echoes(examination.scanner, {}, {});
  write_uff(as_cine({made, made}), folder / "a.uff");
  Context context;
  const auto read = std::get<Recording>(io::open_data(folder / "a.uff", context).data);
  CHECK(read.samples.frames() == 2);
  CHECK_THAT(read.radius, WithinAbs(made.radius, 1e-6));
  CHECK_THAT(read.first_element, WithinAbs(made.first_element, 1e-6));
  REQUIRE(read.waves.size() == made.waves.size());
  for (std::size_t i = 0; i < read.waves.size(); ++i) {
    CHECK(read.waves[i].front == made.waves[i].front);
    CHECK_THAT(read.waves[i].origin, WithinAbs(made.waves[i].origin, 1e-6));
    CHECK(probe::fired_elements(read, read.waves[i]).last == probe::fired_elements(made, made.waves[i]).last);
  }
}

TEST_CASE("a hollow probe, and beams among other waves, are refused by name") {
  const TemporaryFolder folder;
  Recording hollow = simulate_echoes({}, 1500);
  Recording mixed = hollow;
  hollow.radius = -0.06;
  write_uff(hollow, folder / "hollow.uff");
  CHECK_THROWS_WITH(open(folder / "hollow.uff"), ContainsSubstring("neither flat"));
  mixed.waves[1] = sector_beams({0, 0}, 0.02, 1)[0];
  write_uff(mixed, folder / "mixed.uff");
  CHECK_THROWS_WITH(open(folder / "mixed.uff"), ContainsSubstring("mixes focused beams"));
}

TEST_CASE("each recording of a UFF file is an image") {
  const TemporaryFolder folder;
  for (const char* name : {"calibration", "phantom"})
    write_uff(simulate_echoes({}, 1500, {-5, 5}), folder / "a.uff", name);
  Context context;
  const auto found = io::find_images(folder / "a.uff", context);
  REQUIRE(found.size() == 2);
  CHECK((found[0].name == "calibration" && found[1].name == "phantom"));
}

TEST_CASE("each wave of a PICMUS file may start at a time of its own") {
  const TemporaryFolder folder;
  Recording made = simulate_echoes(speckle(6000, 1), 1500);
  const Image on_time = made.samples;
  constexpr int late = 12;
  const auto value = [&](Voxel at) {
    return on_time.value({std::min(at.x + late * at.z, on_time.size().x - 1), at.y, at.z});
  };
  made.samples = image_of(SampleType::float32, on_time.size(), value);
  write_picmus(made, folder / "a.h5");
  std::vector<double> starts;
  for (int wave = 0; wave < on_time.size().z; ++wave)
    starts.push_back(made.initial_time + late * wave / made.sampling_frequency);
  {
    HighFive::Group root = HighFive::File(folder / "a.h5", HighFive::File::ReadWrite).getGroup("/US/US_DATASET0000");
    root.unlink("initial_time");
    root.createDataSet("initial_time", starts);
  }
  Context context;
  const Request request{{io::open_data(folder / "a.h5", context)}, {}};
  CHECK_THAT(run("soundspeed", request).result.number("speed"), WithinAbs(1500, 4));
}

}  // namespace tessera::test
