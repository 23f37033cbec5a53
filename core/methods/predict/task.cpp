#include "core/methods/predict/task.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "core/labels/components.hpp"
#include "core/labels/land_cover.hpp"
#include "core/labels/runs.hpp"
#include "core/methods/predict/blending.hpp"
#include "core/methods/predict/scaling.hpp"
#include "core/methods/predict/scores.hpp"

namespace tessera::predict {
namespace {

std::vector<std::string> descriptions_in(const Arguments& arguments) {
  if (!arguments.has("model")) throw UsageError("choose the network first: an ONNX file, as --model");
  std::vector<std::string> all;
  for (const char* name : {"model", "description"}) {
    if (const auto given = arguments.find<NamedData>(name)) all.push_back(std::get<Text>(given->data).content);
  }
  return all;
}

/// A network with all that is known of it, for one image or scene.
struct Prepared {
  std::shared_ptr<const network::Session> session;
  InputForm form;
  Convention convention;
  Layout layout;
  std::vector<std::string> warnings;
  std::vector<network::Channel> channels{};

  Prepared(const Arguments& arguments, const Image& scene, network::Runtime& networks, Device device, Context& context)
      : session(networks.open(network_file(descriptions_in(arguments)[0]), device, context)),
        form(InputForm::of(session->signature())),
        convention(convention_of(session->signature(), descriptions_in(arguments))) {
    assume_the_rest(convention, form, scene, warnings);
    layout = layout_for(scene, form, convention);
    if (const std::vector<network::Port>& outputs = session->signature().outputs; outputs.size() > 1)
      warnings.push_back(
          text("The network has {} outputs, and only the first, {}, is used.", outputs.size(), outputs[0].name));
  }

  /// What it is given for the window that starts at these cells.
  network::Tensor input_at(network::Cells first, const Image& image, const network::Grid& grid) const {
    network::Cells size = layout.window;
    network::Shape sides = layout.sides;
    for (std::int64_t& side : sides) side += 2L * form.margin;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const int margin = size.at(axis) > 1 ? form.margin : 0;
      first.at(axis) -= margin;
      size.at(axis) += 2 * margin;
    }
    return as_input(network::sampled(image, grid, first, size, channels), form, sides);
  }
};

/// The grid of the scene that an image is a block of.
Image scene_around(const Image& image, const SceneBlock& block) {
  Geometry geometry = image.geometry();
  geometry.to_world.origin = geometry.to_world(centre_of(block.corner) * -1);
  return Image::deferred(image.type(), block.scene, geometry, image.channels());
}

/// Labels for the wanted part of a block.
Labels labels_by_network(const Image& image, const SceneBlock& block, Prepared& net, Context& context) {
  net.channels = channels_for(block.sample, net.form, net.convention, net.warnings);
  network::Grid on_block = net.layout.grid;
  for (network::GridAxis& axis : on_block) axis.origin -= block.corner[axis.along];
  const network::Signature& ports = net.session->signature();
  std::optional<Decision> decide;
  const auto score = [&](network::Cells first) {
    const network::Tensors given =
        net.session->run({{ports.inputs[0].name, net.input_at(first, image, on_block)}}, {}, context);
    network::Tensor scores =
        as_scores(given.at(ports.outputs[0].name), ports.outputs[0].whole, net.form, net.layout.sides, net.convention);
    if (!decide) decide.emplace(scores, net.convention);
    return scores;
  };
  Geometry geometry = image.geometry();
  geometry.to_world.origin = geometry.to_world(centre_of(block.wanted.corner));
  Image labels(SampleType::uint16, block.wanted.size, geometry);
  const auto numbers = labels.writable<std::uint16_t>();
  const SampleView view = image.view();
  const Box in_scene{Box{block.corner, image.size()}.outer(block.wanted.corner), block.wanted.size};
  const auto judge = [&](Voxel at, std::span<const float> scores) {
    const Voxel own = in_scene.inner(at);
    const bool has_data = has_value(view.at(image.size().offset(block.wanted.outer(own))));
    numbers[in_scene.size.offset(own)] = has_data ? static_cast<std::uint16_t>(decide.value()(scores)) : 0;
  };
  blend_windows(net.layout, in_scene, score, judge, context);
  LabelStyles styles = decide.value().styles();
  if (decide.value().labels_first_class())
    net.warnings.push_back(text(
        "The first class, {}, is taken for a class like the others, with label 1. If it is the background, call it so.",
        styles.at(1).name));
  for (auto& [label, style] : styles) {
    if (image.geometry().space == Space::map) style = class_style(label, style.name);
  }
  return {as_labels_up_to(styles.rbegin()->first, labels), styles, "Class"};
}

void keep_largest_piece(Image& labels) {
  const BitVolume all = voxels_in_range(labels, {1, HUGE_VAL});
  paint_runs(labels, runs_of(without(all, largest_component(all)), {}, labels.size(), 0));
}

void describe_classes(TaskResult& result, const std::map<Label, std::int64_t>& voxels) {
  std::int64_t labelled = 0;
  for (const auto& entry : voxels) labelled += entry.second;
  result.set({"classes", std::ssize(voxels)});
  result.set({"labelled_voxels", labelled});
  result.summary = text("{} class{} from the network", voxels.size(), voxels.size() == 1 ? "" : "es");
  if (voxels.empty())
    result.warnings.emplace_back(
        "The network found nothing. Check the scaling, the spacing and the bands that it expects.");
}

/// What the network was really given, whatever said so.
void add_what_it_got(TaskResult& out, const Prepared& net, const Image& image) {
  std::vector<double> spacing;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const network::GridAxis& own = net.layout.grid.at(axis);
    if (net.layout.window.at(axis) > 1) spacing.push_back(std::abs(own.step) * voxel_sides(image).lengths[own.along]);
  }
  std::vector<double> offsets;
  std::vector<double> divisors;
  for (const network::Channel& channel : net.channels) {
    const double span = channel.range.high - channel.range.low;
    offsets.push_back(channel.range.low + channel.mean * span);
    divisors.push_back(channel.deviation * span);
  }
  out.figures.insert(out.figures.end(), {{"spacing", spacing},
                                         {"orientation", net.convention.orientation},
                                         {"subtracted", offsets},
                                         {"divided_by", divisors}});
}

TaskResult run(const Request& request, network::Runtime& networks, Device device, Context& context) {
  const Image& image = request.inputs[0].image();
  const std::optional<SceneBlock>& streamed = request.purpose.block;
  const SceneBlock block = streamed.value_or(SceneBlock{image.size(), {}, {{}, image.size()}, image});
  Prepared net(request.arguments, scene_around(image, block), networks, device, context);
  Labels labels = labels_by_network(image, block, net, context);
  TaskResult out;
  out.warnings = net.warnings;
  if (!streamed) {
    if (net.convention.keep_largest) keep_largest_piece(labels.image);
    std::map<Label, std::int64_t> voxels;
    for (const LabelRun& run : runs_of(labels.image)) voxels[run.label] += run.count;
    describe_classes(out, voxels);
    if (voxels.size() == 1 && voxels.begin()->second > image.size().count() * 99 / 100)
      out.warnings.emplace_back(
          "The network gave the whole image one class. Check the scaling and the spacing that it expects.");
  }
  add_what_it_got(out, net, image);
  const auto& starts = net.layout.starts;
  out.set({"windows", std::ssize(starts[0]) * std::ssize(starts[1]) * std::ssize(starts[2])});
  out.products = {{"labels", std::move(labels)}};
  return out;
}

/// A voxel needs the windows over it and over the next cell, and those their own neighbours.
int margin_for(const Request& request, network::Runtime& networks) {
  Context quiet;
  const Prepared net(request.arguments, request.inputs[0].image(), networks, Device::cpu, quiet);
  if (net.convention.keep_largest)
    throw OutOfMemory("the scene does not fit in memory, and keep_largest needs it whole");
  double widest = 0;
  for (std::size_t axis = 0; axis < 3; ++axis)
    widest =
        std::max(widest, (net.layout.window.at(axis) + net.form.margin + 2) * std::abs(net.layout.grid.at(axis).step));
  return static_cast<int>(widest) + 2;
}

}  // namespace

Task task(network::Runtime& networks) {
  const auto open = [&networks](const Request& request, Device device, Context& context) {
    networks.open(network_file(descriptions_in(request.arguments)[0]), device, context);
  };
  return {
      .name = "predict",
      .title = "Your own network",
      .help = "Inference with your own ONNX segmentation network, in 2D or 3D, by blended sliding windows.",
      .inputs = {{"input"}},
      .parameters = {{.name = "model",
                      .title = "Network",
                      .help = "An ONNX file. Its spacing, orientation, scaling and classes come from a .json file "
                              "of the same name, or from Deepness's metadata.",
                      .type = ParameterType::data,
                      .kind = Kind::text,
                      .is_network = true},
                     {.name = "description",
                      .title = "Other .json",
                      .help = "Such a .json file from elsewhere. Its keys overrule those that come with the network.",
                      .type = ParameterType::data,
                      .kind = Kind::text}},
      .outputs = {{.name = "labels",
                   .title = "Predicted",
                   .kind = Kind::labels,
                   .role = Role::objects,
                   .table = "statistics",
                   .noun = "Class"}},
      .run = [&networks](const Request& request, Device device,
                         Context& context) { return run(request, networks, device, context); },
      // That of a U-Net of the usual size. A scan is often resampled to several times its voxels.
      .one_thread_ms =
          [](const Request& request) {
            return for_each_voxel_ns(request.inputs[0].image().size().z > 1 ? 50'000 : 10'000)(request);
          },
      .footprint = {3, 1},
      .windowed =
          Windowed{[&networks](const Request& request) { return margin_for(request, networks); }, describe_classes},
      .networks = NetworkUse{[](const Request&) { return std::vector<std::string>(); }, open,
                             [&networks] { return networks.gpu_objection(); }}};
}

}  // namespace tessera::predict
