#include <ranges>

#include "core/compute/otsu.hpp"
#include "core/image/crop.hpp"
#include "core/image/mask.hpp"
#include "core/task/cache.hpp"
#include "core/task/part.hpp"
#include "core/task/part_steps.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {
namespace {

Image random_cine(SampleType type, Extent size, int channels, Random& random) {
  Image cine(type, size, Geometry::patient({1, 2, 3}), channels, 3);
  // No float is made a NaN.
  for (std::byte& byte : cine.writable_bytes()) byte = static_cast<std::byte>(random.below(64));
  return cine;
}

PartSteps steps_on(DeviceChoice device, const Context& context) {
  if (device == DeviceChoice::gpu) return *context.resources.gpu->part_steps();
  return {[](const Image& image, Box box, Context&) { return cropped(image, box); },
          [](const Image& part, Voxel corner, const Image& whole, Context&) { return padded(part, corner, whole); },
          [](const Image& image, int channel, Context&) { return channel_of(image, channel); },
          [](const Image& image, const Image& mask, Context&) { return masked(image, mask); },
          [](const Image& mask, Context&) { return binarised(mask); },
          [](const std::vector<Image>& frames, Context&) { return as_frames(frames); }};
}

}  // namespace

TEMPLATE_TEST_CASE("a crop, its padding and a band have every frame's own samples", "", OnCpu, OnGpu) {
  Context context = usual_context();
  const PartSteps steps = steps_on(TestType::device(), context);
  Random random(3);
  for (const Extent size : awkward_sizes()) {
    const auto type = static_cast<SampleType>(random.below(8));
    const Image cine = random_cine(type, size, 1 + random.below(3), random);
    const Box box = joined({random.voxel_in(size), {1, 1, 1}}, {random.voxel_in(size), {1, 1, 1}});
    const Image part = steps.cropped(cine, box, context);
    const Image back = steps.padded(part, box.corner, cine, context);
    const int last = cine.channels() - 1;
    const Image band = steps.channel_of(cine, last, context);
    int wrong = 0;
    for (int frame = 0; frame < cine.frames(); ++frame) {
      const std::array frames{cine.frame(frame), part.frame(frame), back.frame(frame), band.frame(frame)};
      for (std::int64_t i = 0; i < size.count(); ++i) {
        const Voxel at = size.voxel(i);
        const double own = frames[0].value(at, last);
        const double padding = frames[2].value(at, last);
        const bool is_blank = is_integer(type) ? padding == 0 : std::isnan(padding);
        const bool is_right =
            box.contains(at) ? frames[1].value(box.inner(at), last) == own && padding == own : is_blank;
        wrong += is_right && frames[3].value(at) == own ? 0 : 1;
      }
    }
    CHECK(wrong == 0);
  }
}

TEMPLATE_TEST_CASE("a mask takes data from every frame, and gives the box around the rest", "", OnCpu, OnGpu) {
  Context context = usual_context();
  const PartSteps steps = steps_on(TestType::device(), context);
  Random random(4);
  constexpr Extent size{37, 11, 4};
  Image cine = random_cine(SampleType::int16, size, 1, random);
  Image had_data(SampleType::uint8, size, {}, 1, 3);
  std::ranges::fill(had_data.writable<std::uint8_t>(), 1);
  had_data.writable<std::uint8_t>()[size.count() + size.offset({6, 3, 1})] = 0;
  cine.set_validity(had_data);
  const Box inside{{5, 2, 1}, {30, 4, 2}};
  const Image fractions =
      image_of(SampleType::float32, size, [&](Voxel at) { return inside.contains(at) ? 0.6 : 0.4; });

  const Masked rest = steps.masked(cine, steps.binarised(fractions, context), context);
  CHECK((rest.box.corner == Voxel{5, 2, 0} && rest.box.size == Extent{30, 4, 4}));
  for (int frame = 0; frame < 3; ++frame) {
    const Image valid = *rest.image.frame(frame).validity();
    CHECK(std::ranges::count(valid.samples<std::uint8_t>(), 1) == inside.size.count() - (frame == 1 ? 1 : 0));
  }
  CHECK(steps.masked(cine, Image::zeros(SampleType::uint8, size), context).box.size.count() == 0);
}

TEST_CASE("a task on a box gets all frames if it asks for them, and the same samples the next time") {
  Image given;
  const auto echo = [&](const Request& request, Device, Context&) {
    given = request.inputs[0].image();
    TaskResult result;
    result.products = {{"same", given}};
    return result;
  };
  const Task task = on_any_part(on_one_band({.name = "echo",
                                             .title = {},
                                             .help = {},
                                             .inputs = {{.name = "input", .all_frames = true}},
                                             .parameters = {},
                                             .outputs = {{"same", "Same"}},
                                             .run = echo}));
  Random random(5);
  const Request request{{{"", random_cine(SampleType::uint8, {9, 8, 1}, 1, random)}},
                        {{"roi", Rectangle{{2, 6}, {1, 4}}}}};
  Cache cache;
  Context context;
  context.resources.cache = &cache;
  CHECK(run_task(task, request, {}, context).result.voxels("same").frames() == 3);
  const Image first = given;
  run_task(task, request, {}, context);
  CHECK((given.buffer() == first.buffer() && given.size() == Extent{4, 3, 1}));
}

TEST_CASE("Otsu's split leaves the least variance within its two classes") {
  Random random(6);
  for (int trial = 0; trial < 20; ++trial) {
    std::vector<double> values;
    std::vector<double> weights;
    for (int i = 0; i < 12; ++i) {
      values.push_back(i + random.between(0, 1));
      weights.push_back(random.between(0.1, 5));
    }
    const auto scatter = [&](std::size_t begin, std::size_t end) {
      std::array<double, 3> moments{};
      for (std::size_t i = begin; i < end; ++i)
        moments = {moments[0] + weights[i], moments[1] + weights[i] * values[i],
                   moments[2] + weights[i] * values[i] * values[i]};
      return moments[2] - moments[1] * moments[1] / moments[0];
    };
    const auto within = [&](std::size_t last) { return scatter(0, last + 1) + scatter(last + 1, values.size()); };
    CHECK(compute::otsu_split(values, weights) ==
          std::ranges::min(std::views::iota(std::size_t{0}, std::size_t{11}), {}, within));
  }
  CHECK_FALSE(compute::otsu_split(std::array{1.0, 2.0}, std::array{0.0, 5.0}));
}

}  // namespace tessera::test
