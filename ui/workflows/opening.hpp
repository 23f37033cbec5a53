#pragma once

#include "core/catalogue.hpp"
#include "core/samples/phantom.hpp"
#include "io/formats/open.hpp"
#include "io/jobs/case_list.hpp"
#include "io/jobs/cases/reviews.hpp"
#include "ui/workflows/files.hpp"

namespace tessera::ui {

/// Brings images into the document: from files, folders and samples. Reading is done by the jobs of `Files`, which are
/// to be stopped before this goes.
class Opening : public QObject {
 public:
  Opening(const Catalogue& catalogue, Model& model, Files& files, QWidget* window)
      : catalogue_(catalogue), model_(model), files_(files), window_(window) {}

  /// A .tessera file is to be opened.
  Signal<QString> work_wanted;
  /// What was to be opened has turned out to be a list of cases.
  Signal<io::CaseList, io::Reviews> cases_found;

  void ask_to_open();
  void ask_to_open_folder();
  /// Chosen bands of one raster, or of several stacked.
  void ask_to_open_bands();
  /// A file of MATLAB or NumPy, with the form for its probe whether or not that is needed.
  void ask_to_open_channels();
  /// Labels, such as a brain mask, for the image on show.
  void ask_to_add_labels();
  /// Opens the volume on show once more, with its third axis as time.
  void open_as_cine();

  void open(const QString& path, const OpenOptions& options = {});
  /// Calls `then` once the sample is on show.
  void open_sample(const Sample& sample, const std::function<void()>& then);
  void show_skipped();

 private:
  void choose_bands(QStringList paths);
  void describe_channels(const QString& path);
  void choose_images(const QString& path, const std::vector<io::ImageEntry>& found);
  /// With the labels that lie beside it; or if it is labels, over its image. On a job's thread.
  Jobs::Delivery read_with_partners(const io::ImageEntry& found, const QString& path, const OpenOptions& options,
                                    Context& context);
  /// On a job's thread. `options` choose the image among those at `path`, as the command line would.
  Jobs::Delivery read(const io::ImageEntry& found, const QString& path, const OpenOptions& options, Context& context);

  const Catalogue& catalogue_;
  Model& model_;
  Files& files_;
  QWidget* window_;
  std::vector<std::string> skipped_;
};

/// Gives a CT the window that is preferred.
void apply_preferences(Layer& opened, const Preferences& preferences);

/// Adds an opened image to the document, shows it, and passes on its warnings.
void add_opened(Model& model, Files& files, Layer layer);

}  // namespace tessera::ui
