// A folder of dated files or of whole products, as a series.
#include <set>

#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "core/image/dates.hpp"
#include "core/image/resample.hpp"
#include "io/formats/raster/georeference.hpp"
#include "io/formats/raster/product.hpp"
#include "io/formats/raster/raster.hpp"
#include "io/formats/raster/series.hpp"

namespace tessera::io {
namespace {

/// A raster file, or a whole product.
struct Acquisition {
  std::string name;
  std::optional<Day> day;
  std::string file;  ///< For a product, one of its bands.
  gdal::SceneFiles scene{};
  Image outline{};
};

using Acquisitions = std::vector<Acquisition>;

/// By its own name, or else by that of the nearest folder.
std::optional<Day> date_of(const Path& relative) {
  for (Path part = relative; part.has_filename(); part = part.parent_path()) {
    if (const auto day = date_in(part.filename())) return day;
  }
  return {};
}

std::size_t count_days(const Acquisitions& all) {
  std::set<Day> days;
  for (const Acquisition& one : all) {
    if (one.day) days.insert(*one.day);
  }
  return days.size();
}

/// Without what lies in the folders of results that are within it.
std::vector<Path> own_files(const Path& folder, std::vector<Path> files) {
  std::vector<std::string> of_results;
  for (const Path& file : files) {
    if (file.filename() == "report.json" && file != folder / "report.json")
      of_results.push_back(file.parent_path() / "");
  }
  std::erase_if(files, [&](const Path& file) {
    const auto holds = [&](const std::string& results) { return file.string().starts_with(results); };
    return file.filename().string().starts_with('.') || std::ranges::any_of(of_results, holds);
  });
  return files;
}

Acquisitions products_among(const std::vector<Path>& files) {
  std::vector<std::string> names;
  for (const Path& file : files) {
    names.push_back(gdal::name_for(file));
    if (is_archive_name(file) && date_in(file.filename()))
      std::ranges::move(gdal::files_below(file), std::back_inserter(names));
  }
  Acquisitions products;
  for (const auto& [scene, bands] : gdal::scenes_among(names)) {
    const Path name = scene.substr(0, scene.find_last_not_of("_/") + 1);
    const std::string& file = bands.begin()->second;
    products.push_back(
        {name.empty() ? Path(file).parent_path().filename() : name.filename(), date_of(name), file, bands});
  }
  return products;
}

Acquisitions rasters_among(const Path& folder, const std::vector<Path>& files) {
  Acquisitions rasters;
  for (const Path& file : files) {
    if (!has_any_extension(file, {".tif", ".tiff", ".gtif", ".jp2", ".vrt", ".png"})) continue;
    const Path relative = file.lexically_relative(folder);
    rasters.push_back({relative, date_of(relative), gdal::name_for(file)});
  }
  return rasters;
}

bool is_map(const Acquisition& one) { return one.outline.geometry().space == Space::map; }

void look_into(Acquisition& one) {
  const gdal::Dataset dataset = about_file(one.name, [&] { return gdal::open(one.file, GDAL_OF_RASTER); });
  one.outline = Image::deferred(SampleType::uint8, gdal::size_of(dataset.get()), gdal::geometry_of(dataset.get()));
  if (!one.day) one.day = gdal::acquisition_date(dataset.get());
}

bool has_middle_on(const Image& image, const Image& other) {
  Vec3 middle = image.geometry().to_world({(image.size().x - 1) / 2.0, (image.size().y - 1) / 2.0, 0});
  const gdal::Crs from = image.geometry().crs == other.geometry().crs ? nullptr : gdal::crs_of(image.geometry());
  if (const gdal::Crs to = from ? gdal::crs_of(other.geometry()) : nullptr) {
    const gdal::Transformation way(OCTNewCoordinateTransformation(from.get(), to.get()));
    if (!way || OCTTransform(way.get(), 1, &middle.x, &middle.y, nullptr) == 0) return false;
  }
  return voxel_at(other, middle).has_value();
}

bool share_place(const Image& a, const Image& b) { return has_middle_on(a, b) || has_middle_on(b, a); }

/// The passes over one place need not share a grid. So each joins the first that it shares a place with.
Image commonest_place(const Acquisitions& all) {
  std::vector<std::vector<Image>> places;
  for (const Acquisition& one : all) {
    const auto known =
        std::ranges::find_if(places, [&](const auto& place) { return share_place(place[0], one.outline); });
    (known == places.end() ? places.emplace_back() : *known).push_back(one.outline);
  }
  const std::vector<Image>& most = *std::ranges::max_element(places, {}, &std::vector<Image>::size);
  return most[gdal::commonest_grid(most)];
}

/// Takes out those that pass a test, and names them in a warning.
void leave_out(Acquisitions& all, const char* why, std::vector<std::string>& warnings,
               const std::function<bool(const Acquisition&)>& test) {
  std::vector<std::string> names;
  for (const Acquisition& one : all) {
    if (test(one)) names.push_back(one.name);
  }
  std::erase_if(all, test);
  if (!names.empty()) warnings.push_back(text("Left out of the series, {}: {}.", why, listed(names, 8)));
}

/// Those with a date at the place that most are of, in the order of their dates. None unless they make a series.
Acquisitions of_one_place(Acquisitions all, std::vector<std::string>& warnings) {
  if (all.size() < 2) return {};
  const auto dated = std::ranges::find_if(all, [](const Acquisition& one) { return one.day.has_value(); });
  Acquisition& probe = dated == all.end() ? all[0] : *dated;
  look_into(probe);
  if (!probe.day) return {};
  parallel_each(std::ssize(all), 1, [&](std::int64_t i) { look_into(all[i]); });
  const std::size_t given = all.size();
  leave_out(all, "with no date in their names", warnings, [](const Acquisition& one) { return !one.day; });
  leave_out(all, "with no place on a map", warnings, [](const Acquisition& one) { return !is_map(one); });
  if (2 * all.size() < given) return {};
  std::ranges::stable_sort(all, {}, &Acquisition::day);
  const Image usual = commonest_place(all);
  leave_out(all, "since they lie elsewhere", warnings,
            [&](const Acquisition& one) { return !share_place(usual, one.outline); });
  return count_days(all) > 1 ? all : Acquisitions();
}

/// What tells the files of one date apart: their names without the words that all begin and end with.
std::vector<std::string> band_names_in(std::span<const Acquisition> files) {
  std::vector<std::string> names;
  for (const Acquisition& one : files) names.push_back(Path(one.name).stem().string() + "_");
  const auto is_break = [](char letter) { return letter == '_' || letter == '.' || letter == '-'; };
  for (int end = 0; end < 2; ++end) {
    std::size_t common = 0;
    for (std::size_t i = 0; i < names[0].size(); ++i) {
      const auto agrees = [&](const std::string& name) {
        return i < name.size() && (name[i] == names[0][i] || (is_break(name[i]) && is_break(names[0][i])));
      };
      if (!std::ranges::all_of(names, agrees)) break;
      if (is_break(names[0][i])) common = i + 1;
    }
    for (std::string& name : names) {
      name.erase(0, common);
      std::ranges::reverse(name);
    }
  }
  for (std::string& name : names) {
    if (name.ends_with('_')) name.pop_back();
  }
  return names;
}

std::vector<std::span<const Acquisition>> by_day(const Acquisitions& all) {
  std::vector<std::span<const Acquisition>> days;
  for (auto first = all.begin(); first != all.end(); first += std::ssize(days.back()))
    days.emplace_back(first, std::ranges::upper_bound(all, first->day, {}, &Acquisition::day));
  return days;
}

gdal::DatedPlanes planes_of_files(const Acquisitions& all, const OpenOptions& options) {
  std::vector<std::span<const Acquisition>> days = by_day(all);
  const auto has_several = [](const auto& files) { return files.size() > 1; };
  // Otherwise the files of one date are so many passes of the satellite.
  const bool are_bands = 2 * std::ranges::count_if(days, has_several) > std::ssize(days);
  if (!are_bands) days.clear();
  for (std::size_t i = 0; i < all.size() && !are_bands; ++i) days.emplace_back(&all[i], 1);
  gdal::DatedPlanes planes{std::vector<gdal::DatedPlane>(days.size()), {}};
  parallel_each(std::ssize(days), 1, [&](std::int64_t i) {
    const Acquisition& first = days[i][0];
    about_file(first.name, [&] {
      gdal::BandSources offered = are_bands ? gdal::BandSources() : gdal::bands_in(first.file, !options.as_labels);
      for (std::size_t file = 0; are_bands && file < days[i].size(); ++file)
        gdal::append_bands(offered, days[i][file].file, band_names_in(days[i])[file]);
      gdal::add_satellite_wavelengths(offered, Path(first.name).filename());
      planes.dates[i] = {first.day.value(), are_bands ? date_text(first.day.value()) : first.name,
                         gdal::plane_from(offered, options)};
      if (i == 0) planes.offered = offered;
    });
  });
  return planes;
}

gdal::DatedPlanes planes_of_products(const Acquisitions& all, const OpenOptions& options) {
  std::vector<gdal::ProductBands> products(all.size());
  parallel_each(std::ssize(all), 1, [&](std::int64_t i) {
    products[i] = about_file(all[i].name, [&] { return gdal::product_bands(all[i].scene, options); });
  });
  gdal::DatedPlanes planes{{}, products[0].offered, products[0].planes.warnings, products[0].no_data};
  for (std::size_t i = 0; i < all.size(); ++i)
    planes.dates.push_back({all[i].day.value(), all[i].name, products[i].planes.planes[0]});
  return planes;
}

}  // namespace

std::optional<ImageEntry> find_series(const Path& folder, const std::vector<Path>& files, const OpenOptions& options) {
  const std::vector<Path> own = own_files(folder, files);
  const Acquisitions products = products_among(own);
  if (products.size() == 1 && products[0].scene.size() > 1) return {};
  std::vector<std::string> warnings;
  const bool of_products = count_days(products) > 1;
  const Acquisitions dates = of_one_place(of_products ? products : rasters_among(folder, own), warnings);
  if (dates.empty()) return {};
  if (!options.stack.empty())
    throw Error("nothing can be stacked on a series; put a file of each date into its folder");
  gdal::DatedPlanes planes = of_products ? planes_of_products(dates, options) : planes_of_files(dates, options);
  planes.warnings.insert(planes.warnings.begin(), warnings.begin(), warnings.end());
  return gdal::series_from(folder, std::filesystem::canonical(folder).stem().string(), std::move(planes), options);
}

}  // namespace tessera::io
