// A network as a list of ONNX operators (opset 20), which any runtime could be given.
#pragma once

#include <variant>

#include "core/network/tensor.hpp"

namespace tessera::network {

struct Port {
  std::string name;
  Shape shape;
  bool whole = false;  ///< Its values are integers.
};

struct Graph {
  using Attributes = std::map<std::string, std::variant<std::int64_t, float, Shape, std::string>>;

  struct Node {
    std::string operation;
    std::vector<std::string> inputs;
    std::string output;
    Attributes attributes;
    bool contributed = false;  ///< It is one of ONNX Runtime's own, from the domain com.microsoft.
  };

  std::vector<Port> inputs, outputs;
  Tensors constants;
  std::vector<Node> nodes;  ///< Each comes after those that it reads.
};

}  // namespace tessera::network
