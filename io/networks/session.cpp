#include "io/networks/session.hpp"

#include <onnxruntime_cxx_api.h>

#include "core/base/text.hpp"
#include "io/networks/library.hpp"

namespace tessera::io {
namespace {

using network::Tensor;

/// It is never taken down, since sessions may be kept until the program ends.
Ort::Env& ort_environment() {
  runtime_library();
  static auto& only = *new Ort::Env(ORT_LOGGING_LEVEL_FATAL, "tessera");
  return only;
}

Ort::MemoryInfo host_place() { return Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault); }

[[noreturn]] void throw_for(const Ort::Exception& error, SessionPlace place) {
  std::string cause = error.what();
  std::ranges::replace(cause, '\n', ' ');
  const bool lacks_memory =
      cause.find("Failed to allocate") != std::string::npos || cause.find("bad_alloc") != std::string::npos;
  if (lacks_memory && place.gpu) throw GpuOutOfMemory("the GPU has too little memory for the network");
  if (lacks_memory) throw OutOfMemory("there is not enough memory for the network");
  if (error.GetOrtErrorCode() == ORT_INVALID_PROTOBUF) throw Error("it is no ONNX model, or it is cut short");
  if (place.gpu) throw GpuFailure("ONNX Runtime failed: " + cause);
  throw Error("ONNX Runtime failed: " + cause);
}

Ort::SessionOptions options_for(SessionPlace place) {
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(place.gpu ? 1 : place.threads);
  // Each session has threads of its own, which would otherwise keep the cores from whatever comes next.
  options.AddConfigEntry("session.force_spinning_stop", "1");
  // It would hold all that the first run took a second time.
  if (!place.gpu) options.DisableMemPattern();
  if (!place.gpu) return options;
  Ort::CUDAProviderOptions cuda;
  // Timing the ways of a convolution takes seconds, and the choice would differ from run to run.
  cuda.Update({{"device_id", std::to_string(*place.gpu)}, {"cudnn_conv_algo_search", "HEURISTIC"}});
  options.AppendExecutionProvider_CUDA_V2(*cuda);
  return options;
}

/// A value that reads the tensor's own memory.
Ort::Value view_of(const Tensor& tensor) {
  const auto over = [&]<class T>(std::span<const T> values) {
    return Ort::Value::CreateTensor<T>(host_place(), const_cast<T*>(values.data()), values.size(), tensor.shape.data(),
                                       tensor.shape.size());
  };
  return tensor.integers.empty() ? over(tensor.floats) : over(tensor.integers);
}

template <class T, class From>
Ort::Value copy_as(const network::Shape& shape, std::span<const From> values) {
  Ort::Value copy = Ort::Value::CreateTensor<T>(Ort::AllocatorWithDefaultOptions(), shape.data(), shape.size());
  std::ranges::transform(values, copy.GetTensorMutableData<T>(), [](From value) { return static_cast<T>(value); });
  return copy;
}

Tensor tensor_from(Ort::Value value, bool resident) {
  const auto held = std::make_shared<const Ort::Value>(std::move(value));
  const Ort::TensorTypeAndShapeInfo about = held->GetTensorTypeAndShapeInfo();
  const auto as_floats = [&]<class T>(T) {
    std::vector<float> floats(about.GetElementCount());
    std::transform(held->GetTensorData<T>(), held->GetTensorData<T>() + floats.size(), floats.begin(),
                   [](T one) { return static_cast<float>(one); });
    return Tensor::of(about.GetShape(), std::move(floats));
  };
  if (resident) return {.shape = about.GetShape(), .owner = held, .resident = true};
  switch (about.GetElementType()) {
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT:
      return {
          .shape = about.GetShape(), .floats = {held->GetTensorData<float>(), about.GetElementCount()}, .owner = held};
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16:
      return as_floats(Ort::Float16_t());
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE:
      return as_floats(double());
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64:
      return as_floats(std::int64_t());
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32:
      return as_floats(std::int32_t());
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8:
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_BOOL:
      return as_floats(std::uint8_t());
    default:
      throw Error("the network gives values of a type that Tessera does not read");
  }
}

network::Port port_of(const std::string& name, const Ort::TypeInfo& type) {
  if (type.GetONNXType() != ONNX_TYPE_TENSOR) throw Error(text("the network's {} is not a tensor", name));
  const auto about = type.GetTensorTypeAndShapeInfo();
  const std::array real{ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT, ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16,
                        ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE};
  return {name, about.GetShape(), std::ranges::count(real, about.GetElementType()) == 0};
}

class OrtSession : public network::Session {
 public:
  OrtSession(Ort::Session session, SessionPlace place) : session_(std::move(session)), place_(place) {
    for (std::size_t i = 0; const std::string& name : session_.GetInputNames()) {
      const Ort::TypeInfo type = session_.GetInputTypeInfo(i++);
      signature_.inputs.push_back(port_of(name, type));
      if (type.GetTensorTypeAndShapeInfo().GetElementType() == ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16)
        halves_.insert(name);
    }
    for (std::size_t i = 0; const std::string& name : session_.GetOutputNames())
      signature_.outputs.push_back(port_of(name, session_.GetOutputTypeInfo(i++)));
    const Ort::ModelMetadata about = session_.GetModelMetadata();
    Ort::AllocatorWithDefaultOptions memory;  // NOLINT(misc-const-correctness): the calls take it as it is
    for (const Ort::AllocatedStringPtr& key : about.GetCustomMetadataMapKeysAllocated(memory))
      signature_.metadata[key.get()] = about.LookupCustomMetadataMapAllocated(key.get(), memory).get();
  }

  const network::Signature& signature() const override { return signature_; }

  network::Tensors run(const network::Tensors& inputs, const std::set<std::string>& resident,
                       Context& context) const override try {
    context.check();
    Ort::IoBinding binding(session_);
    bind(inputs, binding, context);
    for (const network::Port& port : signature_.outputs) {
      const bool stays = place_.gpu && resident.contains(port.name);
      binding.BindOutput(
          port.name.c_str(),
          stays ? Ort::MemoryInfo("Cuda", OrtDeviceAllocator, *place_.gpu, OrtMemTypeDefault) : host_place());
    }
    Ort::RunOptions options;
    const std::stop_callback on_stop(context.stop, [&options] { options.SetTerminate(); });
    session_.Run(options, binding);
    network::Tensors outputs;
    for (auto port = signature_.outputs.begin(); Ort::Value& value : binding.GetOutputValues()) {
      outputs[port->name] = tensor_from(std::move(value), resident.contains(port->name));
      ++port;
    }
    return outputs;
  } catch (const Ort::Exception& error) {
    context.check();
    throw_for(error, place_);
  }

 private:
  /// On a GPU this uploads those that are not there.
  void bind(const network::Tensors& inputs, Ort::IoBinding& binding, Context& context) const {
    const Stopwatch watch;
    for (const network::Port& port : signature_.inputs) {
      const Tensor& tensor = inputs.at(port.name);
      if (tensor.resident) {
        binding.BindInput(port.name.c_str(), *static_cast<const Ort::Value*>(tensor.owner.get()));
      } else {
        binding.BindInput(port.name.c_str(), halves_.contains(port.name)
                                                 ? copy_as<Ort::Float16_t>(tensor.shape, tensor.floats)
                                                 : view_of(tensor));
      }
    }
    binding.SynchronizeInputs();
    if (place_.gpu) context.timing.upload_ms += watch.milliseconds();
  }

  mutable Ort::Session session_;  ///< Running changes nothing that can be seen.
  SessionPlace place_;
  network::Signature signature_;
  std::set<std::string> halves_;  ///< The inputs that take 16-bit floats.
};

struct ToAttribute {
  const char* name;

  Ort::OpAttr operator()(std::int64_t number) const { return {name, &number, 1, ORT_OP_ATTR_INT}; }
  Ort::OpAttr operator()(float number) const { return {name, &number, 1, ORT_OP_ATTR_FLOAT}; }
  Ort::OpAttr operator()(const network::Shape& list) const {
    return {name, list.data(), static_cast<int>(list.size()), ORT_OP_ATTR_INTS};
  }
  Ort::OpAttr operator()(const std::string& word) const {
    return {name, word.data(), static_cast<int>(word.size()), ORT_OP_ATTR_STRING};
  }
};

std::vector<Ort::ValueInfo> declarations_of(const std::vector<network::Port>& ports) {
  std::vector<Ort::ValueInfo> all;
  for (const network::Port& port : ports) {
    const Ort::TensorTypeAndShapeInfo about(
        port.whole ? ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64 : ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT, port.shape);
    all.emplace_back(port.name, Ort::TypeInfo::CreateTensorInfo(about.GetConst()).GetConst());
  }
  return all;
}

Ort::Model model_of(const network::Graph& design) {
  constexpr const char* contributed = "com.microsoft";
  Ort::Graph graph;
  std::vector<Ort::ValueInfo> inputs = declarations_of(design.inputs);
  std::vector<Ort::ValueInfo> outputs = declarations_of(design.outputs);
  graph.SetInputs(inputs);
  graph.SetOutputs(outputs);
  for (const auto& [name, tensor] : design.constants) {
    Ort::Value value = tensor.integers.empty() ? copy_as<float>(tensor.shape, tensor.floats)
                                               : copy_as<std::int64_t>(tensor.shape, tensor.integers);
    graph.AddInitializer(name, value, false);
  }
  for (const network::Graph::Node& one : design.nodes) {
    std::vector<Ort::OpAttr> attributes;
    for (const auto& [name, value] : one.attributes) attributes.push_back(std::visit(ToAttribute{name.c_str()}, value));
    Ort::Node node(one.operation, one.contributed ? contributed : "", one.output, one.inputs, {one.output}, attributes);
    graph.AddNode(node);
  }
  Ort::Model model(std::vector<Ort::Model::DomainOpsetPair>{{"", 20}, {contributed, 1}});
  model.AddGraph(graph);
  return model;
}

void run_on_zeros(const network::Session& session, Context context) {
  network::Tensors inputs;
  for (auto [name, shape, whole] : session.signature().inputs) {
    std::ranges::replace(shape, -1, 1);
    const std::int64_t count = network::element_count(shape);
    inputs[name] = whole ? Tensor::of_integers(shape, std::vector<std::int64_t>(count))
                         : Tensor::of(shape, std::vector<float>(count));
  }
  session.run(inputs, {}, context);
}

}  // namespace

std::shared_ptr<const network::Session> open_session(const network::Graph& graph, SessionPlace place,
                                                     Context& context) try {
  const Ort::Env& environment = ort_environment();
  const auto session =
      std::make_shared<const OrtSession>(Ort::Session(environment, model_of(graph), options_for(place)), place);
  if (place.gpu) run_on_zeros(*session, context.quiet());
  return session;
} catch (const Ort::Exception& error) {
  throw_for(error, place);
}

std::shared_ptr<const network::Session> open_session(const Path& onnx_file, SessionPlace place) try {
  const Ort::Env& environment = ort_environment();
  return std::make_shared<const OrtSession>(Ort::Session(environment, onnx_file.c_str(), options_for(place)), place);
} catch (const Ort::Exception& error) {
  throw_for(error, place);
}

}  // namespace tessera::io
