#include "core/methods/composite/calendar.hpp"

#include <map>
#include <regex>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/dates.hpp"

namespace tessera::composite {
namespace {

constexpr std::array month_names{"jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"};

/// The first and the last day of a year, a month or a day.
Period days_named(const std::string& words, const std::string& whole) {
  static const std::regex form(R"( *(?:(\d{4})(?:-(\d\d?)(?:-(\d\d?))?|(\d\d)(\d\d))?)? *)");
  const auto refuse = [&] {
    return UsageError(
        text("--period must be FIRST..LAST in years, months or days, as in 2017-04..2017-09-15, not '{}'", whole));
  };
  std::smatch parts;
  if (words.size() > 40 || !std::regex_match(words, parts, form)) throw refuse();
  if (!parts[1].matched) return {};
  const int year = std::stoi(parts[1]);
  const std::string month = parts.str(2) + parts.str(4);
  const std::string day = parts.str(3) + parts.str(5);
  const int last_month = month.empty() ? 12 : std::stoi(month);
  const auto first = day_of(year, month.empty() ? 1 : last_month, day.empty() ? 1 : std::stoi(day));
  if (!first) throw refuse();
  return {first, day.empty() ? day_of(year + last_month / 12, last_month % 12 + 1, 1).value() - 1 : first};
}

/// Counted from January of the year 0.
int month_number(Day day) {
  const auto date = calendar_date(day);
  return 12 * static_cast<int>(date.year()) + static_cast<int>(static_cast<unsigned>(date.month())) - 1;
}

/// Counts seasons from the month in which the first begins.
struct SeasonCounter {
  Binning binning;
  int start = 0;

  int place_of(Day day) const {
    const int since = month_number(day) - start;
    return (binning.each_year ? since : since % 12) / binning.months;
  }

  std::string name_of(int place) const {
    const int first = start + place * binning.months;
    const int last = std::min(first + binning.months, binning.each_year ? INT32_MAX : start + 12) - 1;
    const std::string months = first == last ? month_names.at(first % 12)
                                             : text("{}_{}", month_names.at(first % 12), month_names.at(last % 12));
    return binning.each_year ? text("{}_{}", months, first / 12) : months;
  }
};

std::vector<int> frames_in_period(const Image& series, const Binning& binning) {
  const std::vector<Day>& dates = series.metadata().frame_dates;
  const bool needs_dates = binning.period.first || binning.period.last || binning.months > 0;
  if (needs_dates && !has_dates(series))
    throw Error(
        "a period and months need dates, and the frames have none; name each file with its date, as in "
        "ndvi_2017-06-20.tif");
  std::vector<int> frames;
  for (int frame = 0; frame < series.frames(); ++frame) {
    if (!needs_dates || binning.period.holds(dates[frame])) frames.push_back(frame);
  }
  if (frames.empty())
    throw Error(text("no date lies in the period; they run from {} to {}", date_text(std::ranges::min(dates)),
                     date_text(std::ranges::max(dates))));
  return frames;
}

}  // namespace

Period Period::parse(const std::string& words) {
  const std::size_t dots = words.find("..");
  if (dots == std::string::npos) return days_named(words, words);
  const Period period{days_named(words.substr(0, dots), words).first, days_named(words.substr(dots + 2), words).last};
  if (period.last && period.first > period.last) throw UsageError(text("the period {} ends before it begins", words));
  return period;
}

bool names_season(const std::string& band) {
  return std::ranges::any_of(month_names, [&](const char* month) { return band.ends_with(text("_{}", month)); });
}

Calendar calendar_of(const Image& series, const Binning& binning) {
  const std::vector<int> frames = frames_in_period(series, binning);
  if (binning.months == 0) return {{{frames}}, {}};
  const std::vector<Day>& dates = series.metadata().frame_dates;
  const SeasonCounter counter{binning, binning.period.first ? month_number(*binning.period.first)
                                                            : month_number(std::ranges::min(dates)) / 12 * 12};
  std::map<int, std::vector<int>> by_place;
  for (const int frame : frames) by_place[counter.place_of(dates[frame])].push_back(frame);
  Calendar calendar{{}, {}, binning.each_year ? 0 : ceil_div(12, binning.months)};
  for (int place = by_place.begin()->first; place <= by_place.rbegin()->first; ++place) {
    if (by_place.contains(place)) {
      calendar.seasons.push_back({by_place[place], place, counter.name_of(place)});
    } else {
      calendar.empty.push_back(counter.name_of(place));
    }
  }
  return calendar;
}

}  // namespace tessera::composite
