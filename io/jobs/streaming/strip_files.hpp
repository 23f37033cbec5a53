#pragma once

#include <memory>

#include "core/labels/strips.hpp"
#include "core/task/job.hpp"
#include "core/task/task.hpp"
#include "io/jobs/results/results_folder.hpp"

namespace tessera::io {

/// In square metres on the ground, in mm2 for a scan, and otherwise 1.
double area_of_pixel(const Geometry& geometry, Voxel at);

/// Copies a plain GeoTIFF of classes to a cloud-optimised one, with their names, colours and style.
void write_finished_classes(const Path& plain, const LabelStyles& legend, const Destination& to);

/// A whole mosaic would show nothing of its objects, so the preview of a streamed scene is a square from one part.
void write_square_preview(const Task& task, const Image& part, TaskResult result, Voxel middle, ResultsFolder& folder);

/// The files of a task's outputs with voxels, written as the strips of a scene are finished, from the top down.
class StripFiles {
 public:
  /// They get the grid of `scene`, and are staged in the folder: those that the job has chosen, and the rasters of the
  /// outputs that it passes on.
  StripFiles(const Job& job, const Image& scene, ResultsFolder& folder);
  ~StripFiles();
  StripFiles(const StripFiles&) = delete;
  StripFiles& operator=(const StripFiles&) = delete;

  /// Takes the products of a strip that lies at `corner`, as far as its units are kept.
  void add(const Image& strip, Voxel corner, const TaskResult& result, const KeptObjects& kept,
           const std::stop_token& stop);
  void finish(const std::stop_token& stop);

  /// The number of units so far at each level.
  const std::vector<Label>& counts() const { return counts_; }
  /// If the main output is classes: their areas in the unit of `voxel_measure`, or in pixels.
  const std::map<Label, double>& areas() const { return areas_; }

 private:
  struct Open;

  void add_units(const Output& output, const Image& strip, Voxel corner, const KeptObjects& kept,
                 const std::stop_token& stop);
  bool wants_raster(const Output& output, std::size_t level = 0) const;
  bool wants_polygons(const Output& output) const;
  void count_areas(const Image& classes, const Image& kept);
  void finish_classes(const Output& output, const std::stop_token& stop);

  const Job& job_;
  const Task& task_;
  Image scene_;
  ResultsFolder& folder_;
  std::unique_ptr<Open> open_;
  LabelStyles legend_;
  std::vector<Label> counts_;
  Label parent_count_ = 0;
  std::map<Label, double> areas_;
};

}  // namespace tessera::io
