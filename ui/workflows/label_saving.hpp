#pragma once

#include "core/catalogue.hpp"
#include "io/file/path.hpp"
#include "ui/workflows/files.hpp"

namespace tessera::ui {

/// Saves labels back into the files that they came from, on a thread of its own that nothing cancels.
class LabelSaving : public QObject {
 public:
  LabelSaving(const Catalogue& catalogue, Model& model, Files& files);

  struct Outcome {
    bool changed = false;  ///< Some file of labels has.
    QString failure{};
  };

  /// Whether an opened image has labels that differ from their file's.
  bool has_changes(LayerId source) const;
  /// Saves those. Given a `work_file`, everything else that has been done on the image goes there. `then` is called
  /// once all is on the disk, or has failed and been reported.
  void save(LayerId source, const io::Path& work_file, const std::function<void(const Outcome&)>& then);
  Jobs& jobs() { return jobs_; }

 private:
  /// By file.
  std::map<std::string, std::vector<Layer>> changed_files(LayerId source) const;

  const Catalogue& catalogue_;
  Model& model_;
  Files& files_;
  Jobs jobs_;
};

}  // namespace tessera::ui
