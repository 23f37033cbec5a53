#pragma once

#include <QFile>
#include <QStringList>
#include <QTemporaryDir>

#include "io/file/destination.hpp"
#include "ui/dialogs/file_dialogs.hpp"
#include "ui/jobs.hpp"
#include "ui/model.hpp"
#include "ui/workflows/stored.hpp"

namespace tessera::ui {

/// What opening, saving and exporting share: one queue of jobs, the recent files, and the files not to be overwritten.
class Files : public QObject {
 public:
  Files(Model& model, QWidget* window);

  Signal<> recent_changed;
  Signal<> stored_changed;
  static QStringList recent();
  void remember(const QString& path);

  /// From now on no export may replace a file that the layer was read from.
  void protect(const Layer& layer);

  void ask_to_save(const QString& title, const QString& name, const QStringList& filters,
                   const std::function<void(const QString& path, const QString& filter)>& chosen);
  Stored& stored() { return stored_; }
  /// Whether an opened image and all of its layers are.
  bool is_stored(LayerId source) const;
  /// Runs `write` as a job, with a destination that spares the protected files. Afterwards `whole` counts as stored.
  void write(const QString& path, std::function<void(const io::Destination&, Context&)> write,
             const std::optional<Layer>& whole = {});

  /// A new name in a private folder that goes when the window does. Nothing there is remembered as recent.
  /// Throws Error if there is no such folder to be had.
  io::Path scratch_name();

  Jobs& jobs() { return jobs_; }

 private:
  Model& model_;
  QWidget* window_;
  std::vector<io::Path> inputs_;
  Stored stored_;
  std::optional<QTemporaryDir> scratch_;
  int scratch_names_ = 0;
  Jobs jobs_;
};

}  // namespace tessera::ui
