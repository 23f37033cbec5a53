#include "core/methods/predict/scaling.hpp"

#include <numeric>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/spectral.hpp"
#include "core/image/summary.hpp"
#include "core/labels/label_sums.hpp"

namespace tessera::predict {
namespace {

int band_called(const std::string& name, const Image& image) {
  const std::vector<std::string> keys = band_keys(image);
  for (int band = 0; band < image.channels(); ++band) {
    if (in_lower_case(keys[band]) == in_lower_case(name) || name == std::to_string(band + 1)) return band;
  }
  if (const auto band = band_for(image, in_lower_case(name))) return *band;
  throw Error(text("the network needs the band {}, and the image has {}", name, listed(keys)));
}

std::vector<int> bands_for_network(const Image& image, std::int64_t channels, const Convention& convention,
                                   std::vector<std::string>& warnings) {
  std::vector<int> bands;
  for (const std::string& name : convention.bands) bands.push_back(band_called(name, image));
  if (!bands.empty() && channels > 0 && std::ssize(bands) != channels)
    throw Error(text("the network takes {} channels, and its description names {} bands", channels, bands.size()));
  if (!bands.empty()) return bands;
  if (channels == 3 && image.channels() != 2) {
    const std::array colours = image.channels() == 1 ? std::array{0, 0, 0} : natural_bands(image);
    const std::vector<std::string> keys = band_keys(image);
    if (colours != std::array{0, 1, 2} || image.channels() > 3)
      warnings.push_back(text("The network got the bands {}, {} and {} as red, green and blue.", keys[colours[0]],
                              keys[colours[1]], keys[colours[2]]));
    return {colours.begin(), colours.end()};
  }
  if (channels > 0 && channels != image.channels())
    throw Error(
        text("the network takes {} channel{}, and the image has {}; choose them with --bands, or add more with --stack",
             channels, channels == 1 ? "" : "s", image.channels()));
  bands.resize(image.channels());
  std::iota(bands.begin(), bands.end(), 0);
  return bands;
}

/// The values that become 0 and 1.
Interval measured_range(const Image& image, int band, const Convention& convention) {
  std::vector<float> values = scattered_values(image, 1 << 22, band);
  if (convention.nonzero) std::erase(values, 0.F);
  if (values.empty()) return {0, 1};
  const auto count = static_cast<double>(values.size());
  if (convention.z_score) {
    const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
    const auto add_square = [&](double sum, double value) { return sum + (value - mean) * (value - mean); };
    return {mean, mean + std::sqrt(std::accumulate(values.begin(), values.end(), 0.0, add_square) / count)};
  }
  const auto percentile = [&](double percent) {
    const auto place = values.begin() + std::lround(percent / 100 * (count - 1));
    std::ranges::nth_element(values, place);
    return static_cast<double>(*place);
  };
  const Interval wanted = convention.percentiles.value();
  const double low = percentile(wanted.low);
  return {convention.nonzero && wanted.low == 0 ? std::min(low, 0.0) : low, percentile(wanted.high)};
}

double for_channel(const std::vector<double>& given, std::size_t channel, std::size_t channels, double otherwise) {
  if (given.size() > 1 && given.size() < channels)
    throw Error(text("the network takes {} channels, and has a mean or a std for {}", channels, given.size()));
  return given.empty() ? otherwise : given[given.size() == 1 ? 0 : channel];
}

/// Points out a description that is in other units than the image.
void check_scaling(const Image& image, const network::Channel& channel, const Convention& convention,
                   std::vector<std::string>& warnings) {
  const double median = percentiles(image, 0.5, 0.5, channel.band).low;
  const Interval most = percentiles(image, 0.01, 0.99, channel.band);
  const double span = channel.range.high - channel.range.low;
  if (convention.range && (median > channel.range.high || (most.high > most.low && most.high - most.low < 0.02 * span)))
    warnings.push_back(
        text("The network's range is {:g} to {:g}, and most of the image's values lie from {:.4g} to {:.4g}. Check its "
             "units.",
             channel.range.low, channel.range.high, most.low, most.high));
  if ((convention.range || convention.percentiles) && (std::abs(channel.mean) > 2 || channel.deviation > 10))
    warnings.emplace_back(
        "The network's mean and std apply after the range has become 0 to 1, and look as if they were in the image's "
        "own units.");
}

/// Networks on this grid are nearly all trained on what FreeSurfer has conformed.
bool takes_conformed_heads(const InputForm& form) {
  return form.channels == 1 && form.sides == network::Shape{256, 256, 256};
}

}  // namespace

void assume_the_rest(Convention& convention, const InputForm& form, const Image& image,
                     std::vector<std::string>& warnings) {
  const bool is_volume = image.size().z > 1;
  std::vector<std::string> assumed;
  if (takes_conformed_heads(form) && convention.orientation.empty() && convention.spacing.empty() &&
      !convention.says_scaling()) {
    convention.orientation = "AIL";
    convention.spacing = {1};
    convention.percentiles = {0, 99.9};
    convention.nonzero = true;
    convention.keep_largest = true;
    assumed.emplace_back("a head as FreeSurfer conforms it (1 mm, AIL, 0 to 1), of which the largest piece is kept");
  }
  if (is_volume && convention.orientation.empty())
    assumed.emplace_back(form.sides.size() == 3 ? "the orientation SPL" : "axial slices (PL)");
  if (is_volume && convention.spacing.empty()) assumed.emplace_back("the image's own spacing");
  if (!convention.says_scaling() && image.type() == SampleType::uint8 && !is_volume) {
    convention.range = {0, 255};
    assumed.emplace_back("values divided by 255");
  } else if (!convention.says_scaling()) {
    convention.percentiles = {0.5, 99.5};
    assumed.emplace_back("values from 0 to 1 between the percentiles 0.5 and 99.5");
  }
  if (!assumed.empty())
    warnings.push_back(
        text("The network's description does not say what it expects, so it got {}. If it was trained on "
             "anything else the labels are wrong: describe it in a .json file of the same name.",
             joined(assumed, "; ")));
  const VoxelSides own = voxel_sides(image);
  if (!convention.spacing.empty() && own.unit != "px" && std::ranges::min(convention.spacing) > 20 * own.lengths.x)
    warnings.push_back(text("The network's spacing is {:g} {}, and the image's {:.3g}. Check its unit.",
                            convention.spacing[0], own.unit, own.lengths.x));
  if (!convention.spacing.empty() && own.unit == "px")
    warnings.emplace_back("The image has no scale, so it could not be brought to the network's spacing.");
}

std::vector<network::Channel> channels_for(const Image& image, const InputForm& form, const Convention& convention,
                                           std::vector<std::string>& warnings) {
  const std::vector<int> bands = bands_for_network(image, form.channels, convention, warnings);
  if (convention.is_for_bytes && image.type() != SampleType::uint8) {
    const double high = percentiles(image, 0.01, 0.99, bands[0]).high;
    if (high > 255 || high <= 2)
      throw Error(
          text("the network is for values from 0 to 255, and the image's reach {:.4g}; give their \"range\" in a "
               "description",
               high));
  }
  std::vector<network::Channel> channels;
  for (const int band : bands) {
    const bool is_measured = convention.z_score || convention.percentiles;
    Interval range = is_measured ? measured_range(image, band, convention)
                                 : convention.range.value_or(convention.clip.value_or(Interval{0, 1}));
    if (!(range.high > range.low)) range.high = range.low + 1;
    network::Channel own{.band = band,
                         .range = range,
                         .clipped = convention.range || convention.percentiles || convention.clip,
                         .mean = for_channel(convention.mean, channels.size(), bands.size(), 0),
                         .deviation = for_channel(convention.deviation, channels.size(), bands.size(), 1),
                         .skips_zero = convention.z_score && convention.nonzero};
    // Values that are only clipped keep their unit, and the mean and the deviation are in that.
    if (convention.clip) own.mean = (own.mean - range.low) / (range.high - range.low);
    if (convention.clip) own.deviation /= range.high - range.low;
    channels.push_back(own);
  }
  check_scaling(image, channels[0], convention, warnings);
  return channels;
}

}  // namespace tessera::predict
