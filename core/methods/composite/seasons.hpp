// Composites as bands with names, and the seasons by which a series is segmented and classified.
#pragma once

#include "core/methods/composite/composite.hpp"
#include "core/task/task.hpp"

namespace tessera::composite {

/// Says what a composite's bands are: the series' own, or with seasons such as `ndvi_jan_feb`.
void name_bands(Composite& composite, const Image& series, const Plan& plan);

/// Lets a task take a dated series as one image: each band's median for every two months of the year, with the
/// NDVI of those where there is red and near infrared. A pixel that is clear on any date has all of those.
Task by_seasons(Task task, Compositor on_gpu);

}  // namespace tessera::composite
