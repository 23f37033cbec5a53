// The layers that vision transformers are made of, from weights as PyTorch names and stores them.
#pragma once

#include "core/network/graph.hpp"

namespace tessera::network {

/// Adds layers to a graph. Pictures have their channels last, so that nearly every layer is a matrix product.
/// A `layer` is the name of some weights, without ".weight" or ".bias".
class Builder {
 public:
  /// Stands for a tensor in the graph.
  using Term = std::string;

  /// The weights must outlive it. With `fused_attention`, no matrix of all pairs of tokens is ever held.
  Builder(const Tensors& weights, bool fused_attention) : weights_(weights), fused_attention_(fused_attention) {}

  Term input(Port port);
  void output(const Term& term, Port port);
  Graph finish() && { return std::move(graph_); }

  Term constant(Tensor tensor);
  Term number(float value) { return constant(Tensor::of({}, {value})); }
  Term list(const Shape& values) { return constant(Tensor::of_integers({std::ssize(values)}, values)); }
  /// In its own shape unless another is given.
  Term weight(const std::string& name, const Shape& shape = {});
  const Shape& shape_of(const std::string& name) const { return weights_.at(name).shape; }

  Term apply(const std::string& operation, std::vector<Term> inputs, Graph::Attributes attributes = {});
  Term add(const Term& a, const Term& b) { return apply("Add", {a, b}); }
  Term multiply(const Term& a, const Term& b) { return apply("Mul", {a, b}); }
  Term gelu(const Term& x) { return apply("Gelu", {x}); }
  Term relu(const Term& x) { return apply("Relu", {x}); }
  Term reshape(const Term& x, const Shape& shape) { return apply("Reshape", {x, list(shape)}); }
  Term transpose(const Term& x, const Shape& order) { return apply("Transpose", {x}, {{"perm", order}}); }
  Term channels_first(const Term& x) { return transpose(x, {0, 3, 1, 2}); }
  Term channels_last(const Term& x) { return transpose(x, {0, 2, 3, 1}); }
  Term slice(const Term& x, std::int64_t axis, std::int64_t begin, std::int64_t end);
  Term concatenate(std::vector<Term> parts, std::int64_t axis);
  /// The sines of some angles and then their cosines, along the last axis.
  Term sines_and_cosines(const Term& angles);

  Term layer_norm(const Term& x, const std::string& layer, float epsilon);
  /// A fully connected layer or a 1 x 1 convolution: all its outputs, or those that are listed.
  Term linear(const Term& x, const std::string& layer, std::vector<std::int64_t> outputs = {});
  /// It takes its channels first, as ONNX does, and gives them last.
  Term convolution(const Term& x, const std::string& layer, std::int64_t stride, std::int64_t padding,
                   std::int64_t groups = 1);
  /// A transposed convolution of 2 x 2 with that stride, of a square with this side.
  Term upsampling(const Term& x, const std::string& layer, std::int64_t side);
  /// Halves squares of this side.
  Term max_pool(const Term& x, std::int64_t side, std::int64_t channels);
  /// Resizes a square with its channels first as PyTorch does; `mode` is "linear" or "cubic".
  Term resize(const Term& x, std::int64_t channels, std::int64_t side, const std::string& mode);

  struct Heads {
    std::int64_t count, key_width, value_width;  ///< The widths are of all heads together.
    std::int64_t batch = 1;
  };
  /// Scaled dot-product attention (Vaswani et al. 2017), on tensors of batch x tokens x width.
  Term attention(const Term& queries, const Term& keys, const Term& values, Heads heads);

 private:
  Term fresh_name() { return "t" + std::to_string(graph_.nodes.size() + graph_.constants.size()); }

  const Tensors& weights_;
  bool fused_attention_;
  Graph graph_;
};

}  // namespace tessera::network
