#include "core/image/dates.hpp"

#include <regex>

#include "core/base/hash.hpp"
#include "core/base/text.hpp"

namespace tessera {
namespace {

/// One way to write a date. Its first group is the year.
struct DateForm {
  enum class Rest : std::uint8_t { month_and_day, day_of_year, month };
  std::regex pattern;
  Rest rest;

  std::optional<Day> day_in(const std::smatch& parts) const {
    const int year = std::stoi(parts[1]);
    const int second = std::stoi(parts[2]);
    if (rest != Rest::day_of_year) return day_of(year, second, rest == Rest::month ? 1 : std::stoi(parts[3]));
    const Day day = day_of(year, 1, 1).value() + second - 1;
    return calendar_date(day).year() == std::chrono::year(year) ? std::optional(day) : std::nullopt;
  }
};

std::vector<DateForm> date_forms() {
  using enum DateForm::Rest;
  const auto form = [](const std::string& before, const std::string& after, DateForm::Rest rest) {
    return DateForm{std::regex(before + R"((19[789]\d|20\d\d))" + after), rest};
  };
  const std::string start = R"((?:^|\D))";
  return {form(start, R"([-_.](\d\d)[-_.](\d\d)(?!\d))", month_and_day),
          form(start, R"((\d\d)(\d\d)(?:\d{4}|\d{6})?(?!\d))", month_and_day),
          form(R"(L[COETM]\d{7})", R"((\d{3})(?!\d))", day_of_year), form(start, R"((\d{3})(?!\d))", day_of_year),
          form(R"((?:^|[^-_.\d]|\D[-_.]))", R"([-_](\d\d)(?![-_.]?\d))", month)};
}

}  // namespace

std::optional<Day> day_of(int year, int month, int day) {
  const auto date = std::chrono::year(year) / month / day;
  if (!date.ok()) return {};
  return static_cast<Day>(std::chrono::sys_days(date).time_since_epoch().count());
}

std::string date_text(Day day) {
  const auto date = calendar_date(day);
  return text("{:04}-{:02}-{:02}", static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
              static_cast<unsigned>(date.day()));
}

std::optional<Day> date_in(const std::string& name) {
  static const std::vector<DateForm> forms = date_forms();
  for (const DateForm& form : forms) {
    for (std::sregex_iterator match(name.begin(), name.end(), form.pattern), end; match != end; ++match) {
      if (const auto day = form.day_in(*match)) return day;
    }
  }
  return {};
}

int clearest_frame(const Image& image) {
  if (!is_dated_series(image)) return 0;
  constexpr int draws = 1024;
  std::vector<int> clear(image.frames());
  for (int frame = 0; frame < image.frames(); ++frame) {
    const Image own = image.frame(frame);
    const SampleView view = own.view();
    for (int draw = 0; draw < draws; ++draw)
      clear[frame] += has_value(view.at(static_cast<std::int64_t>(scramble(draw) % image.size().count()))) ? 1 : 0;
  }
  const int enough = std::ranges::max(clear) - draws / 100;
  return static_cast<int>(std::ranges::find_if(clear, [&](int count) { return count >= enough; }) - clear.begin());
}

}  // namespace tessera
