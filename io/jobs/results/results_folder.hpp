#pragma once

#include <map>
#include <optional>
#include <vector>

#include "io/file/destination.hpp"
#include "io/file/folder_lock.hpp"
#include "io/file/transaction.hpp"
#include "io/formats/report/report_record.hpp"

namespace tessera::io {

/// The folder of one run. It ends up with that run's files and the user's own, and never with a mix of two runs.
/// Until `commit`, an earlier run's results stay whole. Its report is the record of which those are.
class ResultsFolder {
 public:
  /// Makes the folder and claims it. Throws FolderInUse if another command has it, and Error if it cannot be written
  /// to.
  explicit ResultsFolder(Path path);
  /// A folder that it made and that is still empty goes again.
  ~ResultsFolder();
  ResultsFolder(const ResultsFolder&) = delete;
  ResultsFolder& operator=(const ResultsFolder&) = delete;

  const Path& path() const { return path_; }
  Transaction& transaction() { return transaction_.value(); }
  Destination file(const std::string& name) { return {transaction(), name}; }
  /// A folder within it for the files of one export, such as a DICOM series. They are replaced with the others, and
  /// have a hidden record of their own. Throws Error if it is there with other files and no such record.
  Destination subfolder(const std::string& name);
  /// The names of the staged files and of those folders.
  std::vector<std::string> staged() const;

  /// None of these will be replaced or removed.
  void spare(const std::vector<Path>& inputs);

  /// Stages report.json, with the checksums of the others. It comes after them, and after all that is to be spared.
  void stage_report(const std::string& report);

  /// From now on it goes at the end even if it was there before, as long as it is empty.
  void remove_if_empty() { removable_ = true; }

  /// Is called when all is staged and may be replaced, before anything is.
  std::function<void()> before_change;

  /// Replaces the earlier run's files by the staged ones, here and in the folders of a recipe's `steps`, as
  /// `Transaction::commit` does.
  void commit(const std::vector<ResultsFolder*>& steps = {});

 private:
  ResultsFolder(Path path, Transaction::Terms (*terms_for)(const Path&));
  /// Stages the record of a subfolder.
  void stage_record();

  Path path_;
  bool removable_ = false;
  std::optional<FolderLock> lock_;
  std::optional<Transaction> transaction_;
  std::map<std::string, std::unique_ptr<ResultsFolder>> subfolders_;
  std::vector<Path> spared_;
};

/// Whether a result is there: a file, or a folder such as a DICOM series with all the files that it has recorded.
bool is_all_there(const Path& result);

}  // namespace tessera::io
