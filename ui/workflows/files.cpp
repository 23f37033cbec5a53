#include "ui/workflows/files.hpp"

#include <QSettings>

#include "ui/dialogs/file_dialogs.hpp"

namespace tessera::ui {

Files::Files(Model& model, QWidget* window) : model_(model), window_(window) { model.report_failures(jobs_); }

QStringList Files::recent() { return QSettings().value("recent").toStringList(); }

void Files::remember(const QString& path) {
  if (scratch_ && path.startsWith(scratch_->path() + "/")) return;
  QStringList paths = QStringList(QFileInfo(path).absoluteFilePath()) + recent();
  paths.removeDuplicates();
  QSettings().setValue("recent", paths.mid(0, 8));
  recent_changed();
}

io::Path Files::scratch_name() {
  if (!scratch_ || !scratch_->isValid()) scratch_.emplace();
  if (!scratch_->isValid()) throw Error("there is no temporary folder: " + scratch_->errorString().toStdString());
  return path_of(scratch_->filePath(QString::number(++scratch_names_)));
}

void Files::protect(const Layer& layer) {
  if (layer.origin.file) inputs_.push_back(layer.origin.file->path);
  if (const auto& read = layer.image.metadata().files) inputs_.insert(inputs_.end(), read->begin(), read->end());
}

bool Files::is_stored(LayerId source) const {
  return std::ranges::all_of(model_.document.family(source),
                             [this](const Layer* layer) { return stored_.holds(*layer); });
}

void Files::ask_to_save(const QString& title, const QString& name, const QStringList& filters,
                        const std::function<void(const QString&, const QString&)>& chosen) {
  ask_for_new_file(window_, title, name, filters, chosen,
                   [this](const QString& reason) { model_.said(Severity::error, reason); });
}

void Files::write(const QString& path, std::function<void(const io::Destination&, Context&)> write,
                  const std::optional<Layer>& whole) {
  jobs_.start([this, path, whole, write = std::move(write), inputs = inputs_](Context& context) {
    context.report("Exporting", 0);
    write(io::Destination(path_of(path)).sparing(inputs), context);
    return [this, path, whole] {
      if (whole) stored_.note(*whole);
      stored_changed();
      model_.said(Severity::hint, "Exported " + path);
    };
  });
}

}  // namespace tessera::ui
