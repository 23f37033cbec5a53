#pragma once

#include <QFile>
#include <QStringList>

#include "io/path.hpp"
#include "ui/jobs.hpp"
#include "ui/model.hpp"

namespace tessera::ui {

inline io::Path path_of(const QString& path) { return QFile::encodeName(path).toStdString(); }

/// What opening, saving and exporting share: one queue of jobs, the recent files, and the files not to be overwritten.
class Files : public QObject {
 public:
  Files(Model& model, QWidget* window);

  Signal<> recent_changed;
  static QStringList recent();
  void remember(const QString& path);

  /// From now on no export may replace a file that the layer was read from.
  void protect(const Layer& layer);

  void ask_to_save(const QString& title, const QString& name, const QStringList& filters,
                   const std::function<void(const QString& path, const QString& filter)>& chosen);
  /// Runs `write` as a job, unless the path is protected.
  void write(const QString& path, std::function<void(const io::Path&, Context&)> write);

  Jobs& jobs() { return jobs_; }

 private:
  Model& model_;
  QWidget* window_;
  std::vector<io::Path> inputs_;
  Jobs jobs_;
};

}  // namespace tessera::ui
