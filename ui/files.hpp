#pragma once

#include <QFileDialog>

#include <QFile>
#include "core/samples/phantom.hpp"
#include "core/task/task.hpp"
#include "io/open.hpp"
#include "ui/jobs.hpp"
#include "ui/model.hpp"

namespace tessera::ui {

inline io::Path path_of(const QString& path) { return QFile::encodeName(path).toStdString(); }

/// Opening and writing files: the dialogs, and the jobs that do the work.
class Files : public QObject {
 public:
  Files(Model& model, QWidget* window);

  Signal<> recent_changed;
  /// A .tessera file is to be opened.
  Signal<QString> work_wanted;
  static QStringList recent();
  void remember(const QString& path);

  void ask_to_open();
  void ask_to_open_folder();
  /// Chosen bands of one raster, or of several stacked.
  void ask_to_open_bands();
  void ask_for_no_data();
  void open(const QString& path, const io::OpenOptions& options = {});
  void show_skipped();
  void open_sample(const Sample& sample);
  /// Reads labels, such as a brain mask, onto the image on show.
  void ask_to_add_labels();
  void add_labels(const QString& path);

  QFileDialog& ask_to_save(const QString& title, const QString& name, const QStringList& filters,
                           const std::function<void(const QString&)>& chosen);
  /// Runs `write` as a job, unless the path is that of an opened file.
  void write(const QString& path, std::function<void(const io::Path&, Context&)> write);

  Jobs& jobs() { return jobs_; }

 private:
  QFileDialog& ask(const QString& title, const QStringList& filters, const std::function<void(const QString&)>& chosen);
  /// `flags` choose it among the images at `path`, as the command line would.
  Jobs::Delivery reading(const io::Found& found, const QString& path, std::vector<std::string> flags, Context& context);
  /// Lays a DICOM segmentation over its series, which is opened first if it lies beside it.
  void place_segments(const NamedImage& segments, const QString& path);
  void add_labels(const QString& path, const std::function<NamedImage(const Image&, Context&)>& read);
  Jobs::Delivery adding(NamedImage opened, const QString& path, std::vector<Seed> seeds = {},
                        std::vector<std::string> flags = {});

  Model& model_;
  QWidget* window_;
  std::vector<io::Path> opened_paths_;
  std::vector<std::string> skipped_;
  Jobs jobs_;
};

}  // namespace tessera::ui
