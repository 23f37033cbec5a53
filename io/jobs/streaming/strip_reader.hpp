#pragma once

#include "io/jobs/load/large_scene.hpp"

namespace tessera::io {

/// Gives rows of a scene's box, from those that were read ahead if it can.
class StripReader {
 public:
  /// The scene must outlive it.
  explicit StripReader(const LargeScene& scene) : scene_(scene) {}

  /// The rows count from the top of the box. Whatever was read ahead is used up.
  Image take(int top, int rows, Context& context);

  /// Reads the rows that the next strip will likely have. That begins a little above the end of this one, where the
  /// first object begins that had to wait.
  void read_after(int top, int rows, Context& context);

 private:
  Box box_of_rows(int top, int rows) const;

  const LargeScene& scene_;
  Image ahead_;
  int ahead_top_ = 0;
};

}  // namespace tessera::io
