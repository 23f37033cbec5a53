#include "core/network/dino.hpp"

#include "core/base/text.hpp"

namespace tessera::network::dino {
namespace {

constexpr float dino_epsilon = 1e-6F;
constexpr std::int64_t patch_count = std::int64_t{patches} * patches;

/// The class token, and then the patches. Their places were learnt on another grid, and are interpolated.
Builder::Term embedded_patches(Builder& net) {
  constexpr std::int64_t learnt = 37;
  constexpr std::int64_t side = std::int64_t{patches} * patch_side;
  const Builder::Term places = net.weight("embeddings.position_embeddings");
  const Builder::Term grid = net.reshape(net.slice(places, 1, 1, 1 + learnt * learnt), {1, learnt, learnt, width});
  const Builder::Term resized = net.channels_last(net.resize(net.channels_first(grid), width, patches, "cubic"));
  const Builder::Term image = net.input({"image", {1, 3, side, side}});
  const Builder::Term projected = net.convolution(image, "embeddings.patch_embeddings.projection", patch_side, 0);
  const Builder::Term first = net.add(net.weight("embeddings.cls_token"), net.slice(places, 1, 0, 1));
  return net.concatenate({first, net.reshape(net.add(projected, resized), {1, patch_count, width})}, 1);
}

Builder::Term transformer_block(Builder& net, Builder::Term x, const std::string& block) {
  const Builder::Term normal = net.layer_norm(x, block + "norm1", dino_epsilon);
  const auto projected = [&](const char* role) { return net.linear(normal, block + "attention.attention." + role); };
  const Builder::Term attended =
      net.attention(projected("query"), projected("key"), projected("value"), {6, width, width});
  const Builder::Term mixed = net.linear(attended, block + "attention.output.dense");
  x = net.add(x, net.multiply(mixed, net.weight(block + "layer_scale1.lambda1")));
  const Builder::Term wide = net.gelu(net.linear(net.layer_norm(x, block + "norm2", dino_epsilon), block + "mlp.fc1"));
  return net.add(x, net.multiply(net.linear(wide, block + "mlp.fc2"), net.weight(block + "layer_scale2.lambda1")));
}

void build_transformer(Builder& net) {
  Builder::Term x = embedded_patches(net);
  for (int block = 0; block < 12; ++block) x = transformer_block(net, x, text("encoder.layer.{}.", block));
  const Builder::Term normal = net.layer_norm(x, "layernorm", dino_epsilon);
  net.output(net.slice(normal, 1, 1, 1 + patch_count), {"features", {patches, patches, width}});
}

}  // namespace

Design encoder() { return {"DINOv2", dino_weights, build_transformer, 350'000'000}; }

}  // namespace tessera::network::dino
