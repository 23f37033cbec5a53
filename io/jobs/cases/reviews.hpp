// What people have said of cases. The file is described in docs/cases.md.
#pragma once

#include <functional>
#include <map>

#include "io/file/path.hpp"

namespace tessera::io {

inline constexpr const char* reviews_name = "tessera-review.json";

struct Review {
  std::string verdict{};  ///< "accepted", "rejected" or nothing.
  std::string note{};
  bool corrected = false;
  std::string run{};  ///< The results that the verdict is on, if they are a run's.

  /// Of the results that are there now: a verdict on those of an earlier run no longer holds, but the note does.
  Review of_run(const std::string& now) const { return run == now ? *this : Review{.note = note, .run = now}; }
};

/// By the keys of their cases.
using Reviews = std::map<std::string, Review>;

/// None if there is no such file. Throws Error if it is another kind of file.
Reviews read_reviews(const Path& file);

/// Changes one, and keeps whatever other windows have written. Returns all, as they are then.
Reviews change_review(const Path& file, const std::string& key, const std::function<void(Review&)>& change);

}  // namespace tessera::io
