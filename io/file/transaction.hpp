// The one way in which files are replaced or removed.
#pragma once

#include <functional>
#include <optional>

#include "io/file/descriptor.hpp"
#include "io/file/ownership.hpp"
#include "io/file/temporary.hpp"

namespace tessera::io {

/// A change to the files of one folder. New files are made whole in a hidden staging folder, and until `commit` nothing
/// else is touched. That puts them in place, and removes those of the record that have not been made again.
///
/// No system replaces several files in one step. So while that goes on, a note beside them says that they are
/// unfinished and lists their old and new checksums. After a kill it stays, and the next transaction reads it.
class Transaction {
 public:
  struct Terms {
    Record record{};  ///< What was written here before, apart from what a note says.
    std::string note = unfinished_name;
    std::string last{};  ///< The file that is put in place after all others.
    /// Its being there says that the others are whole and belong together, so the earlier one goes before all others.
    bool last_vouches = false;
  };

  /// How a staged file takes the place of one that it was built on.
  struct Merge {
    bool shared = false;  ///< It holds something of the user's.
    /// Returns whether the staged file is still to be moved there, or throws Error if it must not be.
    std::function<bool()> make_way;
  };

  /// The folder must exist, or be empty for the current one. Throws Error if it cannot be written to.
  Transaction(const Path& folder, Terms terms);

  const Path& folder() const { return ownership_.folder(); }
  Ownership& ownership() { return ownership_; }
  const Ownership& ownership() const { return ownership_; }

  /// Where the file of this name is to be made.
  Path staged(const std::string& name) const { return staging_ / name; }
  /// The names of those that have been, in order.
  std::vector<std::string> staged_names() const;
  /// A folder for files that are not kept.
  Path scratch() const { return temporary_.make_folder("scratch"); }
  /// Throws Error if a write to either has failed unseen.
  void require_no_failed_write() const { temporary_.require_no_failed_write(); }

  /// The staged file of this name holds all that the user has in the one that is there, and may take its place.
  void merge(const std::string& name, Merge merge);
  /// The file of this name would be taken for a part of the new ones, so it must go too, or else nothing is changed.
  void displace(const std::string& name);

  /// The record as it will be after the commit, without the files that the user has named.
  Record new_record();

  /// Changes all of them, or throws Error with nothing changed: if a file is an input, is the user's or cannot be
  /// written. Should the system fail later than that, the notes stay. The first one is finished last.
  /// `before_change` is called once all checks have passed.
  static void commit(const std::vector<Transaction*>& transactions, const std::function<void()>& before_change = {});

 private:
  const std::string& staged_checksum(const std::string& name);
  /// The names of the files that are to be removed.
  std::set<std::string> outdated() const;
  void prepare();
  void stage_note();
  void begin();
  void replace_others();
  void finish();
  void place(const std::string& name);

  Terms terms_;
  Ownership ownership_;
  Temporary temporary_;
  Path staging_;
  std::mutex mutex_;  ///< Of the next two, which writers add to side by side.
  std::map<std::string, Merge> merges_;
  std::set<std::string> displaced_;
  std::map<std::string, std::string> checksums_;

  // What `prepare` has settled.
  std::vector<std::string> placed_;
  std::set<std::string> removed_;
  std::optional<Path> note_;
  std::vector<Descriptor> earlier_files_;  ///< Freeing their space is slow, so it waits until the change is made.
};

}  // namespace tessera::io
