#pragma once

#include "core/methods/objects/objects.hpp"

namespace tessera::objects {

/// A row for each object and date of a dated series: its `id` and fields, the `date`, its `pixels` and how many of them
/// are `clear_pixels`, and over those the mean and the deviation of each band and the indices of the means.
Table table_over_time(const Objects& objects, const Image& series, const std::stop_token& stop);

}  // namespace tessera::objects
