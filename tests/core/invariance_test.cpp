// What must not change the result of any task: the values under no-data, the order of storage, and the threads.
#include <numeric>

#include "app/catalogue.hpp"
#include "core/base/text.hpp"
#include "core/image/resample.hpp"
#include "core/labels/attribute_table.hpp"
#include "core/samples/echoes.hpp"
#include "core/samples/landscape.hpp"
#include "core/samples/lesions.hpp"
#include "core/samples/seasons.hpp"
#include "core/samples/series.hpp"
#include "core/samples/strokes.hpp"
#include "tests/support/images.hpp"
#include "tests/support/onnx_file.hpp"
#include "tests/support/places.hpp"

namespace tessera::test {
namespace {

struct Trial {
  std::function<Request()> request;
  /// How far another order of storage may move the results, as `distance` measures it. The manual has these figures.
  double by_storage = 0;
};

constexpr Extent small_scene{200, 150, 1};

Request on_scan(const Arguments& arguments = {}) { return {{{"scan", pair_phantom(4).image}}, arguments}; }
Request on_scene(const Arguments& arguments = {}) {
  return {{{"scene", landscape_phantom(small_scene).image}}, arguments};
}

/// A box as labels lies at the same place in any order of storage.
Request on_boxed_field() {
  const Image box = image_on(on_scene().inputs[0].image(), SampleType::uint8,
                             [](Voxel at) { return at.x / 50 == 2 && at.y / 40 == 1; });
  return on_scene({{"prompts", NamedData("box", Labels{box})}});
}

/// Its windows are smaller than the scan, and its voxels larger.
Request with_tiny_network() {
  static const TemporaryFolder folder;
  TinyNetwork::of_levels({1, 1, 16, 20, 24}, {0, 0.4F, 0.9F}, 3).write(folder / "net.onnx");
  const Text description{
      text(R"({{"file": "{}", "spacing": 5, "orientation": "RAS"}})", (folder / "net.onnx").string())};
  return on_scan({{"model", NamedData("net", description)}});
}

/// A task that has none fails every test here.
const std::map<std::string, Trial> trials{
    {"brain", {[] { return Request{{{"head", head_phantom(3).image}}, {}}; }, 0.002}},
    {"bcfcm", {[] { return on_scan(); }, 0.002}},
    {"grow", {[] { return Request{{{"torso", torso_phantom(4).image}}, {{"seed", torso_phantom(4).seeds}}}; }}},
    {"watershed", {[] { return Request{{{"torso", torso_phantom(4).image}}, {}}; }, 0.002}},
    {"strokes",
     {[] { return on_scan({{"strokes", NamedData("strokes", strokes_for(pair_phantom(4).truth, {3}))}}); }, 0.002}},
    {"tidy", {[] { return Request{{{"labels", pair_phantom(4).truth}}, {{"smooth", 4.0}, {"fill-holes", true}}}; }}},
    {"compare", {[] { return Request{{{"a", pair_phantom(4).truth}, {"b", pair_phantom(4).partner_truth}}, {}}; }}},
    {"multires", {[] { return on_scene(); }, 0.2}},
    {"calculate", {[] { return on_scene({{"expression", std::string("ndvi")}}); }}},
    {"filter", {[] { return on_scan({{"fill", true}, {"median", 4.0}, {"gaussian", 3.0}}); }}},
    {"objects", {[] { return on_scan({{"objects", NamedData("tissues", pair_phantom(4).truth)}}); }, 0.001}},
    {"classify", {[] { return on_scene({{"train", NamedData("cover", landscape_cover(small_scene))}}); }, 0.02}},
    {"change",
     {[] { return Request{{on_scene().inputs[0], {"later", later_landscape(small_scene).image}}, {}}; }, 0.02}},
    {"composite", {[] { return Request{{{"series", cloudy_landscape({60, 40, 1}, 7).image}}, {}}; }}},
    {"instances", {[] { return Request{{{"canopy", canopy_phantom({90, 70, 1}).image}}, {}}; }, 0.002}},
    {"sample", {[] { return Request{{{"cover", landscape_cover(small_scene)}}, {}}; }}},
    {"accuracy",
     {[] {
        const Labels cover = landscape_cover(small_scene);
        return Request{{{"cover", cover}}, {{"reference", NamedData("points", checked_sample(cover, cover, 20))}}};
      },
      1e-9}},
    {"recist", {[] {
       const Phantom visits = lesion_phantom(4).visits;
       return Request{
           {{"first", visits.image}, {"second", visits.partner}},
           {{"labels", NamedData("a", visits.truth)}, {"second-labels", NamedData("b", visits.partner_truth)}}};
     }}},
    {"register", {[] { return Request{{on_scan().inputs[0], {"moving", pair_phantom(4).partner}}, {}}; }, 0.01}},
    {"track",
     {[] {
        return Request{{{"cine", heart_phantom(6, {2, 2, 12}).image}},
                       {{"labels", NamedData("heart", Labels{heart_phantom(6, {2, 2, 12}).truth.frame(0)})}}};
      },
      0.02}},
    {"prompt", {on_boxed_field, 0.02}},
    {"predict", {with_tiny_network, 0.002}},
    {"motion", {[] { return Request{{{"series", moving_head(3, 5).series}}, {{"reference-frame", 0}}}; }, 0.01}},
    {"soundspeed",
     {[] { return Request{{{"echoes", echo_phantom().input()}}, {{"speeds", std::vector{1460.0, 1480.0, 1500.0}}}}; }}},
    {"beamform", {[] { return Request{{{"echoes", echo_phantom().input()}}, {{"speed", 1480.0}}}; }}}};

std::vector<std::string> every_task() {
  std::vector<std::string> names;
  for (const Task& task : catalogue().tasks) names.push_back(task.name);
  return names;
}

/// The request with each image and each image of labels changed. Channel data has no grid, and stays.
Request with_images(Request request, const std::function<Image(const Image&)>& change) {
  const auto apply = [&](NamedData& named) {
    if (auto* image = std::get_if<Image>(&named.data)) *image = for_each_frame(*image, change);
    if (auto* labels = std::get_if<Labels>(&named.data)) labels->image = change(labels->image);
  };
  std::ranges::for_each(request.inputs, apply);
  for (auto [name, value] : std::map(request.arguments.values())) {
    std::ranges::for_each(data_in(value), apply);
    request.arguments.set(name, value);
  }
  return request;
}

/// The same voxels at the same places, with the axes in another order and some of them reversed.
Image stored_otherwise(const Image& image, std::array<int, 3> axes, int reversed) {
  if (image.size().z == 1) std::ranges::stable_partition(axes, [](int axis) { return axis != 2; });
  Extent size;
  Geometry geometry = image.geometry();
  for (int axis = 0; axis < 3; ++axis) {
    size[axis] = image.size()[axes.at(axis)];
    Vec3& step = geometry.to_world.axes.at(axis) = image.geometry().to_world.axes.at(axes.at(axis));
    if ((reversed >> axis & 1) == 0 || size[axis] == 1) continue;
    geometry.to_world.origin = geometry.to_world.origin + step * (size[axis] - 1);
    step = step * -1;
  }
  Image other(image.type(), size, geometry, image.channels());
  const std::size_t voxel_bytes = image.byte_count() / size.count();
  const auto to = other.writable_bytes();
  for (std::int64_t i = 0; i < size.count(); ++i) {
    const Voxel from = voxel_at(image, geometry.to_world(centre_of(size.voxel(i)))).value();
    std::ranges::copy(image.bytes().subspan(image.size().offset(from) * voxel_bytes, voxel_bytes),
                      &to[i * voxel_bytes]);
  }
  other.metadata() = image.metadata();
  if (image.validity()) other.set_validity(stored_otherwise(*image.validity(), axes, reversed));
  return other;
}

/// With no data in a corner and in scattered voxels, and `hidden()` stored there. Labels stay as they are.
Image with_no_data(const Image& image, const std::function<double()>& hidden) {
  if (image.metadata().attributes || std::ranges::max(values_of(image)) < 10) return image;
  const auto has_data = [&](Voxel at) { return scramble(image.size().offset(at)) % 97 > 0 && (at.x > 8 || at.y > 8); };
  Image result(SampleType::float32, image.size(), image.geometry(), image.channels());
  const std::vector<double> values = values_of(image);
  const auto to = result.writable<float>();
  for (std::int64_t i = 0; i < std::ssize(values); ++i)
    to[i] = static_cast<float>(has_data(image.size().voxel(i / image.channels())) ? values[i] : hidden());
  result.set_validity(image_on(image, SampleType::uint8, has_data));
  result.metadata() = image.metadata();
  return result;
}

/// The samples of the last frame at the voxels of `grid`, with NaN where it has no data.
std::vector<double> samples_at(const Image& grid, const Image& series) {
  std::vector<double> samples;
  const Image image = series.frame(series.frames() - 1);
  const SampleView view = image.view();
  for (std::int64_t i = 0; i < grid.size().count(); ++i) {
    const Voxel at = voxel_at(image, grid.geometry().to_world(centre_of(grid.size().voxel(i)))).value();
    for (int channel = 0; channel < image.channels(); ++channel)
      samples.push_back(has_value(view.at(image.size().offset(at))) ? image.value(at, channel) : NAN);
  }
  return samples;
}

/// The sum of the differences over that of the values' sizes.
double relative_difference(const std::vector<double>& a, const std::vector<double>& b) {
  REQUIRE(a.size() == b.size());
  double differences = 0;
  double sizes = 1e-30;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const double first = std::isnan(a[i]) ? 0 : a[i];
    differences += std::abs(first - (std::isnan(b[i]) ? 0 : b[i]));
    sizes += std::abs(first);
  }
  return differences / sizes;
}

/// The share of the voxels outside the region of `b` that their own region of `a` overlaps most.
double share_regrouped(const std::vector<double>& a, const std::vector<double>& b) {
  std::map<std::pair<double, double>, double> overlaps;
  std::map<double, double> largest;
  for (std::size_t i = 0; i < a.size(); ++i) largest[a[i]] = std::max(largest[a[i]], ++overlaps[{a[i], b[i]}]);
  double kept = 0;
  for (const auto& entry : largest) kept += entry.second;
  return 1 - kept / static_cast<double>(a.size());
}

/// Between the products of one name: for labels the share of the voxels that differ, and else the relative difference.
double distance(const TaskResult& first, const TaskResult& second, const std::string& name) {
  const Kind kind = kind_of(first.at(name));
  double worst = 0;
  if (kind == Kind::table) {
    for (std::size_t i = 0; const Column& column : first.get<Table>(name).columns)
      worst = std::max(worst, relative_difference(column.values, second.get<Table>(name).columns.at(i++).values));
  }
  if (grid_of(first.at(name)).empty()) return worst;
  const Image grid = first.voxels(name);
  const std::vector<double> a = samples_at(grid, grid);
  const std::vector<double> b = samples_at(grid, second.voxels(name));
  if (const auto& table = grid_of(first.at(name)).metadata().attributes; table && a == b)
    return relative_difference(values_of(table->measures),
                               values_of(grid_of(second.at(name)).metadata().attributes->measures));
  if (kind == Kind::regions) return share_regrouped(a, b);
  if (kind != Kind::labels) return relative_difference(a, b);
  const auto labelled = static_cast<double>(std::ssize(a) - std::ranges::count(a, 0));
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0, std::plus(), std::not_equal_to()) /
         std::max(1.0, labelled);
}

/// A GPU may lack the provider for networks. Their own tests then skip.
bool can_run(const std::string& task, DeviceChoice device) {
  const std::optional<NetworkUse>& networks = task_named(task).networks;
  return device != DeviceChoice::gpu || !networks || !networks->gpu_objection || networks->gpu_objection().empty();
}

void check_same(const TaskResult& first, const TaskResult& second) {
  CHECK(first.summary == second.summary);
  for (const Product& product : first.products) {
    CAPTURE(product.name());
    CHECK(distance(first, second, product.name()) == 0);
  }
}

}  // namespace

TEMPLATE_TEST_CASE("the values under no-data change no result", "", OnCpu, OnGpu) {
  const std::string task = GENERATE(from_range(every_task()));
  CAPTURE(task);
  const DeviceChoice device = TestType::device();
  if (!can_run(task, device)) return;
  const auto result_with = [&](const std::function<double()>& hidden) {
    const auto with_gaps = [&](const Image& image) { return with_no_data(image, hidden); };
    return run(task, with_images(trials.at(task).request(), with_gaps), device).result;
  };
  Random random(1);
  check_same(result_with([] { return 0; }), result_with([&] { return random.between(-1e6, 1e6); }));
}

TEMPLATE_TEST_CASE("a task over all frames gives each what it gives that frame alone", "", OnCpu, OnGpu) {
  const DeviceChoice device = TestType::device();
  const std::string task = GENERATE(from_range(every_task()));
  CAPTURE(task);
  if (task_named(task).inputs[0].all_frames || task_named(task).outputs[0].kind == Kind::table) return;
  if (!can_run(task, device)) return;
  const Request first = trials.at(task).request();
  Request second = first;
  Request both = first;
  const Image& image = first.inputs[0].image();
  // The second frame has lost its first rows.
  Image other = image;
  std::ranges::fill(other.writable_bytes().first(image.byte_count() / image.size().rows() * (image.size().rows() / 8)),
                    std::byte());
  second.inputs[0].data = other;
  both.inputs[0].data = as_frames({image, other});
  const TaskResult all = run(task, both, device).result;
  for (int frame = 0; const Request& request : {first, second}) {
    const TaskResult alone = run(task, request, device).result;
    for (const Product& product : alone.products) {
      CAPTURE(frame, product.name());
      if (grid_of(product.data).empty()) continue;
      const Image own = alone.voxels(product.name());
      REQUIRE(all.voxels(product.name()).frames() == 2);
      CHECK(relative_difference(samples_at(own, own), samples_at(own, all.voxels(product.name()).frame(frame))) == 0);
    }
    ++frame;
  }
}

TEST_CASE("the number of threads changes no result") {
  const std::string task = GENERATE(from_range(every_task()));
  CAPTURE(task);
  const Request request = trials.at(task).request();
  check_same(run(task, request, DeviceChoice::cpu, 1).result, run(task, request, DeviceChoice::cpu, 5).result);
}

TEST_CASE("flipped and permuted storage changes no result by more than the manual says") {
  const std::string task = GENERATE(from_range(every_task()));
  const Request request = trials.at(task).request();
  const TaskResult plain = run(task, request).result;
  for (const auto& [axes, reversed] : {std::pair(std::array{0, 1, 2}, 3), {{2, 1, 0}, 4}, {{1, 2, 0}, 1}}) {
    Request other = with_images(request, [&](const Image& image) { return stored_otherwise(image, axes, reversed); });
    if (auto seeds = request.arguments.find<std::vector<Seed>>("seed")) {
      for (Seed& seed : *seeds)
        seed.at = voxel_at(other.inputs[0].image(), request.inputs[0].image().geometry().to_world(centre_of(seed.at)))
                      .value();
      other.arguments.set("seed", *seeds);
    }
    const std::string main = task_named(task).outputs[0].name;
    CAPTURE(task, reversed);
    CHECK(distance(plain, run(task, other).result, main) <= trials.at(task).by_storage + 1e-6);
  }
}

}  // namespace tessera::test
