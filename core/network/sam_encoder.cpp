// Hiera, and the feature pyramid on top of it.
#include <numeric>

#include "core/base/text.hpp"
#include "core/network/sam.hpp"

namespace tessera::network::sam {
namespace {

struct Stage {
  int blocks;
  std::int64_t channels, heads, window;
};

constexpr std::array<Stage, 4> stages{{{1, 96, 1, 8}, {2, 192, 2, 4}, {7, 384, 4, 14}, {2, 768, 8, 7}}};
constexpr std::array global_blocks{5, 7, 9};
constexpr float hiera_epsilon = 1e-6F;

class Hiera {
 public:
  Hiera(Builder& net, std::int64_t picture_side) : net_(net), side_(picture_side / 4) {
    const std::string backbone = "vision_encoder.backbone.";
    const Builder::Term image = net.input({"image", {1, 3, picture_side, picture_side}});
    const std::int64_t windows = side_ / stages[0].window;
    const Builder::Term coarse = net.resize(net.weight(backbone + "pos_embed"), stages[0].channels, side_, "cubic");
    const Builder::Term fine =
        net.apply("Tile", {net.weight(backbone + "pos_embed_window"), net.list({1, 1, windows, windows})});
    x_ = net.add(net.convolution(image, backbone + "patch_embed.projection", 4, 3),
                 net.channels_last(net.add(coarse, fine)));
  }

  /// Adds the blocks of the next stage, and returns its features.
  Builder::Term add_stage(std::size_t index) {
    for (int block = 0; block < stages.at(index).blocks; ++block) {
      const bool halves = index > 0 && block == 0;
      add_block(stages.at(halves ? index - 1 : index), stages.at(index));
    }
    return x_;
  }

 private:
  /// A stage's first block still has the windows of the last, and pools its queries to half their side.
  void add_block(const Stage& from, const Stage& to) {
    const std::string block = text("vision_encoder.backbone.blocks.{}.", blocks_);
    const bool halves = from.channels != to.channels;
    std::int64_t window = std::ranges::count(global_blocks, blocks_) > 0 ? side_ : from.window;
    const std::int64_t windows = (side_ + window - 1) / window;
    ++blocks_;

    const Builder::Term normal = net_.layer_norm(x_, block + "layer_norm1", hiera_epsilon);
    const Builder::Term tokens = partitioned(normal, windows, window, from.channels);
    const auto third = [&](std::int64_t part) {
      std::vector<std::int64_t> outputs(to.channels);
      std::iota(outputs.begin(), outputs.end(), part * to.channels);
      return net_.linear(tokens, block + "attn.qkv", outputs);
    };
    Builder::Term queries = third(0);
    if (halves) {
      x_ = net_.max_pool(net_.linear(normal, block + "proj"), side_, to.channels);
      queries = net_.reshape(net_.max_pool(queries, window, to.channels), {windows * windows, -1, to.channels});
      window /= 2;
      side_ /= 2;
    }
    const Builder::Term keys = third(1);
    const Builder::Term attended =
        net_.attention(queries, keys, third(2), {to.heads, to.channels, to.channels, windows * windows});
    x_ = net_.add(x_, net_.linear(rejoined(attended, windows, window, to.channels), block + "attn.proj"));
    const Builder::Term wide =
        net_.linear(net_.layer_norm(x_, block + "layer_norm2", hiera_epsilon), block + "mlp.proj_in");
    x_ = net_.add(x_, net_.linear(net_.gelu(wide), block + "mlp.proj_out"));
  }

  /// Windows that reach past the picture are filled with zeros, which take part in the attention.
  Builder::Term partitioned(Builder::Term x, std::int64_t windows, std::int64_t window, std::int64_t channels) {
    const std::int64_t spare = windows * window - side_;
    if (spare > 0) x = net_.apply("Pad", {x, net_.list({0, 0, 0, 0, 0, spare, spare, 0})});
    const Builder::Term rows = net_.reshape(x, {windows, window, windows, window * channels});
    return net_.reshape(net_.transpose(rows, {0, 2, 1, 3}), {windows * windows, window * window, channels});
  }

  Builder::Term rejoined(const Builder::Term& tokens, std::int64_t windows, std::int64_t window,
                         std::int64_t channels) {
    const Builder::Term rows =
        net_.transpose(net_.reshape(tokens, {windows, windows, window, window * channels}), {0, 2, 1, 3});
    const Builder::Term all = net_.reshape(rows, {1, windows * window, windows * window, channels});
    return windows * window == side_ ? all : net_.slice(net_.slice(all, 1, 0, side_), 2, 0, side_);
  }

  Builder& net_;
  std::int64_t side_;  ///< Of `x_`.
  Builder::Term x_;
  int blocks_ = 0;
};

void build_encoder(Builder& net, std::int64_t side) {
  Hiera hiera(net, side);
  std::array<Builder::Term, stages.size()> levels;
  for (std::size_t stage = 0; stage < stages.size(); ++stage)
    levels.at(stage) = net.linear(hiera.add_stage(stage), text("vision_encoder.neck.convs.{}", 3 - stage));
  // The coarsest level is doubled by repeating its cells, which a broadcast does.
  const std::int64_t coarsest = side / 32;
  const Builder::Term merged = net.add(net.reshape(levels[2], {coarsest, 2, coarsest, 2, width}),
                                       net.reshape(levels[3], {coarsest, 1, coarsest, 1, width}));
  net.output(net.add(merged, net.weight("no_memory_embedding")), {"embedding", {1, side / 16, side / 16, width}});
  net.output(net.linear(levels[1], "mask_decoder.conv_s1"), {"fine8", {1, side / 8, side / 8, 64}});
  net.output(net.linear(levels[0], "mask_decoder.conv_s0"), {"fine4", {1, side / 4, side / 4, 32}});
}

}  // namespace

Design encoder(std::int64_t side) {
  return {text("SAM's encoder for {}", side), sam_weights, [side](Builder& net) { build_encoder(net, side); },
          400'000'000 + 500 * side * side};
}

}  // namespace tessera::network::sam
