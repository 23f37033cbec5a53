#include "io/formats/raster/series.hpp"

#include <cpl_conv.h>
#include <regex>

#include "core/base/text.hpp"
#include "core/cpu/memory.hpp"
#include "core/cpu/parallel.hpp"
#include "core/image/dates.hpp"
#include "core/image/spectral.hpp"
#include "io/formats/raster/georeference.hpp"

namespace tessera::io::gdal {
namespace {

constexpr const char *date_item = "ACQUISITIONDATETIME", *date_domain = "IMAGERY";

/// Exports often put the date, or the whole scene's name, into each band's name.
std::string without_date(const std::string& name) {
  static const std::regex dated(R"([-_ .]*(\d{4}-\d\d-\d\d|\d{8}(T\d{6})?)[-_ .]*)");
  return name.size() < 200 ? std::regex_replace(name, dated, "") : name;
}

bool are_alike(const BandSource& a, const BandSource& b) {
  // Landsat's sensors give the same light different numbers.
  if (a.wavelength > 0 && b.wavelength > 0) return std::abs(a.wavelength / b.wavelength - 1) < 0.045;
  return a.name.empty() || b.name.empty() || in_lower_case(a.name) == in_lower_case(b.name);
}

std::string bands_text(const BandSources& bands) { return listed(band_keys(described(bands)), 14); }

/// Puts a date's bands into the order of the `usual` ones.
void match_bands(DatedPlane& date, const DatedPlane& usual) {
  BandSources own = date.plane.bands;
  BandSources matched;
  for (const BandSource& wanted : usual.plane.bands) {
    const auto found = std::ranges::find_if(own, [&](const BandSource& band) { return are_alike(band, wanted); });
    if (found == own.end()) break;
    matched.push_back(*found);
    own.erase(found);
  }
  if (matched.size() != usual.plane.bands.size() || !own.empty())
    throw Error(text(
        "{} has the bands {}, and {} has {}; take it out, or choose bands that all dates have, as with --bands red,nir",
        date.name, bands_text(date.plane.bands), usual.name, bands_text(usual.plane.bands)));
  date.plane.bands = matched;
}

void settle_bands(std::vector<DatedPlane>& dates, bool are_chosen) {
  for (DatedPlane& date : dates) {
    Plane& plane = date.plane;
    const auto only_masks = [&](const BandSource& band) {
      return is_quality_band(band.name) && std::ranges::count(plane.flags, band.name, &BandSource::name) > 0;
    };
    if (!are_chosen && !std::ranges::all_of(plane.bands, only_masks)) std::erase_if(plane.bands, only_masks);
    for (BandSource& band : plane.bands) band.name = without_date(band.name);
  }
  const auto count_like = [&](const DatedPlane& one) {
    return std::ranges::count(dates, one.plane.bands.size(),
                              [](const DatedPlane& date) { return date.plane.bands.size(); });
  };
  const DatedPlane usual = std::ranges::max(dates, {}, count_like);
  for (DatedPlane& date : dates) match_bands(date, usual);
}

std::vector<std::string> names_where(const std::vector<DatedPlane>& dates,
                                     const std::function<bool(std::size_t)>& test) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < dates.size(); ++i) {
    if (test(i)) names.push_back(dates[i].name);
  }
  return names;
}

void warn_of_clouds(const std::vector<DatedPlane>& dates, const BandSources& offered,
                    std::vector<std::string>& warnings) {
  const std::vector<std::string> unmasked =
      names_where(dates, [&](std::size_t i) { return dates[i].plane.clear.empty(); });
  const auto flags = std::ranges::find_if(offered, is_quality_band, &BandSource::name);
  const bool only_flags = std::ranges::all_of(dates[0].plane.bands, is_quality_band, &BandSource::name);
  if (unmasked.empty() || only_flags) return;
  if (unmasked.size() < dates.size()) {
    warnings.push_back(
        text("The clouds of {} are not masked, for want of an SCL or QA_PIXEL band.", listed(unmasked, 8)));
  } else if (flags != offered.end()) {
    const std::string key = band_keys(described({*flags}))[0];
    warnings.push_back(
        text("No clouds are masked, though it has the band {0}. Say where it is clear, as with --clear \"{1}\" or "
             "File > Mask clouds.",
             key, in_lower_case(key) == "bqa" ? text("not bit({}, 4)", key) : key + " == 0"));
  }
}

bool share_grid(const Image& a, const Image& b) {
  return same_grid(a, b) && in_same_system(a.geometry(), b.geometry());
}

class Series {
 public:
  Series(DatedPlanes given, const OpenOptions& options)
      : dates_(std::move(given.dates)), no_data_(given.no_data ? given.no_data : options.no_data) {
    settle_bands(dates_, !options.bands.empty());
    std::vector<Image> outlines(dates_.size());
    parallel_each(std::ssize(dates_), 1, [&](std::int64_t i) { outlines[i] = outline_of(dates_[i].plane); });
    const std::size_t usual = commonest_grid(outlines);
    require_same_units(outlines, usual);
    warn_of_clouds(dates_, given.offered, given.warnings);
    const std::vector<std::string> moved =
        names_where(dates_, [&](std::size_t i) { return !share_grid(outlines[i], outlines[usual]); });
    if (!moved.empty())
      given.warnings.push_back(text("On another grid than {}, and so read at the nearest pixel of that: {}.",
                                    dates_[usual].name, listed(moved, 8)));
    const std::string grid_file = grid_file_of(dates_[usual].plane);
    for (std::size_t i = 0; i < dates_.size(); ++i) {
      const bool is_moved = !share_grid(outlines[i], outlines[usual]);
      dates_[i].plane.grid_file = is_moved                            ? grid_file
                                  : dates_[i].plane.bands.size() == 1 ? dates_[i].plane.bands[0].file
                                                                      : grid_file_of(dates_[i].plane);
      if (is_moved) outlines[i] = outline_of(dates_[i].plane);
    }
    describe(outlines, outlines[usual], given.warnings);
  }

  const Image& outline() const { return outline_; }

  Image read(const std::optional<ReadRegion>& part, Context& context) const {
    std::vector<int> frames = part ? part->frames : std::vector<int>();
    for (int frame = 0; frame < outline_.frames() && (!part || part->frames.empty()); ++frame) frames.push_back(frame);
    const int count = static_cast<int>(frames.size());
    const Extent size = part ? part->size : outline_.size();
    const std::int64_t frame_bytes = size.count() * (outline_.channels() * sample_size(outline_.type()) + 1);
    require_memory(frame_bytes * (count + 2),
                   "open fewer dates or bands, work on a part with --roi, or make a composite first");
    Image image(outline_.type(), size, outline_.geometry(), outline_.channels(), count);
    Image validity(SampleType::uint8, size, outline_.geometry(), 1, count);
    const std::span<std::byte> samples = image.writable_bytes();
    const std::span<std::uint8_t> valid = validity.writable<std::uint8_t>();
    image.metadata() = outline_.metadata();
    image.metadata().frame_dates.clear();
    for (const int frame : frames) image.metadata().frame_dates.push_back(dates_.at(frame).day);

    // Each date that is being read takes a few copies of itself.
    const auto at_once = static_cast<int>(std::clamp<std::int64_t>(available_memory() / (6 * frame_bytes), 1, count));
    const bool fills_threads = at_once >= threads_in_use();
    const int step = fills_threads ? std::max(64, threads_in_use()) : at_once;
    const auto read_frame = [&](std::int64_t place) {
      const CPLConfigOptionSetter threads("GDAL_NUM_THREADS", fills_threads ? "1" : "ALL_CPUS", false);
      Context quiet = context.quiet();
      const DatedPlane& date = dates_[frames[place]];
      const Image plane = about_file(date.name, [&] { return read_bands(date.plane, no_data_, quiet, part); });
      copy_plane(plane, samples.subspan(place * (samples.size() / count)),
                 valid.subspan(place * size.count(), size.count()));
      if (place > 0) return;
      image.set_geometry(plane.geometry());
      image.metadata().window_in = plane.metadata().window_in;
    };
    for (int first = 0; first < count; first += step) {
      context.report("Reading the dates", 1.0 * first / count);
      parallel_each(std::min(step, count - first), 1, [&](std::int64_t i) { read_frame(first + i); }, context.stop);
    }
    if (std::ranges::find(valid, 0) != valid.end()) image.set_validity(std::move(validity));
    return image;
  }

 private:
  /// A product without its description, or a file without its scale, has numbers thousands of times the others'.
  void require_same_units(const std::vector<Image>& outlines, std::size_t usual) const {
    const auto differs = [&](std::size_t i) {
      const bool is_whole = is_integer(outlines[i].type());
      const bool is_scaled = !outlines[i].metadata().scalings.empty();
      return is_whole != is_integer(outlines[usual].type()) &&
             is_scaled != !outlines[usual].metadata().scalings.empty();
    };
    if (const std::vector<std::string> others = names_where(dates_, differs); !others.empty())
      throw Error(
          text("of {} and {}, one has stored numbers and the other a scale or a product's description, so their values "
               "cannot be compared",
               dates_[usual].name, listed(others, 8)));
  }

  void describe(const std::vector<Image>& outlines, const Image& usual, const std::vector<std::string>& warnings) {
    const bool one_type = std::ranges::count(outlines, usual.type(), &Image::type) == std::ssize(outlines);
    outline_ = Image::deferred(one_type ? usual.type() : SampleType::float32, usual.size(), usual.geometry(),
                               usual.channels(), static_cast<int>(dates_.size()));
    Metadata& about = outline_.metadata() = usual.metadata();
    about.warnings = warnings;
    about.colour =
        outline_.type() == SampleType::uint8 && about.band_names == std::vector<std::string>{"red", "green", "blue"};
    std::vector<std::string> files;
    for (const Image& outline : outlines) std::ranges::copy(*outline.metadata().files, std::back_inserter(files));
    about.files = std::make_shared<const std::vector<std::string>>(std::move(files));
    for (const DatedPlane& date : dates_) about.frame_dates.push_back(date.day);
  }

  void copy_plane(const Image& plane, std::span<std::byte> samples, std::span<std::uint8_t> valid) const {
    if (plane.type() == outline_.type()) {
      std::ranges::copy(plane.bytes(), samples.begin());
    } else {
      with_sample_type(plane.type(), [&]<class From>(From) {
        with_sample_type(outline_.type(), [&]<class To>(To) {
          std::ranges::transform(plane.samples<From>(), reinterpret_cast<To*>(samples.data()),
                                 [](From one) { return static_cast<To>(one); });
        });
      });
    }
    if (plane.validity()) {
      std::ranges::copy(plane.validity()->samples<std::uint8_t>(), valid.begin());
    } else {
      std::ranges::fill(valid, 1);
    }
  }

  std::vector<DatedPlane> dates_;
  std::optional<double> no_data_;
  Image outline_;
};

}  // namespace

std::optional<Day> acquisition_date(GDALDatasetH dataset) {
  const char* given = GDALGetMetadataItem(dataset, date_item, date_domain);
  return given ? date_in(std::string(given).substr(0, 40)) : std::nullopt;
}

void set_acquisition_date(GDALDatasetH dataset, Day day) {
  GDALSetMetadataItem(dataset, date_item, (date_text(day) + " 00:00:00").c_str(), date_domain);
}

std::size_t commonest_grid(const std::vector<Image>& outlines) {
  std::map<std::size_t, int> counts;
  for (std::size_t i = 0; i < outlines.size(); ++i) {
    const auto known =
        std::ranges::find_if(counts, [&](const auto& one) { return share_grid(outlines[one.first], outlines[i]); });
    ++counts[known == counts.end() ? i : known->first];
  }
  return std::ranges::max_element(counts, {}, [](const auto& one) { return one.second; })->first;
}

ImageEntry series_from(const Path& path, std::string name, DatedPlanes given, const OpenOptions& options) {
  ImageEntry found{std::move(name), {}, {}};
  for (const BandSource& band : given.offered) found.bands.push_back(without_date(band.name));
  const auto series = std::make_shared<const Series>(std::move(given), options);
  found.outline = [series] { return series->outline(); };
  found.read = [=](Context& context) { return about_file(path, [&] { return series->read({}, context); }); };
  found.read_part = [=](const ReadRegion& part, Context& context) {
    return about_file(path, [&] { return series->read(part, context); });
  };
  return found;
}

}  // namespace tessera::io::gdal
