// SAM on the tiles of one image.
#pragma once

#include "core/methods/prompt/objects.hpp"
#include "core/methods/prompt/tiles.hpp"
#include "core/network/sam.hpp"

namespace tessera::prompt {

/// One of the masks that the decoder gives.
struct Reading {
  network::Tensor logits;   ///< [1, 1, 4n, 4n].
  network::Tensor pointer;  ///< What stands for the object in other slices.
  float score = 0;          ///< The IoU that the network expects of it.
  bool present = true;
};

/// An object in the slice that it was marked in.
struct Outline {
  Tile tile;
  Reading reading;
  Patch patch;
};

class Segmenter {
 public:
  /// The context's cache keeps the image's embeddings for the next one. `frame` is the one that is marked, and `range`
  /// is as for `photograph_channels`.
  Segmenter(const Image& image, int frame, std::optional<Interval> range, network::Runtime& runtime, Device device,
            Context& context);

  /// The object, on the finest tile that does not cut it. Specks are dropped and pinholes are filled.
  Outline outline(const Marks& marks);

  /// `embedding`, `fine8` and `fine4` of a tile, on the device.
  network::Tensors embedding(const Tile& tile);

  /// Runs `work`. A GPU has room to make the embedding of the `next` tile meanwhile, if there is one.
  void looking_ahead(const std::optional<Tile>& next, const std::function<void()>& work);

  /// The decoder's best reading of an embedding that has been through the memory attention.
  Reading decode_unprompted(network::Tensors embedded, const Tile& tile);

  network::Tensors run(const network::Design& design, const network::Tensors& inputs,
                       const std::set<std::string>& resident = {});

  const Image& image() const { return image_; }

 private:
  struct Kept;

  network::Tensors embedding(const Tile& tile, Context& context);
  /// Each click is decoded with those before it, and with their logits.
  Reading decode(const Marks& marks, const Tile& tile);

  Image image_;
  network::Runtime& runtime_;
  Device device_;
  Context& context_;
  std::shared_ptr<Kept> kept_;
};

}  // namespace tessera::prompt
