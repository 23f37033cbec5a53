#include "tests/support/onnx_file.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "tests/support/places.hpp"

namespace tessera::test {
namespace {

/// A message in the wire format of Protocol Buffers. The numbers of the fields are those of onnx.proto.
class Message {
 public:
  Message& number(int field, std::int64_t value) {
    add_varint(std::uint64_t{8} * field);
    add_varint(value);
    return *this;
  }

  Message& bytes(int field, std::string_view value) {
    add_varint(std::uint64_t{8} * field + 2);
    add_varint(value.size());
    wire_ += value;
    return *this;
  }

  Message& part(int field, const Message& inner) { return bytes(field, inner.wire_); }
  Message& append(const Message& more) {
    wire_ += more.wire_;
    return *this;
  }
  const std::string& wire() const { return wire_; }

 private:
  void add_varint(std::uint64_t value) {
    for (; value >= 0x80; value /= 0x80) wire_ += static_cast<char>(value % 0x80 + 0x80);
    wire_ += static_cast<char>(value);
  }

  std::string wire_;
};

constexpr int float_type = 1, int64_type = 7;

Message initializer(const std::string& name, const network::Shape& shape, std::span<const float> values) {
  Message tensor;
  for (const std::int64_t length : shape) tensor.number(1, length);
  return tensor.number(2, float_type)
      .bytes(8, name)
      .bytes(9, {reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

Message value_info(const std::string& name, int type, const network::Shape& shape) {
  Message axes;
  for (const std::int64_t length : shape) axes.part(1, length < 0 ? Message() : Message().number(1, length));
  return Message().bytes(1, name).part(2, Message().part(1, Message().number(1, type).part(2, axes)));
}

Message list_attribute(const std::string& name, const network::Shape& values) {
  Message attribute = Message().bytes(1, name).number(20, 7);
  for (const std::int64_t value : values) attribute.number(8, value);
  return attribute;
}

}  // namespace

TinyNetwork TinyNetwork::of_levels(network::Shape input, const std::vector<float>& levels, int side) {
  network::Shape shape(input.size(), side);
  shape[0] = std::ssize(levels);
  shape[1] = input[1];
  const std::int64_t each = network::element_count(shape) / shape[0];
  const std::int64_t taps = each / shape[1];
  std::vector<float> weights;
  std::vector<float> biases;
  for (const float level : levels) {
    for (std::int64_t i = 0; i < each; ++i) weights.push_back(i < taps ? 2 * level / static_cast<float>(taps) : 0);
    biases.push_back(-level * level);
  }
  return {std::move(input), network::Tensor::of(shape, weights), biases};
}

void TinyNetwork::write(const std::filesystem::path& path) const {
  Message graph = Message().bytes(2, "tiny");
  std::string last = "image";
  const auto add = [&](const std::string& operation, const Message& node) {
    const std::string output = last + "'";
    graph.part(1, Message().bytes(1, std::exchange(last, output)).bytes(2, output).bytes(4, operation).append(node));
  };
  network::Shape to_last(input.size());
  std::iota(to_last.begin(), to_last.end(), 0);
  network::Shape to_first = to_last;
  network::Shape declared = input;
  for (network::Shape* order : {&to_last, &declared}) std::rotate(order->begin() + 1, order->begin() + 2, order->end());
  std::rotate(to_first.begin() + 1, to_first.end() - 1, to_first.end());
  network::Shape pads;
  for (std::size_t i = 0; i < 2 * (input.size() - 2); ++i)
    pads.push_back(padded ? weights.shape[2 + i % (input.size() - 2)] / 2 : 0);

  if (channels_last) add("Transpose", Message().part(5, list_attribute("perm", to_first)));
  add("Conv", Message().bytes(1, "weights").bytes(1, "biases").part(5, list_attribute("pads", pads)));
  const Message over_classes = Message().part(5, Message().bytes(1, "axis").number(3, 1).number(20, 2));
  if (!ending.empty()) add(ending, ending == "Sigmoid" ? Message() : over_classes);
  if (channels_last) add("Transpose", Message().part(5, list_attribute("perm", to_last)));
  graph.part(5, initializer("weights", weights.shape, weights.floats))
      .part(5, initializer("biases", {std::ssize(biases)}, biases));
  graph.part(11, value_info("image", float_type, channels_last ? declared : input));
  graph.part(12, value_info(last, ending == "ArgMax" ? int64_type : float_type, network::Shape(input.size(), -1)));
  Message model = Message().number(1, 8).part(8, Message().number(2, 17)).part(7, graph);
  for (const auto& [key, value] : metadata) model.part(14, Message().bytes(1, key).bytes(2, value));
  write_text(path, model.wire());
}

}  // namespace tessera::test
