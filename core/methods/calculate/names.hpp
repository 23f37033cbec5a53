// What the names in an expression over bands stand for.
#pragma once

#include "core/methods/calculate/calculate.hpp"
#include "core/task/data.hpp"

namespace tessera::calculate {

/// The indices that can be used by name.
std::vector<std::string> preset_names();

/// Reads an expression over the bands of some images, which are brought onto the grid of the first, and works it out.
///
/// The inputs are a, b, c and so on, and are also called by the names of their files. A band is called by its name or
/// its part of the spectrum, with `b.` in front for another input than the first that has it; or `a.2` by its number;
/// or `b7` by its number among the bands of all inputs. Throws Error for a name that is none of these.
/// `frame`, `time` and `bvalue` are those of each frame.
Calculated calculated(const std::string& words, const std::vector<NamedData>& inputs, Engines engines,
                      std::vector<std::string>& warnings, Context& context);

/// Reads a condition on each voxel alone. Its variables are the channels of an image with the bands of `described`,
/// whose samples are not read. Throws UsageError for bad syntax, and Error for a name that is no band.
Expression condition_on(const std::string& words, const Image& described);

/// The condition that is true where a Sentinel-2 SCL or a Landsat QA_PIXEL band shows no cloud, cirrus or shadow.
/// Nothing if there is no band of those names.
std::optional<std::string> usual_cloud_mask(const std::vector<std::string>& bands);

}  // namespace tessera::calculate
