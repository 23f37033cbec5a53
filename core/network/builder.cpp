#include "core/network/builder.hpp"

#include <cmath>
#include <numeric>

#include "core/cpu/parallel.hpp"

namespace tessera::network {

using Term = Builder::Term;

Term Builder::input(Port port) { return graph_.inputs.emplace_back(std::move(port)).name; }

void Builder::output(const Term& term, Port port) {
  reshape(term, port.shape);
  graph_.nodes.back().output = port.name;
  graph_.outputs.push_back(std::move(port));
}

Term Builder::constant(Tensor tensor) { return graph_.constants.emplace(fresh_name(), std::move(tensor)).first->first; }

Term Builder::weight(const std::string& name, const Shape& shape) {
  Tensor tensor = weights_.at(name);
  if (!shape.empty()) tensor.shape = shape;
  return constant(std::move(tensor));
}

Term Builder::apply(const std::string& operation, std::vector<Term> inputs, Graph::Attributes attributes) {
  graph_.nodes.push_back({operation, std::move(inputs), fresh_name(), std::move(attributes)});
  return graph_.nodes.back().output;
}

Term Builder::slice(const Term& x, std::int64_t axis, std::int64_t begin, std::int64_t end) {
  return apply("Slice", {x, list({begin}), list({end}), list({axis})});
}

Term Builder::concatenate(std::vector<Term> parts, std::int64_t axis) {
  return apply("Concat", std::move(parts), {{"axis", axis}});
}

Term Builder::sines_and_cosines(const Term& angles) {
  return concatenate({apply("Sin", {angles}), apply("Cos", {angles})}, -1);
}

Term Builder::layer_norm(const Term& x, const std::string& layer, float epsilon) {
  return apply("LayerNormalization", {x, weight(layer + ".weight"), weight(layer + ".bias")}, {{"epsilon", epsilon}});
}

Term Builder::linear(const Term& x, const std::string& layer, std::vector<std::int64_t> outputs) {
  const Tensor& stored = weights_.at(layer + ".weight");
  const std::int64_t width = stored.shape.at(1);
  if (outputs.empty()) {
    outputs.resize(stored.shape[0]);
    std::iota(outputs.begin(), outputs.end(), 0);
  }
  const std::int64_t count = std::ssize(outputs);
  // PyTorch keeps a row for each output, and a product from the right needs a column.
  std::vector<float> matrix(width * count);
  parallel_for(count, 32, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t in = 0; in < width; ++in) {
      for (std::int64_t out = begin; out < end; ++out)
        matrix[in * count + out] = stored.floats[outputs[out] * width + in];
    }
  });
  std::vector<float> bias;
  const Tensor& all_biases = weights_.at(layer + ".bias");
  for (const std::int64_t out : outputs) bias.push_back(all_biases.floats[out]);
  const Term product = apply("MatMul", {x, constant(Tensor::of({width, count}, std::move(matrix)))});
  return add(product, constant(Tensor::of({count}, std::move(bias))));
}

Term Builder::convolution(const Term& x, const std::string& layer, std::int64_t stride, std::int64_t padding,
                          std::int64_t groups) {
  return channels_last(apply("Conv", {x, weight(layer + ".weight"), weight(layer + ".bias")},
                             {{"strides", Shape(2, stride)}, {"pads", Shape(4, padding)}, {"group", groups}}));
}

Term Builder::upsampling(const Term& x, const std::string& layer, std::int64_t side) {
  const Tensor& stored = weights_.at(layer + ".weight");
  const std::int64_t width = stored.shape.at(0);
  const std::int64_t channels = stored.shape.at(1);
  // With the four places before the channels, whole rows can be moved to where they belong.
  std::vector<float> matrix(stored.floats.size());
  for (std::int64_t i = 0; i < std::ssize(matrix); ++i) {
    const std::int64_t in = i / (4 * channels);
    const std::int64_t place = i / channels % 4;
    matrix[i] = stored.floats[(in * channels + i % channels) * 4 + place];
  }
  const Term product = apply("MatMul", {x, constant(Tensor::of({width, 4 * channels}, std::move(matrix)))});
  const Term rows = transpose(reshape(product, {side, side, 2, 2 * channels}), {0, 2, 1, 3});
  return add(reshape(rows, {1, 2 * side, 2 * side, channels}), weight(layer + ".bias"));
}

Term Builder::max_pool(const Term& x, std::int64_t side, std::int64_t channels) {
  const auto larger_half = [this](const Term& all, std::int64_t width) {
    const Term pairs = reshape(all, {-1, 2 * width});
    return apply("Max", {slice(pairs, 1, 0, width), slice(pairs, 1, width, 2 * width)});
  };
  return reshape(larger_half(larger_half(x, side * channels), channels), {-1, side / 2, side / 2, channels});
}

Term Builder::resize(const Term& x, std::int64_t channels, std::int64_t side, const std::string& mode) {
  return apply("Resize", {x, "", "", list({1, channels, side, side})}, {{"mode", mode}});
}

Term Builder::attention(const Term& queries, const Term& keys, const Term& values, Heads heads) {
  if (fused_attention_) {
    Term attended = apply("MultiHeadAttention", {queries, keys, values}, {{"num_heads", heads.count}});
    graph_.nodes.back().contributed = true;
    return attended;
  }
  const auto by_head = [&](const Term& x, std::int64_t width, const Shape& order) {
    return transpose(reshape(x, {heads.batch, -1, heads.count, width / heads.count}), order);
  };
  const float scale = std::sqrt(static_cast<float>(heads.count) / static_cast<float>(heads.key_width));
  const Term scaled = multiply(by_head(queries, heads.key_width, {0, 2, 1, 3}), number(scale));
  const Term shares = apply("Softmax", {apply("MatMul", {scaled, by_head(keys, heads.key_width, {0, 2, 3, 1})})});
  const Term attended = apply("MatMul", {shares, by_head(values, heads.value_width, {0, 2, 1, 3})});
  return reshape(transpose(attended, {0, 2, 1, 3}), {heads.batch, -1, heads.value_width});
}

}  // namespace tessera::network
