#pragma once

#include <vector>

#include "core/image/image.hpp"
#include "core/methods/classify/forest.hpp"
#include "core/task/context.hpp"

namespace tessera::classify {

struct Vote {
  int winner = -1;  ///< -1 for a row whose first feature has no value.
  float share = 0;
};

/// A forest, and the table that it is to vote on.
struct Ballot {
  const Forest& forest;
  int classes;
  const Image& measures;     ///< As `AttributeTable::measures`.
  std::vector<int> columns;  ///< The measure that each feature is.
};

/// A vote for each row. The trees' shares are added in their order, so every device gives the same bits.
using Voter = std::vector<Vote> (*)(const Ballot&, Context&);

std::vector<Vote> vote_on_cpu(const Ballot& ballot, Context& context);

/// The same for only these rows.
std::vector<Vote> votes_on_rows(const Ballot& ballot, std::span<const std::size_t> rows, const std::stop_token& stop);

}  // namespace tessera::classify
