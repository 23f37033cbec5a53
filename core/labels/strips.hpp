// Going through a scene in strips of rows without seams.
//
// A strip's objects near its lower edge may be cut by it. So those are not kept: the next strip starts at the top of
// the highest of them, leaves out what has been kept, and makes them anew. No border then lies where a strip ends.
#pragma once

#include "core/labels/labels.hpp"

namespace tessera {

struct KeptObjects {
  std::vector<Labels> levels;  ///< Only what is kept, numbered from 1 at each level, as uint32, with their attributes.
  std::vector<Label> counts;   ///< Of each level.
  Label parent_count = 0;      ///< Of the last level's parents, if it has any.
  int finished_rows = 0;       ///< Nothing above this row is left to do.
  int cut = 0;                 ///< How many were too tall to wait, and end at the strip's edge.
};

/// `levels` are nested labels of a strip, from fine to coarse, each with its parents if it has any. The coarsest are
/// kept or left whole. Of the `last` strip, all are kept.
KeptObjects keep_finished(const std::vector<Labels>& levels, bool last);

}  // namespace tessera
