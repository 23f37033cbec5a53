#include "core/methods/predict/layout.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/storage_order.hpp"
#include "core/labels/label_sums.hpp"

namespace tessera::predict {
namespace {

/// An axis for each letter, which names the side of the patient that it runs towards.
std::vector<network::GridAxis> axes_towards(const std::string& letters, const Image& image) {
  const StorageOrder order(image);
  std::vector<network::GridAxis> axes;
  for (const char letter : letters) {
    const auto place = static_cast<int>(std::string_view("LRPASI").find(letter));
    axes.push_back(
        network::grid_axis(image.size(), order.axis_for(place / 2), order.is_reversed(place / 2) != (place % 2 == 1)));
  }
  return axes;
}

/// Those of the network's tensor.
std::vector<network::GridAxis> axes_for(const Image& image, std::size_t rank, const std::string& orientation) {
  if (!orientation.empty() && orientation.size() != rank)
    throw Error(
        text("the orientation {} has {} letters, and the network {} axes", orientation, orientation.size(), rank));
  if (image.size().z > 1) return axes_towards(!orientation.empty() ? orientation : rank == 3 ? "SPL" : "PL", image);
  if (rank == 3) throw Error("the network takes volumes, and the image is 2D");
  const std::vector<network::GridAxis> named = axes_towards(orientation, image);
  const network::Grid upright = network::upright_slices(image, 2);
  const bool is_in_slice = !named.empty() && named[0].along != 2 && named[1].along != 2;
  return is_in_slice ? named : std::vector{upright[1], upright[2]};
}

template <class T>
std::optional<T> for_axis(const std::vector<T>& given, std::size_t axis, std::size_t rank, const char* key) {
  if (given.size() > 1 && given.size() != rank)
    throw Error(text("the network has {} axes, and its {} has {} numbers", rank, key, given.size()));
  return given.empty() ? std::nullopt : std::optional(given[given.size() == 1 ? 0 : axis]);
}

int cells_along(const Image& image, int along, std::optional<double> spacing) {
  const VoxelSides own = voxel_sides(image);
  const double factor = spacing && own.unit != "px" ? own.lengths[along] / *spacing : 1;
  if (factor > 32)
    throw Error(text("the network is for voxels of {:g} {}, and the image's are {:.3g}", spacing.value_or(0), own.unit,
                     own.lengths[along]));
  // Interpolating for so little would only blur.
  return std::abs(factor - 1) < 0.01 ? image.size()[along]
                                     : std::max(1, static_cast<int>(std::lround(image.size()[along] * factor)));
}

/// A network that takes any size gets one that it can halve five times.
int window_along(std::int64_t fixed, std::optional<int> given, int cells, std::size_t rank) {
  if (fixed > 0) return static_cast<int>(fixed);
  return given.value_or(std::min(rank == 3 ? 128 : 512, ceil_div(cells, 32) * 32));
}

std::vector<int> starts_along(int cells, int window, double overlap) {
  if (cells <= window) return {(cells - window) / 2};
  const int steps = static_cast<int>(std::ceil((cells - window) / std::max(1.0, window * (1 - overlap))));
  std::vector<int> starts;
  for (int step = 0; step <= steps; ++step)
    starts.push_back(static_cast<int>(std::lround(1.0 * (cells - window) * step / steps)));
  return starts;
}

}  // namespace

InputForm InputForm::of(const network::Signature& signature) {
  if (signature.inputs.size() != 1 || signature.outputs.empty())
    throw Error(text("the network has {} inputs, and predict gives only one, the image", signature.inputs.size()));
  const auto& [name, shape, whole] = signature.inputs[0];
  if (shape.size() < 4 || shape.size() > 5 || shape[0] > 1 || whole)
    throw Error(
        text("the network's input {} must be floats, for a batch of one image with channels and 2 or 3 axes", name));
  constexpr std::int64_t most_channels = 16;
  const auto is_few = [](std::int64_t length) { return length > 0 && length <= most_channels; };
  const bool is_last = is_few(shape.back()) && !is_few(shape[1]);
  InputForm form{
      {shape.begin() + (is_last ? 1 : 2), shape.end() - (is_last ? 1 : 0)}, is_last ? shape.back() : shape[1], is_last};
  // Unpadded convolutions, as in the first U-Net, leave a rim. Half the size is a coarser grid instead.
  const network::Shape& given = signature.outputs[0].shape;
  const std::int64_t side = given.size() < 3 ? -1 : given[given.size() - 2];
  const std::int64_t own = shape[shape.size() - 2];
  if (side > own / 2 && side < own && (own - side) % 2 == 0) form.margin = static_cast<int>(own - side) / 2;
  return form;
}

Layout layout_for(const Image& image, const InputForm& form, const Convention& convention) {
  const std::size_t rank = form.sides.size();
  const std::vector<network::GridAxis> axes = axes_for(image, rank, convention.orientation);
  const std::size_t first = rank == 2 && image.size().z > 1 ? 1 : 0;
  const int thin = 3 - axes[0].along - axes[1].along;
  Layout layout{{network::GridAxis{thin}, network::GridAxis{thin}, network::GridAxis{thin}}};
  layout.cells.fill(image.size()[thin]);
  layout.window.fill(1);
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const int cells = cells_along(image, axes[axis].along, for_axis(convention.spacing, axis, rank, "spacing"));
    layout.sides.push_back(window_along(form.sides[axis] - 2L * form.margin,
                                        for_axis(convention.window, axis, rank, "window"), cells, rank));
    layout.cells.at(first + axis) = cells;
    layout.window.at(first + axis) = static_cast<int>(layout.sides.back());
    layout.grid.at(first + axis) = axes[axis];
    layout.grid.at(first + axis).step *= 1.0 * image.size()[axes[axis].along] / cells;
  }
  for (std::size_t axis = 0; axis < 3; ++axis)
    layout.starts.at(axis) = starts_along(layout.cells.at(axis), layout.window.at(axis), convention.overlap);
  return layout;
}

}  // namespace tessera::predict
