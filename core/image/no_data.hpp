#pragma once

#include "core/image/image.hpp"

namespace tessera {

/// `image` with no data, besides what it lacked before, wherever a channel holds its declared value, in every frame.
///
/// There is one exception. Where a band's ordinary whole numbers run right up to that value, as with shadows clipped to
/// 0, a few of them will equal it. Those pixels keep their data as long as another band has some.
Image with_no_data(Image image, const std::vector<std::optional<double>>& of_channel);

/// The same with one value for all channels.
Image with_no_data(Image image, double value);

/// For formats that have no mask: floats with NaN wherever there is no data. An image with no mask stays as it is.
Image with_gaps_as_nan(const Image& image);

/// For work on each band alone. If some voxels of the first frame lack only some of their bands, this gives floats with
/// no mask, and with NaN in just those bands. Any other image stays as it is.
Image with_gaps_by_band(const Image& image);

}  // namespace tessera
