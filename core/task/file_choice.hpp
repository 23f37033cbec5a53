#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/task/task.hpp"

namespace tessera {

inline constexpr const char* preview_name = "preview.png";

/// The ending of an output's own file, for a first input that is a raster or a scan.
std::string ending_of(const Output& output, bool of_raster);

/// Of the DICOM report of the lesions that a task has measured on an input.
inline std::string visit_report_name(const Input& input) { return input.name + "_visit.dcm"; }

/// Which of a task's files are wanted: all, until one is named. The report is always written.
///
/// A name with its ending is one file. Without, it is every file of that name, with any numbered ones: `labels` stands
/// for labels.tif and labels_2.tif.
class FileChoice {
 public:
  /// The flag that makes the choice.
  static const Parameter& parameter();

  /// Adds names that have commas between them. Throws UsageError for one that no run of the task writes.
  void add(const Task& task, const std::string& names);

  /// Empty if all are wanted.
  const std::vector<std::string>& names() const { return names_; }
  bool has(const std::string& file) const;
  /// The outputs that no wanted file is made from.
  std::set<std::string> unwanted_outputs(const Task& task) const;
  /// Throws UsageError if a name stands for none of the files that a run writes.
  void require_among(const std::vector<std::string>& files) const;

 private:
  std::vector<std::string> names_;
};

}  // namespace tessera
