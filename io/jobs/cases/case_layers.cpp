#include "io/jobs/cases/case_layers.hpp"

#include <ranges>

#include "core/base/text.hpp"
#include "core/document/frames.hpp"
#include "core/document/hand_edits.hpp"
#include "core/document/new_layers.hpp"
#include "core/image/frames.hpp"
#include "core/image/resample.hpp"
#include "core/image/uptake.hpp"
#include "core/labels/layering.hpp"
#include "io/formats/dicom/suv.hpp"
#include "io/formats/open.hpp"
#include "io/formats/raster/palette.hpp"
#include "io/formats/raster/reproject.hpp"
#include "io/jobs/cases/pairing.hpp"
#include "io/jobs/cases/save_back.hpp"

namespace tessera::io {
namespace {

constexpr std::size_t most_case_files = 12;

/// Features stay in one layer, with the one table of their fields.
std::vector<Image> parts_to_show(const Image& labels) {
  return labels.metadata().attributes ? std::vector{labels} : whole_layers(labels);
}

bool is_segmentation(const ImageEntry& entry) { return entry.read_on || entry.about.modality == "SEG"; }

/// Builds a case's work, a file at a time.
class CaseReader {
 public:
  CaseReader(const Case& one, Context& context) : case_(one), context_(context) {}

  Workspace read(bool pet_in_suv) && {
    if (case_.scan.path.empty()) throw Error(case_.remark);
    OpenOptions options = case_.scan.options;
    options.every_part = true;
    std::vector<ImageEntry> found = find_images(case_.scan.path, context_, options);
    const auto inside = std::ranges::stable_partition(found, std::not_fn(is_segmentation));
    add_scan(std::span(found.begin(), inside.begin()), pet_in_suv);
    // Labels may have been begun since the case was listed.
    const Path begun = new_labels_for(case_, scan().image);
    if (exists(begun) && std::ranges::count(case_.files, begun, &CaseFile::path) == 0)
      attempt([&] { add_labels({begun}, open_labels(begun, scan().image, context_)); });
    for (const CaseFile& file : case_.files | std::views::take(most_case_files))
      attempt(
          [&] { file.is_labels ? add_labels(file, open_labels(file.path, scan().image, context_)) : add_image(file); });
    if (case_.files.size() > most_case_files)
      warn(text("Only the first {} of its {} files are open.", most_case_files, case_.files.size()));
    for (const ImageEntry& entry : inside) attempt([&] { add_segmentation(entry); });
    make_editable();
    return std::move(work_);
  }

 private:
  Layer& scan() { return work_.layers.at(0); }
  void warn(const std::string& warning) { scan().image.metadata().warnings.push_back(warning); }

  void attempt(const std::function<void()>& work) try { work(); } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    warn(error.what());
  }

  void add(Layer layer) {
    layer.id = static_cast<LayerId>(work_.layers.size()) + 1;
    layer.source = work_.layers.empty() ? 0 : 1;
    work_.layers.push_back(std::move(layer));
  }

  void add_scan(std::span<const ImageEntry> images, bool pet_in_suv) {
    if (images.empty()) throw FileError(case_.scan.path, "it holds labels, and no image");
    FileSource file = case_.scan;
    const bool is_chosen = file.options.image > 0 || !file.options.series.empty();
    NamedData opened = is_chosen ? open_data(file.path, context_, file.options)
                                 : read_found(images[0], file.path, file.options, context_);
    if (pet_in_suv && case_.results.empty() && file.options.units.empty()) try_suv(opened.data, file.options);
    add(opened_layer({case_.name, opened.data}, context_));
    scan().origin.file = file;
    if (images.size() > 1 && !is_chosen)
      warn(text("It holds {} images, and this is the first: {}.", images.size(), images[0].name));
  }

  void add_labels(const CaseFile& file, const NamedData& opened) {
    const NamedData named(file.title.empty() ? opened.name : file.title, opened.data);
    const auto has_labels = std::ranges::any_of(work_.layers, &Layer::is_labels);
    for (Layer& layer :
         about_file(file.path, [&] { return label_layers_on(measured_on(scan()), named, file.path, context_); })) {
      if (file.role == Role::border) layer.display.outline = true;
      layer.display.visible = !has_labels || (file.role == Role::border && file.title.empty());
      for (const std::string& warning : layer.image.metadata().warnings) warn(layer.name + ": " + warning);
      add(std::move(layer));
    }
  }

  void add_segmentation(const ImageEntry& entry) {
    const std::string& series = entry.about.segmented_series;
    if (!series.empty() && series != scan().image.metadata().series_uid) return;
    const Image labels = entry.read_on ? entry.read_on(scan().image, context_) : entry.read(context_);
    add_labels({entry.file}, {entry.name, labels});
  }

  void add_image(const CaseFile& file) {
    const NamedData opened = open_data(file.path, context_);
    Layer layer = intensity_layer(file.title.empty() ? opened.name : file.title,
                                  in_system_of(scan().image, opened.image(), Interpolation::linear));
    show_in_role(layer, file.role);
    if (std::ranges::any_of(case_.files, &CaseFile::is_labels)) layer.display.visible = false;
    layer.origin.file = FileSource{file.path};
    add(std::move(layer));
  }

  void make_editable() {
    const auto first =
        std::ranges::find_if(work_.layers, [](const Layer& layer) { return !layer.label_file().empty(); });
    if (first != work_.layers.end()) choose_labels_to_edit(work_, first->name);
    if (std::ranges::none_of(work_.layers, &Layer::is<HandLabels>)) {
      add(blank_layer("My labels", scan(), HandLabels(), {.opacity = 0.45, .surface = true}));
      work_.current = work_.layers.back().id;
      // A file that is there, and could not be read, is not to be replaced.
      if (const Path file = new_labels_for(case_, scan().image); !std::filesystem::exists(file))
        work_.layers.back().as<Labelling>()->file = file;
    }
  }

  const Case& case_;
  Context& context_;
  Workspace work_;
};

std::optional<Voxel> middle_of_labels(const Layer& layer) {
  const SumsByLabel& sums = layer.statistics().sums;
  const std::vector<Label> present = labels_present(sums);
  if (present.empty() || layer.image.size().z == 1) return {};
  const Label largest = std::ranges::max(present, {}, [&](Label label) { return sums.of(label).voxels; });
  return voxel_at(layer.image, place_inside(layer, largest).value());
}

}  // namespace

void try_suv(Data& data, OpenOptions& options) {
  auto* image = std::get_if<Image>(&data);
  if (!image || !is_pet(*image) || !image->metadata().provenance) return;
  try {
    *image = in_suv(*image);
    options.units = "suv";
  } catch (const Error& error) {
    image->metadata().warnings.push_back(std::string(error.what()) + ". The values are as stored.");
  }
}

std::vector<Layer> label_layers_on(const Measured& source, const NamedData& opened, const Path& file,
                                   Context& context) {
  require_belongs_on(opened.image().metadata().identity, source.image.metadata().identity);
  require_made_from(opened.image().metadata().identity, source.image.metadata().identity);
  const Image in_time = source.series.empty() ? opened.image() : in_frames_of(source.series, opened.image());
  require_frames_fit("it", in_time.frames(), source.series.frames());
  const std::vector<Image> parts = parts_to_show(in_time);
  std::vector<Layer> layers;
  for (const Image& whole : parts) {
    Labels labels = in_palette_of(file, std::get<Labels>(converted(whole, Kind::labels)));
    labels.image = labels_on_grid_of(source.image, in_system_of(source.image, labels.image, Interpolation::nearest));
    const std::string name = layers.empty() ? opened.name : text("{}, layer {}", opened.name, layers.size() + 1);
    Layer layer = label_layer(name, labels, source, context.stop);
    layer.source = source.layer;
    layer.origin.file = FileSource{file};
    layer.image.metadata().files = opened.image().metadata().files;
    layer.image.metadata().warnings = layers.empty() ? parts[0].metadata().warnings : std::vector<std::string>();
    if (!layer.attributes() && can_save_back(file)) layer.as<Labelling>()->file = std::filesystem::absolute(file);
    // Filled shapes would hide one another.
    if (opened.image().metadata().covered) layer.display.outline = true;
    // Features are told apart by their fields, and must leave the ground to be seen.
    if (layer.attributes() && layer.styles().empty()) layer.display = {.opacity = 0.6, .outline = true};
    const bool is_blank_file = parts.size() == 1 && same_grid(whole, source.image) && !layer.label_file().empty();
    if (is_blank_file || !labels_in_any_frame(layer).empty()) layers.push_back(std::move(layer));
  }
  if (layers.empty()) throw Error("none of its labels lies in the image on show");
  return layers;
}

Workspace read_case(const Case& one, bool pet_in_suv, Context& context) {
  return CaseReader(one, context).read(pet_in_suv);
}

void choose_labels_to_edit(Workspace& work, const std::string& name) {
  const auto chosen = std::ranges::find_if(
      work.layers, [&](const Layer& layer) { return layer.name == name && !layer.label_file().empty(); });
  if (chosen == work.layers.end() || !chosen->is_plain_labels()) return;
  const std::set<Label> present = labels_in_any_frame(*chosen);
  if (!present.empty() && *present.rbegin() > max_seed_label) return;
  for (Layer& layer : work.layers) {
    if (!layer.is<HandLabels>()) continue;
    layer.kind = Labelling(*layer.as<Labelling>());
    layer.display.visible = false;
  }
  *chosen = as_hand_labels(*chosen);
  chosen->display.visible = true;
  chosen->display.surface = true;
  work.current = chosen->id;
  work.viewing[work.layers[0].id].cursor = middle_of_labels(*chosen);
}

void add_other_work(Workspace& work, Workspace saved) {
  if (saved.layers.empty() || !same_grid(saved.layers[0].image, work.layers[0].image)) return;
  std::erase_if(saved.layers, [&](const Layer& layer) {
    const bool is_open = layer.origin.file && std::ranges::count(work.layers, layer.origin.file,
                                                                 [](const Layer& own) { return own.origin.file; }) > 0;
    return layer.source != 0 && (is_open || !layer.label_file().empty());
  });
  const bool can_edit = std::ranges::any_of(work.layers, &Layer::is<HandLabels>);
  for (Layer& layer : saved.layers) {
    if (can_edit && layer.is<HandLabels>()) layer.kind = Labelling(*layer.as<Labelling>());
  }
  // The saved scan takes the number of the one that has just been read, which goes after its files.
  std::ranges::rotate(work.layers, work.layers.begin() + 1);
  renumber(work, 1);
  renumber(saved, work.layers.back().id);
  std::ranges::rotate(work.layers, work.layers.end() - 1);
  Opened& marks = *work.layers[0].as<Opened>();
  marks.seeds = saved.layers[0].marks().seeds;
  marks.area = saved.layers[0].marks().area;
  marks.measurements = saved.layers[0].marks().measurements;
  work.layers.insert(work.layers.end(), saved.layers.begin() + 1, saved.layers.end());
  work.runs = saved.runs;
}

}  // namespace tessera::io
