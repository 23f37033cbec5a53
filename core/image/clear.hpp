#pragma once

#include "core/base/expression.hpp"
#include "core/image/image.hpp"

namespace tessera {

/// `image` with no data, besides what it lacked before, wherever a condition is false or has no value. The variables
/// are the channels of `values`, which has the same size and frames.
Image only_where(Image image, const Expression& condition, const Image& values);

}  // namespace tessera
