// What carries an object from one slice or frame to the next.
#include <cmath>
#include <numbers>

#include "core/base/text.hpp"
#include "core/network/sam.hpp"

namespace tessera::network::sam {
namespace {

/// The periods of all encodings of places and times run from 1 up to this.
constexpr double longest_period = 10'000;

/// That of the pair to which one of `count` channels belongs.
double period_of(std::int64_t channel, std::int64_t count) {
  return std::pow(longest_period, static_cast<double>(channel - channel % 2) / static_cast<double>(count));
}

/// For each cell of a square: the channels that `value(x, y, channel)` gives.
template <class Value>
Tensor table_of_cells(std::int64_t cells, std::int64_t channels, const Value& value) {
  std::vector<float> all;
  for (std::int64_t y = 0; y < cells; ++y) {
    for (std::int64_t x = 0; x < cells; ++x) {
      for (std::int64_t channel = 0; channel < channels; ++channel)
        all.push_back(static_cast<float>(value(static_cast<double>(x), static_cast<double>(y), channel)));
    }
  }
  return Tensor::of({cells * cells, channels}, std::move(all));
}

/// Half of the channels are for the row and half for the column, with sines and cosines by turns.
Tensor sinusoidal_places(std::int64_t cells, std::int64_t channels, double factor) {
  const std::int64_t half = channels / 2;
  return table_of_cells(cells, channels, [=](double x, double y, std::int64_t channel) {
    const double turn = ((channel < half ? y : x) + 1) / static_cast<double>(cells);
    const double angle = 2 * std::numbers::pi * turn / period_of(channel % half, half);
    return factor * (channel % 2 == 0 ? std::sin(angle) : std::cos(angle));
  });
}

/// The encoder has added what marks a picture as one without memories.
Builder::Term plain_features(Builder& net, std::int64_t cells) {
  return net.apply("Sub", {net.input({"embedding", {1, cells, cells, width}}), net.weight("no_memory_embedding")});
}

void build_memory_encoder(Builder& net, std::int64_t side) {
  constexpr float epsilon = 1e-6F;
  const std::int64_t cells = side / 16;
  const Builder::Term logits = net.resize(net.input({"mask", {1, 1, 4 * cells, 4 * cells}}), 1, side, "linear");
  const Builder::Term chances = net.apply("Sigmoid", {net.multiply(logits, net.input({"sharpness", {1}}))});
  Builder::Term mask = net.add(net.multiply(chances, net.number(20)), net.number(-10));
  for (int number = 0; number < 4; ++number) {
    const std::string layer = text("memory_encoder.mask_downsampler.layers.{}.", number);
    const Builder::Term halved = net.convolution(number == 0 ? mask : net.channels_first(mask), layer + "conv", 2, 1);
    mask = net.gelu(net.layer_norm(halved, layer + "layer_norm", epsilon));
  }
  Builder::Term x = net.add(net.linear(plain_features(net, cells), "memory_encoder.feature_projection"),
                            net.linear(mask, "memory_encoder.mask_downsampler.final_conv"));
  for (int number = 0; number < 2; ++number) {
    const std::string layer = text("memory_encoder.memory_fuser.layers.{}.", number);
    const Builder::Term spread = net.convolution(net.channels_first(x), layer + "depthwise_conv", 1, 3, width);
    const Builder::Term wide =
        net.linear(net.layer_norm(spread, layer + "layer_norm", epsilon), layer + "pointwise_conv1");
    x = net.add(x, net.multiply(net.linear(net.gelu(wide), layer + "pointwise_conv2"), net.weight(layer + "scale")));
  }
  net.output(net.linear(x, "memory_encoder.projection"), {"memory", {1, cells * cells, memory_width}});
}

class MemoryAttention {
 public:
  MemoryAttention(Builder& net, std::int64_t side) : net_(net), cells_(side / 16) {}

  void build() {
    add_rotations();
    add_memories();
    x_ = net_.add(net_.reshape(plain_features(net_, cells_), {1, cells_ * cells_, width}),
                  net_.constant(sinusoidal_places(cells_, width, 0.1)));
    for (int number = 0; number < 4; ++number) add_layer(text("memory_attention.layers.{}.", number));
    net_.output(norm("memory_attention.layer_norm"), {"recalled", {1, cells_, cells_, width}});
  }

 private:
  /// Rotary places (Su et al. 2024) turn each pair of channels: the first half by the column, the second by the row.
  void add_rotations() {
    const auto angle = [](double x, double y, std::int64_t channel) {
      return (channel < width / 2 ? x : y) / period_of(channel % (width / 2), width / 2);
    };
    cosines_ = net_.constant(table_of_cells(
        cells_, width, [&](double x, double y, std::int64_t channel) { return std::cos(angle(x, y, channel)); }));
    signed_sines_ = net_.constant(table_of_cells(cells_, width, [&](double x, double y, std::int64_t channel) {
      return std::sin(angle(x, y, channel)) * (channel % 2 == 0 ? -1 : 1);
    }));
  }

  /// A projection with its pairs turned. Each channel's partner comes from the same layer with its outputs swapped.
  Builder::Term rotated(const Builder::Term& x, const std::string& layer) {
    std::vector<std::int64_t> partners;
    for (std::int64_t channel = 0; channel < width; ++channel) partners.push_back(channel ^ 1);
    const Builder::Term own = net_.multiply(net_.linear(x, layer), cosines_);
    return net_.reshape(net_.add(own, net_.multiply(net_.linear(x, layer, partners), signed_sines_)), {1, -1, width});
  }

  /// A pointer counts as several tokens of a memory's width.
  void add_memories() {
    constexpr double farthest_pointer = 15;
    const Builder::Term memories = net_.input({"memories", {-1, cells_ * cells_, memory_width}});
    const Builder::Term slots = net_.input({"slots", {-1}, true});
    const Builder::Term by_slot =
        net_.weight("memory_temporal_positional_encoding", {prompted_slot + 1, 1, memory_width});
    const Builder::Term placed = net_.add(memories, net_.constant(sinusoidal_places(cells_, memory_width, 1)));
    memory_keys_ = net_.add(placed, net_.apply("Gather", {by_slot, slots}));

    const Builder::Term pointers =
        net_.reshape(net_.input({"pointers", {-1, width}}), {-1, width / memory_width, memory_width});
    std::vector<float> rates;
    for (std::int64_t channel = 0; channel < width / 2; ++channel)
      rates.push_back(static_cast<float>(1 / (farthest_pointer * period_of(channel, width / 2))));
    const Builder::Term angles =
        net_.multiply(net_.input({"distances", {-1, 1}}), net_.constant(Tensor::of({width / 2}, rates)));
    const Builder::Term times =
        net_.linear(net_.sines_and_cosines(angles), "temporal_positional_encoding_projection_layer");
    pointer_keys_ = in_a_row(net_.add(pointers, net_.reshape(times, {-1, 1, memory_width})));
    values_ = net_.concatenate({in_a_row(memories), in_a_row(pointers)}, 1);
  }

  Builder::Term in_a_row(const Builder::Term& tokens) { return net_.reshape(tokens, {1, -1, memory_width}); }
  Builder::Term norm(const std::string& layer) { return net_.layer_norm(x_, layer, 1e-5F); }

  void add_layer(const std::string& layer) {
    const std::string own = layer + "self_attn.";
    const Builder::Term tokens = norm(layer + "layer_norm1");
    const Builder::Term mixed = net_.attention(rotated(tokens, own + "q_proj"), rotated(tokens, own + "k_proj"),
                                               net_.linear(tokens, own + "v_proj"), {1, width, width});
    x_ = net_.add(x_, net_.linear(mixed, own + "o_proj"));

    const std::string cross = layer + "cross_attn_image.";
    const Builder::Term keys =
        net_.concatenate({rotated(memory_keys_, cross + "k_proj"), net_.linear(pointer_keys_, cross + "k_proj")}, 1);
    // The shares of the values add up to 1, so these can be widened after the attention, which spares most of it.
    const Builder::Term recalled =
        net_.attention(rotated(norm(layer + "layer_norm2"), cross + "q_proj"), keys, values_, {1, width, memory_width});
    x_ = net_.add(x_, net_.linear(net_.linear(recalled, cross + "v_proj"), cross + "o_proj"));

    const Builder::Term wide = net_.relu(net_.linear(norm(layer + "layer_norm3"), layer + "linear1"));
    x_ = net_.add(x_, net_.linear(wide, layer + "linear2"));
  }

  Builder& net_;
  std::int64_t cells_;
  Builder::Term x_, cosines_, signed_sines_, memory_keys_, pointer_keys_, values_;
};

}  // namespace

Design memory_encoder(std::int64_t side) {
  return {text("SAM's memory encoder for {}", side), sam_weights,
          [side](Builder& net) { build_memory_encoder(net, side); }, 100'000'000};
}

Design memory_attention(std::int64_t side) {
  return {text("SAM's memory attention for {}", side), sam_weights,
          [side](Builder& net) { MemoryAttention(net, side).build(); }, 200'000'000};
}

}  // namespace tessera::network::sam
