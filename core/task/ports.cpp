#include "core/task/ports.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/task/job.hpp"
#include "core/task/over_frames.hpp"
#include "core/task/part_steps.hpp"

namespace tessera {
namespace {

Data as_kind(const NamedData& given, const std::string& port, const std::vector<Kind>& kinds) {
  const Kind kind = kind_of(given.data);
  const bool has_voxels = kind != Kind::table && kind != Kind::transform && kind != Kind::text;
  if (given.image().empty() && has_voxels) throw Error("the image is empty");
  if (const auto& whole = given.image().metadata().window_in; whole && whole->reduced)
    throw Error(text("{} is only an overview of a larger scene; open a part of it at full resolution", given.name));
  if (const auto& buffer = given.image().buffer(); buffer && buffer->borrowed()) buffer->expect_changes();
  if (std::ranges::count(kinds, kind) > 0) return given.data;
  try {
    return converted(given.data, kinds.at(0));
  } catch (const Error& error) {
    throw Error(text("{} cannot be the {}: {}", given.name, port, error.what()));
  }
}

/// Whatever has several frames must have as many as the series that the task goes through.
void require_same_frames(const Task& task, const Request& request) {
  int frames = std::max(runs_needed(task, request), frames_in(request.inputs[0].data));
  if (task.takes_seasons_of(request.inputs[0].image())) frames = 1;
  for (const Parameter& parameter : task.parameters) {
    for (const NamedData& given : data_in(request.arguments.values().at(parameter.name))) {
      if (frames == 1 && parameter.all_frames && parameter.kind == Kind::image) frames = frames_in(given.data);
    }
  }
  const auto check = [&](const NamedData& given, const std::string& port) {
    require_frames_fit(given.name, frames_in(given.data), frames,
                       text("--{}frame chooses one", flag_prefix(task, port)));
  };
  for (std::size_t i = 1; i < task.inputs.size(); ++i) check(request.inputs[i], task.inputs[i].name);
  for (const Parameter& parameter : task.parameters) {
    for (const NamedData& given : data_in(request.arguments.values().at(parameter.name))) check(given, parameter.name);
  }
}

void require_of_patient(const NamedData& given, const std::string& port, const Image& image) try {
  require_belongs_on(given.image().metadata().identity, image.metadata().identity);
} catch (const Error& error) {
  throw Error(text("{} cannot be the {}: {}", given.name, port, error.what()));
}

/// Images of two patients may well be registered or compared, but labels lie only on their own patient's.
void require_one_patient(const Task& task, const Request& request) {
  const NamedData& first = request.inputs[0];
  for (std::size_t i = 1; i < task.inputs.size(); ++i) {
    if (task.inputs[i].kinds.at(0) == Kind::labels)
      require_of_patient(request.inputs[i], task.inputs[i].name, first.image());
  }
  for (const Parameter& parameter : task.parameters) {
    if (!parameter.takes_data() || parameter.elsewhere) continue;
    for (const NamedData& given : data_in(request.arguments.values().at(parameter.name))) {
      if (&parameter == task.values_parameter()) require_of_patient(first, task.inputs[0].name, given.image());
      if (parameter.kind == Kind::labels || parameter.is_mask)
        require_of_patient(given, parameter.name, request.inputs[parameter.input].image());
    }
  }
}

Image checked_mask(const Image& input, const NamedData& mask, std::vector<std::string>& warnings, Context& context) {
  std::vector<std::string> said;
  Image placed = for_each_frame(mask.image(), [&](const Image& frame) {
    const bool is_plain = is_integer(frame.type()) && frame.channels() == 1 && !frame.validity();
    const PartSteps* steps = !is_plain && same_grid(input, frame) ? gpu_steps_for(frame, context) : nullptr;
    return steps ? steps->binarised(frame, context) : mask_on(input, frame, mask.name, said);
  });
  if (!said.empty()) warnings.push_back(said[0]);
  return placed;
}

Data checked_data(const NamedData& named, const Parameter& parameter, const Image& input,
                  std::vector<std::string>& warnings, Context& context) {
  Data data = as_kind(named, parameter.name, parameter.kinds());
  if (parameter.is_mask) data = checked_mask(input, {named.name, data}, warnings, context);
  // Samples may well be single pixels.
  if (kind_of(data) == Kind::labels && !grid_of(data).metadata().attributes && looks_like_intensities(grid_of(data)))
    warnings.push_back(
        text("{} looks like a grey image and not like labels: nearly every voxel differs from the next.", named.name));
  return data;
}

}  // namespace

Request checked_request(const Task& task, const Request& given, std::vector<std::string>& warnings, Context& context) {
  if (given.inputs.size() != task.inputs.size())
    throw UsageError(text("{} takes {} input images", task.name, task.inputs.size()));
  Request request = given;
  request.inputs.clear();
  request.arguments = complete(task.parameters, given.arguments);
  for (std::size_t i = 0; i < task.inputs.size(); ++i) {
    const Input& port = task.inputs[i];
    Data data = as_kind(given.inputs[i], port.name, port.kinds);
    const std::string objection = task.objection ? task.objection(port.all_frames ? data : frame_of(data, 0)) : "";
    if (!objection.empty()) throw Error(text("{} cannot run: {}", task.name, objection));
    request.inputs.emplace_back(given.inputs[i].name, std::move(data));
  }
  require_one_patient(task, request);
  require_same_frames(task, request);
  for (const Parameter& parameter : task.parameters) {
    if (!parameter.takes_data()) continue;
    Value value = request.arguments.values().at(parameter.name);
    for (NamedData& named : data_in(value))
      named.data = checked_data(named, parameter, request.inputs[parameter.input].image(), warnings, context);
    request.arguments.set(parameter.name, std::move(value));
  }
  return request;
}

void check_products(const Task& task, const Purpose& purpose, std::vector<Product>& products) {
  for (const Product& product : products) {
    if (kind_of(product.data) != task.output(product.output).kind)
      throw Error(text("{} gave {} as its {}", task.name, kind_words(kind_of(product.data)), product.output));
  }
  for (const Output& output : task.outputs) {
    const bool is_due = output.count == Output::Count::one && purpose.wants(output.name);
    if (is_due && std::ranges::count(products, output.name, &Product::output) != 1)
      throw Error(text("{} did not give its {} once", task.name, output.name));
  }
  std::ranges::stable_sort(products, {}, [&](const Product& product) { return &task.output(product.output); });
}

}  // namespace tessera
