// The prompt encoder and the mask decoder.
#include <numbers>

#include "core/base/text.hpp"
#include "core/network/sam.hpp"

namespace tessera::network::sam {
namespace {

class MaskDecoder {
 public:
  MaskDecoder(Builder& net, std::int64_t side) : net_(net), side_(side), cells_(side / 16) {}

  void build() {
    const Builder::Term embedding = net_.input({"embedding", {1, cells_, cells_, width}});
    image_ = net_.reshape(net_.add(embedding, dense_prompt()), {1, cells_ * cells_, width});
    places_ = cell_places();
    first_tokens_ =
        net_.concatenate({net_.weight("mask_decoder.obj_score_token.weight", {1, 1, width}),
                          net_.weight("mask_decoder.iou_token.weight", {1, 1, width}),
                          net_.weight("mask_decoder.mask_tokens.weight", {1, mask_count, width}), sparse_prompts(),
                          net_.weight("prompt_encoder.not_a_point_embed.weight", {1, 1, width})},
                         1);
    tokens_ = first_tokens_;
    add_two_way_block(0);
    add_two_way_block(1);
    look_at_image("mask_decoder.transformer.final_attn_token_to_image",
                  "mask_decoder.transformer.layer_norm_final_attn");
    add_outputs();
  }

 private:
  /// The transformer's layer norms have PyTorch's usual epsilon, and those between convolutions a smaller one.
  static constexpr float token_epsilon = 1e-5F, picture_epsilon = 1e-6F;
  static constexpr std::int64_t first_mask_token = 2;

  /// Random Fourier features of x and y from -1 to 1.
  Builder::Term encoded(const Builder::Term& places) {
    const Builder::Term turns =
        net_.apply("MatMul", {places, net_.weight("shared_image_embedding.positional_embedding")});
    return net_.sines_and_cosines(net_.multiply(turns, net_.number(2 * std::numbers::pi_v<float>)));
  }

  Builder::Term cell_places() {
    const auto middle = [this](std::int64_t cell) {
      return static_cast<float>(2 * cell + 1) / static_cast<float>(cells_) - 1;
    };
    std::vector<float> places;
    for (std::int64_t cell = 0; cell < cells_ * cells_; ++cell)
      places.insert(places.end(), {middle(cell % cells_), middle(cell / cells_)});
    return encoded(net_.constant(Tensor::of({1, cells_ * cells_, 2}, places)));
  }

  Builder::Term sparse_prompts() {
    const Builder::Term points = net_.input({"points", {1, -1, 2}});
    const Builder::Term kinds = net_.input({"kinds", {1, -1}, true});
    const Builder::Term centred =
        net_.add(net_.multiply(points, net_.number(2 / static_cast<float>(side_))), net_.number(-1));
    const Builder::Term has_place = net_.apply("Gather", {net_.constant(Tensor::of({5, 1}, {1, 1, 1, 1, 0})), kinds});
    const Builder::Term by_kind = net_.concatenate(
        {net_.weight("prompt_encoder.point_embed.weight"), net_.weight("prompt_encoder.not_a_point_embed.weight")}, 0);
    return net_.add(net_.multiply(encoded(centred), has_place), net_.apply("Gather", {by_kind, kinds}));
  }

  Builder::Term dense_prompt() {
    const std::string layers = "prompt_encoder.mask_embed.";
    Builder::Term mask = net_.input({"earlier", {1, 1, 4 * cells_, 4 * cells_}});
    for (int layer = 1; layer <= 2; ++layer) {
      const Builder::Term halved =
          net_.convolution(layer == 1 ? mask : net_.channels_first(mask), text("{}conv{}", layers, layer), 2, 0);
      mask = net_.gelu(net_.layer_norm(halved, text("{}layer_norm{}", layers, layer), picture_epsilon));
    }
    const Builder::Term is_given = net_.input({"has_earlier", {1}});
    const Builder::Term is_missing = net_.apply("Sub", {net_.number(1), is_given});
    return net_.add(net_.multiply(net_.linear(mask, layers + "conv3"), is_given),
                    net_.multiply(net_.weight("prompt_encoder.no_mask_embed.weight"), is_missing));
  }

  Builder::Term attend(const std::string& layer, const Builder::Term& queries, const Builder::Term& keys,
                       const Builder::Term& values) {
    const std::int64_t inner = net_.shape_of(layer + ".q_proj.weight").at(0);
    const Builder::Term attended =
        net_.attention(net_.linear(queries, layer + ".q_proj"), net_.linear(keys, layer + ".k_proj"),
                       net_.linear(values, layer + ".v_proj"), {8, inner, inner});
    return net_.linear(attended, layer + ".o_proj");
  }

  Builder::Term placed_tokens() { return net_.add(tokens_, first_tokens_); }

  void look_at_image(const std::string& layer, const std::string& norm) {
    const Builder::Term seen = attend(layer, placed_tokens(), net_.add(image_, places_), image_);
    tokens_ = net_.layer_norm(net_.add(tokens_, seen), norm, token_epsilon);
  }

  /// The first block's self-attention has neither places nor a residual.
  void add_two_way_block(int number) {
    const std::string block = text("mask_decoder.transformer.layers.{}.", number);
    const Builder::Term own = number == 0 ? tokens_ : placed_tokens();
    const Builder::Term mixed = attend(block + "self_attn", own, own, tokens_);
    tokens_ = net_.layer_norm(number == 0 ? mixed : net_.add(tokens_, mixed), block + "layer_norm1", token_epsilon);
    look_at_image(block + "cross_attn_token_to_image", block + "layer_norm2");
    const Builder::Term wide = net_.relu(net_.linear(tokens_, block + "mlp.proj_in"));
    tokens_ = net_.layer_norm(net_.add(tokens_, net_.linear(wide, block + "mlp.proj_out")), block + "layer_norm3",
                              token_epsilon);
    const Builder::Term told =
        attend(block + "cross_attn_image_to_token", net_.add(image_, places_), placed_tokens(), tokens_);
    image_ = net_.layer_norm(net_.add(image_, told), block + "layer_norm4", token_epsilon);
  }

  /// A perceptron of three layers on some of the tokens.
  Builder::Term head(const std::string& layers, std::int64_t first, std::int64_t count = 1) {
    Builder::Term x = net_.slice(tokens_, 1, first, first + count);
    for (const char* hidden : {".proj_in", ".layers.0"}) x = net_.relu(net_.linear(x, layers + hidden));
    return net_.linear(x, layers + ".proj_out");
  }

  Builder::Term upscaled_image() {
    const Builder::Term fine8 = net_.input({"fine8", {1, 2 * cells_, 2 * cells_, 64}});
    const Builder::Term fine4 = net_.input({"fine4", {1, 4 * cells_, 4 * cells_, 32}});
    Builder::Term x = net_.add(net_.upsampling(image_, "mask_decoder.upscale_conv1", cells_), fine8);
    x = net_.gelu(net_.layer_norm(x, "mask_decoder.upscale_layer_norm", picture_epsilon));
    return net_.gelu(net_.add(net_.upsampling(x, "mask_decoder.upscale_conv2", 2 * cells_), fine4));
  }

  void add_outputs() {
    std::vector<Builder::Term> filters;
    for (std::int64_t mask = 0; mask < mask_count; ++mask)
      filters.push_back(head(text("mask_decoder.output_hypernetworks_mlps.{}", mask), first_mask_token + mask));
    const Builder::Term logits = net_.apply(
        "Gemm",
        {net_.reshape(net_.concatenate(filters, 1), {mask_count, 32}), net_.reshape(upscaled_image(), {-1, 32})},
        {{"transB", std::int64_t{1}}});
    net_.output(logits, {"masks", {mask_count, 4 * cells_, 4 * cells_}});
    net_.output(net_.apply("Sigmoid", {head("mask_decoder.iou_prediction_head", 1)}), {"scores", {mask_count}});
    net_.output(head("object_pointer_proj", first_mask_token, mask_count), {"pointers", {mask_count, width}});
    net_.output(head("mask_decoder.pred_obj_score_head", 0), {"present", {1}});
  }

  Builder& net_;
  std::int64_t side_, cells_;
  Builder::Term image_, places_, tokens_;
  Builder::Term first_tokens_;  ///< They stand for the places of the tokens in every block.
};

}  // namespace

Design decoder(std::int64_t side) {
  return {text("SAM's decoder for {}", side), sam_weights, [side](Builder& net) { MaskDecoder(net, side).build(); },
          150'000'000};
}

}  // namespace tessera::network::sam
