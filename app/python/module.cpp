// The module itself: the tasks' declarations, the samples, the GPU, and failures as Python's exceptions.
#include "app/catalogue.hpp"
#include "app/python/item.hpp"
#include "core/base/text.hpp"
#include "core/base/version.hpp"

namespace tessera::python {
namespace {

struct AsPython {
  nb::object operator()(const auto& /*without a plain form*/) const { return nb::none(); }
  nb::object operator()(bool value) const { return nb::cast(value); }
  nb::object operator()(int value) const { return nb::cast(value); }
  nb::object operator()(double value) const { return nb::cast(value); }
  nb::object operator()(const std::string& value) const { return nb::cast(value); }
  nb::object operator()(const std::vector<double>& values) const { return nb::tuple(nb::cast(values)); }
};

const char* name_of(Kind kind) {
  return std::array{"Image", "Labels", "Labels", "Transform", "Table", "Recording", "Text"}[static_cast<int>(kind)];
}

nb::dict declaration_of(const Parameter& parameter) {
  constexpr std::array types{"flag",    "integer",   "number",  "choice", "intensities", "seeds", "data",
                             "numbers", "rectangle", "several", "words",  "points",      "boxes"};
  nb::dict declared;
  declared["name"] = parameter.name;
  declared["help"] = parameter.help;
  declared["type"] = types.at(static_cast<int>(parameter.type));
  declared["default"] = std::visit(AsPython(), parameter.default_value);
  declared["unit"] = parameter.unit;
  declared["allowed"] = allowed_text(parameter);
  declared["choices"] = parameter.choices;
  declared["tuple"] = parameter.tuple;
  declared["input"] = parameter.input;
  return declared;
}

nb::dict declaration_of(const Output& output) {
  nb::dict declared;
  declared["name"] = output.name;
  declared["title"] = output.title;
  declared["kind"] = name_of(output.kind);
  declared["count"] = std::array{"one", "optional", "several"}[static_cast<int>(output.count)];
  declared["table"] = output.table;
  declared["classes"] = output.classes;
  return declared;
}

nb::list declarations() {
  nb::list tasks;
  for (const Task& task : catalogue().tasks) {
    nb::list inputs;
    nb::list parameters;
    nb::list outputs;
    for (const Input& input : task.inputs) inputs.append(input.name);
    for (const Parameter& parameter : task.parameters) parameters.append(declaration_of(parameter));
    for (const Output& output : task.outputs) outputs.append(declaration_of(output));
    nb::dict declared;
    declared["name"] = task.name;
    declared["help"] = task.help;
    declared["inputs"] = inputs;
    declared["further"] = task.further_inputs;
    declared["parameters"] = parameters;
    declared["outputs"] = outputs;
    tasks.append(declared);
  }
  return tasks;
}

Item sample_named(const std::string& name) {
  std::vector<std::string> names;
  for (const Sample& sample : catalogue().samples) {
    if (sample.name == name) return {{name, sample.make().input()}};
    names.push_back(sample.name);
  }
  throw UsageError(text("there is no sample called {}, but {}", name, listed(names)));
}

nb::dict gpu_facts(int number) {
  const std::shared_ptr<Gpu> gpu = gpu_numbered(number);
  const GpuStatus status = gpu->status();
  nb::dict facts;
  facts["available"] = status.available;
  facts["name"] = status.name;
  facts["reason"] = status.reason;
  facts["uploaded"] = gpu->traffic().uploaded;
  facts["downloaded"] = gpu->traffic().downloaded;
  return facts;
}

void raise_as(const char* name, const std::exception& error) {
  const nb::object type = nb::module_::import_("tessera.errors").attr(name);
  PyErr_SetObject(type.ptr(), decoded(error.what()).ptr());
}

void translate(const std::exception_ptr& failure, void* /*payload*/) {
  try {
    std::rethrow_exception(failure);
  } catch (const UsageError& error) {
    raise_as("UsageError", error);
  } catch (const OutOfMemory& error) {
    raise_as("OutOfMemory", error);
  } catch (const io::FileTooLarge& error) {
    raise_as("OutOfMemory", error);
  } catch (const Error& error) {
    raise_as("Error", error);
  }
}

}  // namespace
}  // namespace tessera::python

// NOLINTNEXTLINE(performance-unnecessary-value-param,readability-identifier-naming): the macro's own
NB_MODULE(_core, module) {
  using namespace tessera::python;
  // Other libraries' arrays may hold ours until after the interpreter has ended.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  bind_items(module);
  bind_jobs(module);
  bind_calls(module);
  module.def("declarations", declarations);
  module.def("sample", sample_named);
  module.def("gpu", gpu_facts);
  module.attr("version") = std::string(tessera::version());
}
