#include "core/base/text.hpp"
#include "core/document/curves.hpp"
#include "core/image/planes.hpp"
#include "core/image/summary.hpp"
#include "core/labels/label_frames.hpp"
#include "core/labels/layering.hpp"
#include "core/task/over_frames.hpp"
#include "io/formats/dicom/derived.hpp"
#include "io/formats/dicom/dicom.hpp"
#include "io/formats/layer_files.hpp"
#include "io/formats/nifti/nifti.hpp"
#include "io/formats/open.hpp"
#include "io/formats/raster/class_maps.hpp"
#include "io/formats/raster/reproject.hpp"
#include "io/formats/report/report_record.hpp"
#include "io/formats/save.hpp"
#include "io/formats/tables/statistics.hpp"
#include "io/formats/transform/transform.hpp"
#include "io/formats/workspace/layers.hpp"
#include "io/jobs/conversions/conversions.hpp"
#include "io/jobs/load/load.hpp"

namespace tessera::io {
namespace {

/// A job of `convert`, with its arguments by their types.
struct ConvertCommand {
  explicit ConvertCommand(const Job& job) : ConvertCommand(job, named_arguments(job)) {}

  const Source& input;
  const Source* reference;
  const Writer& writer;
  std::string form;       ///< Without one, the extension decides.
  std::string algorithm;  ///< What made the labels.
  bool straighten;
  double min_area;
  Generalisation generalisation;

  bool writes_findings() const { return writer.family == Family::dicom && !writer.is_folder(); }

 private:
  ConvertCommand(const Job& job, const Arguments& arguments)
      : input(job.input()),
        reference(job.find("reference")),
        writer(writer_for(job.output)),
        form(arguments.find<std::string>("as").value_or("")),
        algorithm(arguments.find<std::string>("algorithm").value_or("")),
        straighten(arguments.get<bool>("straighten")),
        min_area(arguments.get<double>("min-area")),
        generalisation{arguments.get<bool>("dissolve"), arguments.get<double>("simplify"),
                       arguments.get<bool>("smooth")} {}
};

struct Conversion {
  NamedData input{{}, Image()};
  Image reference;          ///< The input itself if it has none.
  bool referenced = false;  ///< One was given, or saved work knew it.
};

void check_flags(const ConvertCommand& command) {
  const bool curves = command.form == "curves";
  if (!command.form.empty() && !(curves ? command.writer.family == Family::table : command.writes_findings()))
    throw UsageError(text("--as {} writes a file that ends in {}", command.form, curves ? ".csv" : ".dcm"));
  if (curves && !command.reference) throw UsageError("--as curves needs the 4D image as --reference");
  if (!command.algorithm.empty() && !command.writes_findings())
    throw UsageError("--algorithm is for DICOM: a file that ends in .dcm");
  if (command.straighten && command.writer.labels_only)
    throw UsageError("--straighten is for formats that hold voxels");
  const Generalisation how = command.generalisation;
  if ((how.dissolve || how.smooth || how.simplify > 0) && command.writer.family != Family::polygons)
    throw UsageError("--dissolve, --simplify and --smooth are for polygons: " +
                     listed(extensions_of(Family::polygons)));
  if (command.min_area > 0 && (curves || command.writes_findings()))
    throw UsageError("--min-area is for maps; tidy --min-size cleans the labels of a scan");
}

/// The input, and any reference. With a reference and one input file, the flags that choose a series or a frame choose
/// among the reference's images, unless that has flags of its own. The units and bands are those of whichever gives the
/// values.
std::pair<Source, std::optional<Source>> share_options(const ConvertCommand& command) {
  Source input = command.input;
  OpenOptions& own = input.options;
  own.as_labels = command.writer.labels_only || command.min_area > 0;
  if (!command.reference) return {input, {}};
  Source reference = *command.reference;
  OpenOptions& other = reference.options;
  if (!flags_for(other).empty()) return {input, reference};
  if (own.as_labels) std::swap(own.units, other.units);
  if (own.as_labels) std::swap(own.bands, other.bands);
  if (own.as_labels) std::swap(own.stack, other.stack);
  const Path* file = input.file();
  if (!file || (!std::filesystem::is_directory(*file) && !is_saved_work(*file))) {
    std::swap(own.series, other.series);
    std::swap(own.image, other.image);
    other.frame = std::exchange(own.frame, {});
    other.time_axis = std::exchange(own.time_axis, false);
  }
  return {input, reference};
}

/// Labels in saved work bring the image that they belong to, for which they then need no other reference.
void read_layer(Conversion& read, const Path& work, const OpenOptions& options, Context& context) {
  const ImageEntry found = find_one(work, context, options);
  read.input = read_found(found, work, options, context);
  if (read.reference.empty() && found.belongs_to) read.reference = *found.belongs_to;
}

Conversion read_conversion(const ConvertCommand& command, FinishedJob& done, Context& context) {
  const auto [input, reference] = share_options(command);
  Conversion read;
  if (reference) {
    read.reference = load_whole(*reference, context).image();
    if (reference->file()) done.outcome.result.warnings = warnings_about({reference->name, read.reference});
    std::ranges::move(files_behind({reference->name, read.reference}), std::back_inserter(done.read));
  }
  const Path* file = input.file();
  if (file && is_saved_work(*file)) {
    read_layer(read, *file, input.options, context);
  } else if (file && reference && (is_structure_set(*file) || holds_only_polygons(*file))) {
    read.input = open_labels(*file, read.reference, context, input.options);
  } else {
    read.input = load_whole(input, context);
  }
  read.referenced = !read.reference.empty();
  if (auto* image = std::get_if<Image>(&read.input.data); image && read.referenced && !input.options.frame)
    *image = in_frames_of(read.reference, *image);
  // A frame that has been chosen for the reference holds for labels that have their own in each too.
  if (reference && command.input.options.frame && !input.options.frame && frames_in(read.input.data) > 1) {
    Source whole = *reference;
    whole.options.frame.reset();
    const Image series = load_whole(whole, context).image();
    for (Image* image : images_in(read.input.data))
      *image = chosen_frames(in_frames_of(series, *image), input.name, command.input.options);
  }
  if (!read.referenced) read.reference = read.input.image();
  for (const Image& image : {read.input.image(), read.reference})
    std::ranges::move(files_behind({input.name, image}), std::back_inserter(done.read));
  return read;
}

/// As the flag says, or else the report of the run that wrote the labels, if that lies beside them.
SegmentAlgorithm making_of(const ConvertCommand& command, std::span<const Task> tasks) {
  if (command.algorithm == "manual") return {SegmentAlgorithm::Type::manual};
  if (!command.algorithm.empty()) return {SegmentAlgorithm::Type::automatic, command.algorithm};
  if (!command.input.file()) return {};
  const auto task = std::ranges::find(tasks, origin_of(*command.input.file()).task, &Task::name);
  return task == tasks.end() ? SegmentAlgorithm() : task->making();
}

Labels labels_on(const Image& grid, const Data& data, const ConvertCommand& command) {
  return about_file(command.input.name, [&] {
    require_belongs_on(grid_of(data).metadata().identity, grid.metadata().identity);
    require_frames_fit("it", frames_in(data), grid.frames());
    Labels labels = std::get<Labels>(converted(data, Kind::labels));
    labels.image = labels_on_grid_of(grid, in_system_of(grid, labels.image, Interpolation::nearest));
    if (labels.image.frames() > 1 && !frame_seconds(grid).empty()) inherit_times(labels.image, grid);
    if (command.min_area > 0)
      labels.image = for_each_frame(labels.image,
                                    [&](const Image& frame) { return without_small_patches(frame, command.min_area); });
    return labels;
  });
}

/// With no reference there are no values to measure.
Image values_for(const Conversion& read) {
  Image values = read.reference;
  if (!read.referenced) values.set_validity(Image::zeros(SampleType::uint8, values.size()));
  return values;
}

void convert_to_dicom(const ConvertCommand& command, const Conversion& read, const SegmentAlgorithm& making,
                      const Destination& to, Context& context) {
  Findings findings;
  for (const Data& layer : whole_parts(read.input.data)) {
    Labels& labels = findings.layers.emplace_back(labels_on(read.reference, layer, command));
    if (making != SegmentAlgorithm()) labels.making = making;
    for (auto& [label, style] : labels.styles) {
      if (!command.algorithm.empty()) style.making = making;
    }
    findings.measured.push_back(values_for(read));
  }
  using enum DicomForm;
  const DicomForm form = command.form == "rtstruct" ? structure_set : command.form == "report" ? report : segmentation;
  write_findings(form, findings, read.input.name, read.reference, to, context.stop);
}

void convert_to_curves(const ConvertCommand& command, const Conversion& read, const Destination& to, Context& context) {
  if (read.reference.frames() == 1)
    throw FileError(command.reference->name, "it has one frame, and curves need several");
  const Table all = curves_of_labels(read.reference, labels_on(read.reference, read.input.data, command), context.stop);
  if (all.columns.size() < 2) throw FileError(command.input.name, "none of its labels lies in the reference");
  write_table(all, to);
}

/// Returns a line about any further files that overlapping segments need.
std::string convert_labels(const ConvertCommand& command, const Conversion& read, const Destination& to,
                           Context& context) {
  const auto write = [&](const Data& data, const Destination& file) {
    Labels labels = labels_on(read.reference, data, command);
    if (command.straighten) labels.image = reformatted(labels.image, upright_axes(), Interpolation::nearest);
    Setting setting{.measured = values_for(read), .source = read.reference, .generalisation = command.generalisation};
    if (grid_of(data).metadata().raster && !labels.styles.empty() && !read.referenced)
      setting.generalisation.dissolve = true;
    save({read.input.name, labels}, setting, file, context.stop);
  };
  return write_whole(read.input.data, to, write);
}

/// Named labels stay labels in any format, so that their names go with them.
bool stays_labels(const ConvertCommand& command, const Data& data) {
  const Metadata& metadata = grid_of(data).metadata();
  return kind_of(data) == Kind::labels || kind_of(data) == Kind::regions || command.writer.labels_only ||
         command.writer.segments || !metadata.segments.empty() || command.min_area > 0 || metadata.attributes;
}

/// Whether the input is labels without names, for a reference of another grid. Throws Error if it is no labels.
bool goes_onto_reference(const ConvertCommand& command, const Conversion& read) {
  const Image& input = read.input.image();
  const bool is_given = command.reference && command.reference->file();
  if (!is_given || command.writer.is_folder() || same_grid(input, read.reference)) return false;
  if (!is_integer(input.type()) || input.channels() > 1 || summarise(input).min < 0 ||
      looks_like_intensities(as_labels(input)))
    throw FileError(command.input.name,
                    "it is an image and not labels, so --reference has no effect; `apply` resamples images");
  return true;
}

void convert_image(const ConvertCommand& command, const Conversion& read, const Destination& to, Context& context) {
  if (!command.straighten) return save(read.input, {.source = read.reference.frame(0)}, to, context.stop);
  const Image upright = about_file(
      command.input.name, [&] { return reformatted(read.input.image(), upright_axes(), Interpolation::linear); });
  save({read.input.name, upright}, {.source = upright.frame(0)}, to, context.stop);
}

/// Tables, texts and linear transforms, which only earlier steps can hand over.
bool has_no_voxels(std::optional<Kind> kind, const Path& output) {
  return kind == Kind::table || kind == Kind::text || (kind == Kind::transform && is_linear_transform_name(output));
}

}  // namespace

void check_conversion(const Job& job, std::optional<Kind> kind) {
  const Writer* writer = find_writer(job.output);
  if (kind == Kind::table && !(writer && writer->family == Family::table))
    throw UsageError("a table can only be written as .csv");
  if (!has_no_voxels(kind, job.output)) check_flags(ConvertCommand(job));
}

FinishedJob convert(const Job& job, const Destination& output, std::span<const Task> tasks, Context& context) {
  const Data* given = job.input().data();
  const auto kind = given ? std::optional(kind_of(*given)) : std::nullopt;
  check_conversion(job, kind);
  FinishedJob done = start_of(job);
  const Destination named = output.sparing(done.read);
  if (has_no_voxels(kind, job.output)) {
    save({job.input().name, *given}, {}, named, context.stop);
    return done;
  }
  const ConvertCommand command(job);
  const Conversion read = read_conversion(command, done, context);
  const Destination to = named.sparing(done.read);
  if (command.writer.family == Family::dicom) {
    about_file(command.input.name,
               [&] { require_made_from(read.input.image().metadata().identity, read.reference.metadata().identity); });
  }
  TaskResult& result = done.outcome.result;
  result.products = {{"result", read.input.data}};
  done.reference = read.reference;
  std::vector<std::string> doubts = read.input.image().metadata().warnings;
  if (command.writer.segments) std::erase_if(doubts, is_overlap_warning);
  std::ranges::move(doubts, std::back_inserter(result.warnings));
  if (command.form == "curves") {
    convert_to_curves(command, read, to, context);
  } else if (command.writes_findings()) {
    convert_to_dicom(command, read, making_of(command, tasks), to, context);
  } else if (stays_labels(command, read.input.data) || goes_onto_reference(command, read)) {
    result.summary = convert_labels(command, read, to, context);
  } else {
    convert_image(command, read, to, context);
  }
  const auto sheared = command.straighten ? std::nullopt : shear_warning(read.reference, job.output);
  if (sheared) result.warnings.push_back(*sheared);
  return done;
}

}  // namespace tessera::io
