#include "ui/workflows/saving.hpp"

#include <QFileInfo>

#include "io/formats/workspace/workspace.hpp"
#include "ui/dialogs/question.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {

Saving::Saving(Model& model, Files& files, Opening& opening, LabelSaving& labels, Cases& cases, QWidget* window)
    : model_(model), files_(files), labels_(labels), cases_(cases), window_(window), backups_(model, window, [this] {
        return has_unsaved_work();
      }) {
  opening.work_wanted.listen(this, [this](const QString& path) { open(QFileInfo(path).absoluteFilePath()); });
  files.stored_changed.listen(this, [this] {
    backups_.update();
    saved();
  });
  backups_.restore_wanted.listen(
      this, [this](const QString& path, const std::function<void()>& then) { restore(path, then); });
}

Saving::Stamp Saving::stamp_of(const QString& path) {
  std::error_code ignored;
  return {std::filesystem::last_write_time(path_of(path), ignored), std::filesystem::file_size(path_of(path), ignored)};
}

QString Saving::path() const {
  const auto is_open = [this](LayerId source) { return model_.document.find(source) != nullptr; };
  return std::ranges::any_of(in_file_, is_open) ? path_ : QString();
}

Saving::Edits Saving::edits_now() const {
  Edits edits;
  for (const Layer& layer : model_.document.layers()) {
    if (layer.source == 0) edits[layer.id] = model_.document.last_edit(layer.id);
  }
  return edits;
}

bool Saving::is_unsaved(const Layer& source) const {
  if (!kept_.contains(source.id) || cases_.case_of(source.id)) {
    if (files_.is_stored(source.id)) return false;
    if (!kept_.contains(source.id)) return true;
  }
  return kept_.at(source.id) != model_.document.last_edit(source.id);
}

void Saving::save_what_is_on_show() {
  if (const auto one = cases_.shown())
    return cases_.save(*one, [this] { model_.said(Severity::hint, "The case is saved."); });
  save();
}

bool Saving::has_unsaved_work() const {
  return std::ranges::any_of(model_.document.layers(),
                             [this](const Layer& layer) { return layer.source == 0 && is_unsaved(layer); });
}

void Saving::save(const std::function<void()>& then) {
  if (path().isEmpty()) return save_as(then);
  const auto closed = std::ranges::count_if(in_file_, [this](LayerId source) { return !model_.document.find(source); });
  if (closed == 0) return write(path_, IfChanged::ask, then);
  const QString what = closed == 1 ? "an image that has" : QString("%1 images that have").arg(closed);
  ask_to_replace(path_ + " holds the work on " + what + " been closed. Replacing it drops that work.", path_,
                 IfChanged::ask, then);
}

void Saving::save_as(const std::function<void()>& then) {
  files_.ask_to_save("Save the work", "work", {"Tessera (*.tessera)"},
                     [=, this](const QString& chosen, const QString&) {
                       // The dialog has asked about the name as it was typed.
                       const QString path = chosen.endsWith(".tessera") ? chosen : chosen + ".tessera";
                       if (path == chosen || !QFileInfo::exists(path)) return write(path, IfChanged::replace, then);
                       ask_to_replace(path + " exists.", path, IfChanged::replace, then);
                     });
}

void Saving::ask_to_replace(const QString& question, const QString& path, IfChanged if_changed,
                            const std::function<void()>& then) {
  ask(window_, question,
      {{"Save as...", [=, this] { save_as(then); }},
       {"Replace", [=, this] { write(path, if_changed, then); }},
       {"Cancel"}});
}

void Saving::write(const QString& path, IfChanged if_changed, const std::function<void()>& then) {
  const auto refused = [=, this] {
    ask_to_replace(path + " has been changed by another window or program. Replacing it drops those changes.", path,
                   IfChanged::replace, then);
  };
  const auto written = [=, this, edits = edits_now()] {
    path_ = path;
    in_file_.clear();
    for (const auto& [source, last] : edits) {
      in_file_.push_back(source);
      kept_[source] = last;
    }
    backups_.update();
    files_.remember(path);
    model_.said(Severity::hint, "Saved " + path);
    saved();
    if (then) then();
  };
  files_.jobs().start([=, stamps = stamps_, workspace = model_.workspace()](Context& context) -> Jobs::Delivery {
    context.report("Saving", 0);
    if (if_changed == IfChanged::ask && QFileInfo::exists(path) && stamp_of(path) != (*stamps)[path]) return refused;
    io::write_workspace(workspace, path_of(path), context.stop);
    (*stamps)[path] = stamp_of(path);
    return written;
  });
}

void Saving::open(const QString& path) {
  files_.jobs().start([=, this, stamps = stamps_](Context& context) {
    (*stamps)[path] = stamp_of(path);
    return [=, this, workspace = io::read_workspace(path_of(path), context)] {
      // Work that joins other images belongs to neither file, so Save will ask for a name.
      const bool alone = model_.document.layers().empty();
      const std::vector<LayerId> sources = model_.add(workspace);
      path_ = path;
      in_file_ = alone ? sources : std::vector<LayerId>();
      for (const LayerId source : sources) {
        kept_[source] = 0;
        files_.protect(*model_.document.find(source));
      }
      files_.remember(path);
      saved();
    };
  });
}

void Saving::restore(const QString& backup, const std::function<void()>& then) {
  files_.jobs().start([=, this](Context& context) {
    return [=, this, workspace = io::read_workspace(path_of(backup), context)] {
      constexpr std::uint64_t no_edit_ever = UINT64_MAX;
      const std::vector<LayerId> sources = model_.add(workspace);
      for (const LayerId source : sources) {
        kept_[source] = no_edit_ever;
        files_.protect(*model_.document.find(source));
      }
      in_file_.clear();
      then();
      cases_.take_restored(sources);
    };
  });
}

void Saving::ask_before_quitting(const std::function<void()>& go_on) {
  const auto discard = [=, this] {
    kept_ = edits_now();
    go_on();
  };
  const auto unsaved = std::ranges::find_if(
      model_.document.layers(), [this](const Layer& layer) { return layer.source == 0 && is_unsaved(layer); });
  ask_to_keep(unsaved->id, "Save the work before closing?", go_on, discard);
}

void Saving::ask_to_keep(LayerId source, const QString& question, const std::function<void()>& then,
                         const std::function<void()>& discard) {
  std::vector<Answer> answers{{"Save", [=, this] { save(then); }}, {"Discard", discard}, {"Cancel"}};
  if (const auto one = cases_.case_of(source)) {
    answers[0].action = [=, this] { cases_.save(*one, then); };
    if (!cases_.problem(*one).isEmpty()) answers.insert(answers.begin(), {"Save as...", [=, this] { save_as(then); }});
  } else if (labels_.has_changes(source)) {
    const auto if_saved = [then](const LabelSaving::Outcome& outcome) { outcome.failure.isEmpty() ? then() : void(); };
    answers.insert(answers.begin() + 1, {"Save the labels back", [=, this] { labels_.save(source, {}, if_saved); }});
  }
  ask(window_, question, answers);
}

void Saving::close_image(LayerId source) {
  const auto close = [=, this] { model_.close(source); };
  if (!model_.document.find(source)) return;
  const Layer& layer = *model_.document.find(source);
  if (!is_unsaved(layer)) return close();
  // Saving only its labels may leave more to ask about.
  ask_to_keep(
      source, "Save the work on " + qt(layer.name) + " before closing it?", [=, this] { close_image(source); }, close);
}

}  // namespace tessera::ui
