#include "io/jobs/streaming/strip_files.hpp"

#include <cpl_conv.h>

#include "core/cpu/parallel.hpp"
#include "core/labels/runs.hpp"
#include "io/file/output_stream.hpp"
#include "io/formats/pictures/png.hpp"
#include "io/formats/raster/class_raster.hpp"
#include "io/formats/raster/polygon_file.hpp"
#include "io/formats/raster/qgis_style.hpp"
#include "io/formats/raster/strip_tiff.hpp"
#include "io/formats/tables/statistics.hpp"
#include "io/jobs/results/outcome.hpp"
#include "io/jobs/results/result_names.hpp"

namespace tessera::io {
namespace {

Image raised_by(const Image& labels, Label offset) {
  return make_labels(labels, UINT32_MAX, [&](std::int64_t first, std::span<Label> piece) {
    read_labels(labels, first, std::ssize(piece), piece.data());
    for (Label& label : piece) label += label == 0 ? 0 : offset;
  });
}

}  // namespace

double area_of_pixel(const Geometry& geometry, Voxel at) {
  if (geometry.ground) return geometry.ground->at(geometry.to_world(centre_of(at))).area;
  return geometry.space == Space::patient ? geometry.pixel_area() : 1;
}

void write_finished_classes(const Path& plain, const LabelStyles& legend, const Destination& to) {
  const gdal::Dataset opened = gdal::open(std::filesystem::absolute(plain), GDAL_OF_RASTER);
  const gdal::Dataset described(
      GDALCreateCopy(GDALGetDriverByName("VRT"), "", opened.get(), FALSE, nullptr, nullptr, nullptr));
  gdal::describe_classes(GDALGetRasterBand(described.get(), 1), legend);
  to.write([&](const Path& staged) { gdal::write_optimised(described.get(), staged); });
  gdal::write_raster_style(to, legend);
}

void write_square_preview(const Task& task, const Image& part, TaskResult result, Voxel middle, ResultsFolder& folder) {
  const Box square = widened({middle, {1, 1, 1}}, {360, 360, 0}, part.size());
  result.products.resize(1);
  for (Image* image : images_in(result.products[0].data)) *image = cropped(*image, square);
  write_png(preview_of(task, cropped(part, square), result), folder.file(preview_name));
}

struct StripFiles::Open {
  // By the names of their files.
  std::map<std::string, gdal::StripTiff> rasters;
  std::map<std::string, OutputStream> tables;
  std::optional<gdal::PolygonFile> polygons;

  void add_to_raster(const Path& path, const Image& scene, const Image& strip, Voxel corner, const KeptObjects& kept) {
    gdal::StripTiff& raster = rasters.try_emplace(path.filename(), path, scene, strip).first->second;
    raster.add(strip, corner, kept.levels[0].image);
    raster.write_rows_above(corner.y + kept.finished_rows);
  }

  void add_to_table(const Path& path, const LabelSheet& sheet) {
    const auto [table, is_new] = tables.try_emplace(path.filename(), path);
    write_sheet(sheet, is_new, table->second);
    table->second.require_good();
  }
};

StripFiles::StripFiles(const Job& job, const Image& scene, ResultsFolder& folder)
    : job_(job), task_(*job.task), scene_(scene), folder_(folder), open_(std::make_unique<Open>()) {}

StripFiles::~StripFiles() = default;

bool StripFiles::wants_raster(const Output& output, std::size_t level) const {
  return job_.only.has(level_file(output.name, level, ".tif")) || (level == 0 && job_.passed_on.contains(output.name));
}

bool StripFiles::wants_polygons(const Output& output) const { return job_.only.has(output.polygons + ".gpkg"); }

void StripFiles::add(const Image& strip, Voxel corner, const TaskResult& result, const KeptObjects& kept,
                     const std::stop_token& stop) {
  if (kept.counts[0] == 0) return;
  for (const Product& product : result.products) {
    const Output& output = task_.output(product.output);
    const std::string name = output.name + ".tif";
    if (!output.saved || grid_of(product.data).empty()) continue;
    if (output.name == task_.streaming.value().units) {
      add_units(output, strip, corner, kept, stop);
    } else if (output.classes) {
      const auto& classes = std::get<Labels>(product.data);
      legend_ = classes.styles;
      count_areas(classes.image, kept.levels[0].image);
      if (!wants_raster(output) && !wants_polygons(output)) continue;
      const Image numbers = as_labels_up_to(legend_.rbegin()->first, classes.image);
      folder_.file(name).write([&](const Path&) {
        open_->add_to_raster(folder_.transaction().scratch() / name, scene_, numbers, corner, kept);
      });
    } else if (wants_raster(output)) {
      folder_.file(name).write(
          [&](const Path& staged) { open_->add_to_raster(staged, scene_, grid_of(product.data), corner, kept); });
    }
  }
}

void StripFiles::add_units(const Output& output, const Image& strip, Voxel corner, const KeptObjects& kept,
                           const std::stop_token& stop) {
  counts_.resize(kept.levels.size());
  const Destination package = folder_.file(output.polygons + ".gpkg");
  if (!open_->polygons && wants_polygons(output))
    package.write([&](const Path&) {
      open_->polygons.emplace(package, output.polygons, RasterWindow{scene_.size(), scene_.geometry()});
    });
  for (std::size_t level = 0; level < kept.levels.size(); ++level) {
    const Labels& labels = kept.levels[level];
    if (counts_[level] > INT32_MAX - kept.counts[level])
      throw Error("there are over two billion objects; give a larger scale");
    const Destination table = folder_.file(level_file(output.table, level, ".csv"));
    const bool wants_table = job_.only.has(table.path().filename());
    const auto write_raster = [&](const Path& staged) {
      open_->add_to_raster(staged, scene_, raised_by(labels.image, counts_[level]), corner, kept);
    };
    const auto add_raster = [&] {
      if (wants_raster(output, level)) folder_.file(level_file(output.name, level, ".tif")).write(write_raster);
    };
    const auto add_sheet = [&] {
      if (!open_->polygons && !wants_table) return;
      const LabelSheet sheet(labels, strip,
                             {counts_[level], level + 1 < counts_.size() ? counts_[level + 1] : parent_count_});
      const auto add_polygons = [&] {
        if (open_->polygons)
          package.write([&](const Path&) { open_->polygons->add_labels(level, sheet, corner, {}, stop); });
      };
      const auto add_rows = [&] {
        if (wants_table) table.write([&](const Path& staged) { open_->add_to_table(staged, sheet); });
      };
      side_by_side({add_polygons, add_rows});
    };
    side_by_side({add_sheet, add_raster});
    counts_[level] += kept.counts[level];
  }
  parent_count_ += kept.parent_count;
}

void StripFiles::count_areas(const Image& classes, const Image& kept) {
  for (const LabelRun& run : runs_of(kept)) {
    const Voxel start = kept.size().voxel(run.first);
    const auto number = static_cast<Label>(classes.value(start));
    if (number != 0) areas_[number] += run.count * area_of_pixel(classes.geometry(), start);
  }
}

/// A cloud-optimised file and whole patches can only be made from the finished raster.
void StripFiles::finish_classes(const Output& output, const std::stop_token& stop) {
  const std::string name = output.name + ".tif";
  const Path scratch = folder_.transaction().scratch();
  if (wants_raster(output)) write_finished_classes(scratch / name, legend_, folder_.file(name));
  if (!wants_polygons(output)) return;
  const gdal::Dataset plain = gdal::open(std::filesystem::absolute(scratch / name), GDAL_OF_RASTER);
  const Destination package = folder_.file(output.polygons + ".gpkg");
  package.write([&](const Path&) {
    gdal::PolygonFile patches(package, output.polygons, RasterWindow{scene_.size(), scene_.geometry()});
    patches.add_patches(plain.get(), legend_, scratch / "patches.gpkg", stop);
    patches.finish();
  });
}

void StripFiles::finish(const std::stop_token& stop) {
  if (counts_.empty()) throw Error("there are no pixels with data");
  const Output& units = task_.output(task_.streaming.value().units);
  if (open_->polygons) folder_.file(units.polygons + ".gpkg").write([&](const Path&) { open_->polygons->finish(); });
  for (auto& raster : open_->rasters) folder_.file(raster.first).write([&](const Path&) { raster.second.finish(); });
  for (auto& table : open_->tables) folder_.file(table.first).write([&](const Path&) { table.second.finish(); });
  for (const Output& output : task_.outputs) {
    if (output.classes && (wants_raster(output) || wants_polygons(output))) finish_classes(output, stop);
  }
}

}  // namespace tessera::io
