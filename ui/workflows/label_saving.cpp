#include "ui/workflows/label_saving.hpp"

#include "core/base/text.hpp"
#include "io/formats/workspace/workspace.hpp"
#include "io/jobs/cases/save_back.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

/// What was written, and what is to be said of it.
struct Written {
  std::vector<Layer> layers;
  std::vector<std::string> warnings;
  std::string hint;
  LabelSaving::Outcome outcome;
};

void write_labels(const std::string& file, const std::vector<Layer>& layers, const Layer& scan,
                  std::span<const Task> tasks, bool was_changed_outside, Written& written, Context& context) {
  std::vector<Labels> parts;
  for (const Layer& layer : layers) parts.push_back(labels_in_all_frames(layer));
  const io::SavedBack saved =
      io::save_back(file, parts, layers[0].label_frames() ? scan.image : scan.shown_frame(), tasks, context);
  written.layers.insert(written.layers.end(), layers.begin(), layers.end());
  if (!saved.changed) return;
  written.outcome.changed = true;
  written.hint = "Saved " + file;
  for (const io::Path& renewed : saved.renewed) written.hint += ", " + renewed.filename().string();
  std::ranges::copy(saved.warnings, std::back_inserter(written.warnings));
  if (was_changed_outside)
    written.warnings.push_back(text("{} had been changed by another window or program. That version is kept as {}.",
                                    file, saved.earlier.string()));
}

}  // namespace

LabelSaving::LabelSaving(const Catalogue& catalogue, Model& model, Files& files)
    : catalogue_(catalogue), model_(model), files_(files) {}

std::map<std::string, std::vector<Layer>> LabelSaving::changed_files(LayerId source) const {
  std::map<std::string, std::vector<Layer>> by_file;
  for (const Layer* layer : model_.document.family(source)) {
    if (!layer->label_file().empty()) by_file[layer->label_file()].push_back(*layer);
  }
  std::erase_if(by_file, [this](const auto& file) {
    return std::ranges::all_of(file.second, [this](const Layer& layer) { return files_.stored().holds(layer); });
  });
  return by_file;
}

bool LabelSaving::has_changes(LayerId source) const { return !changed_files(source).empty(); }

void LabelSaving::save(LayerId source, const io::Path& work_file, const std::function<void(const Outcome&)>& then) {
  const auto changed = changed_files(source);
  std::set<std::string> changed_outside;
  for (const auto& [file, layers] : changed) {
    if (!jobs_.busy() && files_.stored().file_has_changed(layers[0])) changed_outside.insert(file);
  }
  const Workspace work = work_file.empty() ? Workspace() : model_.workspace_of(source);
  jobs_.start([=, this, scan = *model_.document.find(source)](Context& context) {
    Written written;
    try {
      for (const auto& [file, layers] : changed)
        write_labels(file, layers, scan, catalogue_.tasks, changed_outside.contains(file), written, context);
      if (!work_file.empty()) {
        io::about_file(work_file, [&] { std::filesystem::create_directories(work_file.parent_path()); });
        io::write_workspace(work, work_file, context.stop);
        written.layers.insert(written.layers.end(), work.layers.begin(), work.layers.end());
      }
    } catch (const std::exception& error) {
      written.outcome.failure = user_message(error);
    }
    return [=, this] {
      for (const Layer& layer : written.layers) files_.stored().note(layer);
      if (!written.hint.empty()) model_.said(Severity::hint, qt(written.hint));
      model_.warn_of(written.warnings);
      if (!written.outcome.failure.isEmpty())
        model_.said(Severity::error,
                    "Not saved: " + written.outcome.failure + ". The work is still open, in the list of layers.");
      files_.stored_changed();
      if (then) then(written.outcome);
    };
  });
}

}  // namespace tessera::ui
