// What the names in an expression over bands stand for.
#pragma once

#include "core/methods/calculate/calculate.hpp"
#include "core/task/data.hpp"

namespace tessera::calculate {

/// The indices that can be used by name.
std::vector<std::string> preset_names();

/// Gives the mean of a calculation over all voxels, or else a percentile.
using WholeImageStatistic = std::function<float(const Calculation&, std::optional<double> percentile)>;

/// Reads an expression over the bands of some images, which are brought onto the grid of the first. Its whole-image
/// statistics are worked out at once, over the voxels where the first has data.
///
/// The inputs are a, b, c and so on, and are also called by the names of their files. A band is called by its name or
/// its part of the spectrum, with `b.` in front for another input than the first that has it; or `a.2` by its number;
/// or `b7` by its number among the bands of all inputs. Throws Error for a name that is none of these.
Calculation read_calculation(const std::string& words, const std::vector<NamedData>& inputs,
                             const WholeImageStatistic& statistic, std::vector<std::string>& warnings);

}  // namespace tessera::calculate
