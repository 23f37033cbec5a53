// The dates of a satellite series.
#pragma once

#include <chrono>

#include "core/image/image.hpp"

namespace tessera {

inline std::chrono::year_month_day calendar_date(Day day) { return std::chrono::sys_days(std::chrono::days(day)); }

/// Nothing if there is no such date.
std::optional<Day> day_of(int year, int month, int day);

/// "2017-06-20".
std::string date_text(Day day);

/// The first date from 1970 to 2099 in a name: 2017-06-20 or 20170620, with the day of the year as in A2017171 or
/// LC81900282017171, or a month as in 2017-06, which stands for its first day.
std::optional<Day> date_in(const std::string& name);

/// Whether each frame has a date.
inline bool has_dates(const Image& image) { return std::ssize(image.metadata().frame_dates) == image.frames(); }
inline bool is_dated_series(const Image& image) { return image.frames() > 1 && has_dates(image); }

/// Of a dated series, the first frame with about as much data as any. Of any other image, 0.
int clearest_frame(const Image& image);

}  // namespace tessera
