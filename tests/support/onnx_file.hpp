// Small segmentation networks as ONNX files, whose results can be worked out by hand.
#pragma once

#include <filesystem>
#include <map>

#include "core/network/tensor.hpp"

namespace tessera::test {

/// One convolution.
struct TinyNetwork {
  network::Shape input;  ///< Channels first, with -1 for any length.
  /// Classes x channels x the kernel's sides, which are odd.
  network::Tensor weights;
  std::vector<float> biases;
  bool channels_last = false;  ///< It takes and gives them so instead.
  std::string ending{};        ///< A last operator: Sigmoid, Softmax or ArgMax.
  std::map<std::string, std::string> metadata{};
  bool padded = true;  ///< Otherwise its output is smaller than its input.

  /// Class N is likeliest where the first channel, averaged over a square or cube of this side, is nearest to level N.
  static TinyNetwork of_levels(network::Shape input, const std::vector<float>& levels, int side = 1);

  void write(const std::filesystem::path& path) const;
};

}  // namespace tessera::test
