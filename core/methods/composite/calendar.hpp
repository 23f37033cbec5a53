// Which dates go together.
#pragma once

#include "core/methods/composite/composite.hpp"

namespace tessera::composite {

/// From the first day to the last, both included. Either end may be open.
struct Period {
  std::optional<Day> first, last;

  /// Reads FIRST..LAST, each a year, a month or a day as in 2017-06-20, or just one of those. Throws UsageError.
  static Period parse(const std::string& words);
  bool holds(Day day) const { return day >= first.value_or(day) && day <= last.value_or(day); }
};

struct Binning {
  Period period{};
  int months = 0;          ///< In each season, or 0 for one of all dates.
  bool each_year = false;  ///< Otherwise the same months of all years are one season.
};

struct Calendar {
  std::vector<Season> seasons;
  std::vector<std::string> empty;  ///< The names of the seasons between those that have no date.
  int cycle = 0;                   ///< As in `Plan`.
};

/// The seasons begin in the period's first month, or else in January. Throws Error if they or the period need dates
/// that the series lacks, or if no date is in the period.
Calendar calendar_of(const Image& series, const Binning& binning);

/// Whether a band is named after a season, as `ndvi_jan_feb` is.
bool names_season(const std::string& band);

}  // namespace tessera::composite
