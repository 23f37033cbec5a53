#include "core/samples/echoes.hpp"
#include "io/formats/ultrasound/bare_recording.hpp"
#include "tests/io/files.hpp"
#include "tests/support/scanners.hpp"

namespace tessera::test {
namespace {

const io::Path array_fixtures = TESSERA_FIXTURES;
const OpenOptions wire_probe{.pitch = 0.3, .sampling_rate = 20, .angles = {-10, 3, 7}, .time_zero = "first-element"};

Recording channels_in(const io::Path& path, const OpenOptions& options) {
  Context context;
  return std::get<Recording>(io::open_data(path, context, options).data);
}

/// A recording's samples with their axes in another order, the fastest first.
io::Arrays with_axes(const Image& samples, std::array<int, 3> order) {
  const Extent size{samples.size()[order[0]], samples.size()[order[1]], samples.size()[order[2]]};
  io::NamedArray array = io::blank_array("rf", {1UL * size.x, 1UL * size.y, 1UL * size.z}, false);
  for (std::int64_t i = 0; float& value : array.values.writable<float>()) {
    const Voxel at = size.voxel(i++);
    Voxel from;
    for (int axis = 0; axis < 3; ++axis) from[order[axis]] = at[axis];
    value = static_cast<float>(samples.value(from));
  }
  return {array};
}

}  // namespace

TEST_CASE("arrays from another simulator show their wire in its place, however they were fired and saved") {
  using enum Wave::Front;
  const auto [name, options, front] =
      GENERATE(table<std::string, OpenOptions, Wave::Front>({{"must.mat", {.variable = "RF1"}, plane},
                                                             {"must.mat", {.variable = "RF2"}, plane},
                                                             {"must.mat", {.variable = "RF3"}, diverging},
                                                             {"must.mat", {.variable = "RF4"}, focused},
                                                             {"must-iq-7.3.mat", {}, plane},
                                                             {"bare.npz", wire_probe, plane}}));
  CAPTURE(name, options.variable);
  const Recording recording = channels_in(array_fixtures / name, options);
  CHECK(recording.waves.at(0).front == front);
  // The elements hear the higher frequencies less from the side.
  CHECK_THAT(recording.frequency, WithinRel(5e6, 0.12));
  const Outcome outcome = run("beamform", recording, {{"speed", 1540.0}, {"target", std::vector{2.0, 12.0}}});
  const auto& columns = outcome.result.get<Table>("targets").columns;
  CHECK_THAT(columns[1].values[0], WithinAbs(2, 0.05));
  CHECK_THAT(columns[2].values[0], WithinAbs(12, 0.05));
  CHECK(columns[3].values[0] < 0.65);
}

TEST_CASE("an array that does not say how it was taken is refused with all the flags that are missing") {
  CHECK_THROWS_WITH(channels_in(array_fixtures / "bare.npz", {}),
                    ContainsSubstring("512 samples by 48 elements by 3 waves") && ContainsSubstring("--pitch MM") &&
                        ContainsSubstring("--sampling-rate") && ContainsSubstring("--angles") &&
                        ContainsSubstring("--time-zero"));
  OpenOptions options = wire_probe;
  options.time_zero.clear();
  options.start_time = 0;
  CHECK_THROWS_WITH(channels_in(array_fixtures / "bare.npz", options),
                    ContainsSubstring("give --time-zero centre|first-element"));
  CHECK_THROWS_WITH(channels_in(array_fixtures / "must.mat", {}), ContainsSubstring("--variable RF4|RF1|RF2|RF3"));
  CHECK_THROWS_WITH(channels_in(array_fixtures / "must.mat", {.variable = "RF1", .angles = {0, 5}}),
                    ContainsSubstring("2 waves are given"));
  CHECK_THROWS_WITH(channels_in(array_fixtures / "must.mat", {.variable = "RF1", .pitch = 0.0003}),
                    ContainsSubstring("pitch must be from"));
  CHECK_THROWS_WITH(channels_in(array_fixtures / "focused-sector.uff", {.pitch = 0.3}),
                    ContainsSubstring("--pitch is only for"));
}

TEST_CASE("the axes of an array are found in any order") {
  const Image samples = channels_in(array_fixtures / "must.mat", {.variable = "RF1"}).samples;
  std::array order{0, 1, 2};
  do {
    CAPTURE(order);
    CHECK(largest_difference(io::recording_of(with_axes(samples, order), wire_probe, "").samples, samples) < 0.1);
  } while (std::ranges::next_permutation(order).found);
}

TEST_CASE("RF that is sampled below twice its frequency gives that frequency, and its speed") {
  const Recording whole = simulate_echoes(speckle(20'000, 2), 1510);
  const Extent size = whole.samples.size();
  const int every = GENERATE(1, 3);
  const Image few = image_of(SampleType::float32, {size.x / every, size.y, size.z},
                             [&](Voxel at) { return whole.samples.value({every * at.x, at.y, at.z}); });
  const OpenOptions probe{.pitch = 1000 * whole.pitch,
                          .sampling_rate = whole.sampling_frequency / every / 1e6,
                          .angles = {-8, 0, 8},
                          .start_time = 1e6 * whole.initial_time,
                          .time_zero = "centre"};
  const Recording read = io::recording_of(with_axes(few, {0, 1, 2}), probe, "");
  CHECK_THAT(read.frequency, WithinRel(whole.frequency, 0.08));
  CHECK_THAT(run("soundspeed", read).result.number("speed"), WithinAbs(1510, 4));
}

TEST_CASE("IQ of the other sign gives the same samples, with a warning") {
  Context context;
  io::Arrays arrays = io::read_arrays(array_fixtures / "must-iq-7.3.mat", context);
  const Recording usual = io::recording_of(arrays, {}, "");
  const auto values = std::ranges::find(arrays, "IQ", &io::NamedArray::name)->values.writable<float>();
  for (std::size_t i = 1; i < values.size(); i += 2) values[i] = -values[i];
  const Recording other = io::recording_of(arrays, {}, "");
  CHECK(largest_difference(usual.samples, other.samples) == 0);
  CHECK_THAT(warnings_of(usual.samples), !ContainsSubstring("I - jQ"));
  CHECK_THAT(warnings_of(other.samples), ContainsSubstring("I - jQ"));
}

TEST_CASE("an offset, a dead element and a noisy one change the speed little, and are named") {
  const Recording clean = simulate_echoes(speckle(20'000, 2), 1493);
  const double level = std::ranges::max(values_of(clean.samples));
  Random random(1);
  const Image faulty = image_on(clean.samples, SampleType::float32, [&](Voxel at) {
    return 3 * level + (at.y == 40 ? 0 : at.y == 70 ? 5 * level * random.between(-1, 1) : clean.samples.value(at));
  });
  const OpenOptions probe{.pitch = 1000 * clean.pitch,
                          .sampling_rate = clean.sampling_frequency / 1e6,
                          .angles = {-8, 0, 8},
                          .start_time = 1e6 * clean.initial_time,
                          .time_zero = "centre"};
  const Recording read = io::recording_of(with_axes(faulty, {0, 1, 2}), probe, "");
  CHECK_THAT(warnings_of(read.samples), ContainsSubstring("41, 71"));
  CHECK_THAT(run("soundspeed", read).result.number("speed"), WithinAbs(1493, 3));
}

}  // namespace tessera::test
