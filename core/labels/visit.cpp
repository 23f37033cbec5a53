#include "core/labels/visit.hpp"

#include "core/base/text.hpp"
#include "core/labels/axial_diameters.hpp"

namespace tessera {
namespace {

void add_calipers(std::map<std::string, LesionCourse>& courses, const Visit& visit, int which) {
  for (const Measurement& one : visit.calipers) {
    if (!one.lesion) continue;
    const LesionCourse fresh{*one.lesion, one.name.empty() ? one.lesion->identifier() : one.name};
    LesionSize& size = courses.try_emplace(one.lesion->uid, fresh).first->second.sizes.at(which);
    if (size.parts++ == 0) size.centre = (one.points[0] + one.points[1]) * 0.5;
    size.long_axis += long_axis(one);
    size.short_axis += short_axis(one);
    size.volume_ml += one.lesion->volume_ml;
  }
}

double sum_over(const LesionSheet& sheet, const auto& amount_of) {
  double sum = 0;
  for (const LesionCourse& course : sheet.courses)
    sum += !sheet.has_two_visits || course.is_followed() ? amount_of(course) : 0;
  return sum;
}

bool is_measurable(const LesionCourse& course) { return course.diameter(0) >= (course.lesion.is_node ? 15 : 10); }

/// Builds a table column by column, with a last row for the sums.
class Columns {
 public:
  explicit Columns(const LesionSheet& sheet) : sheet_(sheet) {}

  void add_words(const std::string& title, const auto& words_of, const std::string& last = {}) {
    Column& column = table.columns.emplace_back(Column{title, {}});
    for (const LesionCourse& course : sheet_.courses) column.words.push_back(words_of(course));
    column.words.push_back(last);
  }

  void add(const std::string& title, const auto& value_of, double last = NAN) {
    Column& column = table.columns.emplace_back(Column{title, {}});
    for (const LesionCourse& course : sheet_.courses) column.values.push_back(value_of(course));
    column.values.push_back(last);
    for (double& value : column.values) value = std::round(value * 1e4) / 1e4;
  }

  void add_sizes(const std::string& prefix, int visit) {
    const auto add_known = [&](const char* title, const auto& value_of, double last) {
      const auto value = [&](const LesionCourse& course) {
        return course.sizes.at(visit).parts > 0 || course.is_followed() ? value_of(course) : NAN;
      };
      add(prefix + title, value, last);
    };
    add_known("long_axis_mm", [&](const LesionCourse& one) { return one.sizes.at(visit).long_axis; }, NAN);
    add_known("short_axis_mm", [&](const LesionCourse& one) { return one.sizes.at(visit).short_axis; }, NAN);
    add_known(
        "diameter_mm", [&](const LesionCourse& one) { return one.diameter(visit); }, sheet_.sum_of_diameters(visit));
    add_known(
        "volume_ml", [&](const LesionCourse& one) { return one.sizes.at(visit).volume_ml; },
        sheet_.sum_of_volumes(visit));
  }

  void add_change(const std::string& title, const auto& value_of, double before, double after) {
    const auto change = [&](const LesionCourse& one) {
      const bool compares = one.is_followed() && one.fate != Fate::merged;
      return compares ? change_in_percent(value_of(one, 0), value_of(one, 1)) : NAN;
    };
    add(title, change, change_in_percent(before, after));
  }

  void add_centre(const std::string& prefix, int visit) {
    for (int axis = 0; axis < 3; ++axis) {
      add(text("{}{}_mm", prefix, "xyz"[axis]), [&](const LesionCourse& one) {
        return one.sizes.at(visit).parts > 0 ? one.sizes.at(visit).centre[axis] : NAN;
      });
    }
  }

  Table table;

 private:
  const LesionSheet& sheet_;
};

}  // namespace

bool LesionCourse::is_followed() const {
  return sizes[0].parts > 0 && (sizes[1].parts > 0 || fate == Fate::gone || fate == Fate::merged);
}

std::string LesionCourse::status() const {
  if (fate == Fate::appeared) return "new";
  if (fate == Fate::unseen) return sizes[0].parts > 0 ? "outside the second scan" : "outside the first scan";
  if (!is_followed()) return "not measured at both";
  if (fate == Fate::gone) return "gone";
  if (fate == Fate::merged) return sizes[1].parts > 0 ? "merged, with the joint size" : "merged into another";
  if (sizes[1].parts > sizes[0].parts) return text("split in {}", sizes[1].parts);
  return fate == Fate::nearby ? "paired by nearness" : "paired";
}

std::string LesionCourse::change_text() const {
  if (sizes[0].parts == 0 || sizes[1].parts == 0 || fate == Fate::merged) return status();
  const std::string change = text("{:+.0f}%", change_in_percent(diameter(0), diameter(1)));
  const std::string axis = lesion.is_node ? " in the short axis" : "";
  return status() == "paired" ? change + axis : text("{}{}, {}", change, axis, status());
}

LesionSheet LesionSheet::of(const Visit& first, const Visit* second) {
  std::map<std::string, LesionCourse> by_uid;
  add_calipers(by_uid, first, 0);
  if (second) add_calipers(by_uid, *second, 1);
  LesionSheet sheet{{}, second != nullptr};
  for (auto& [uid, course] : by_uid) {
    if (second && second->fates.contains(uid)) course.fate = second->fates.at(uid);
    sheet.courses.push_back(std::move(course));
  }
  std::ranges::sort(sheet.courses, {}, [](const LesionCourse& course) { return course.lesion.number; });
  return sheet;
}

double LesionSheet::sum_of_diameters(int visit) const {
  return sum_over(*this, [&](const LesionCourse& course) { return course.diameter(visit); });
}

double LesionSheet::sum_of_volumes(int visit) const {
  return sum_over(*this, [&](const LesionCourse& course) { return course.sizes.at(visit).volume_ml; });
}

std::int64_t LesionSheet::count(Fate fate) const { return std::ranges::count(courses, fate, &LesionCourse::fate); }

Table LesionSheet::table() const {
  Columns columns(*this);
  columns.add_words("lesion", [](const LesionCourse& one) { return one.name; }, "Sum");
  columns.add_words("label", [](const LesionCourse& one) { return one.lesion.label; });
  if (has_two_visits) {
    columns.add_words("status", [](const LesionCourse& one) { return one.status(); });
    columns.add_sizes("first_", 0);
    columns.add_sizes("second_", 1);
    columns.add_change(
        "diameter_change_percent", [](const LesionCourse& one, int visit) { return one.diameter(visit); },
        sum_of_diameters(0), sum_of_diameters(1));
    columns.add_change(
        "volume_change_percent", [](const LesionCourse& one, int visit) { return one.sizes.at(visit).volume_ml; },
        sum_of_volumes(0), sum_of_volumes(1));
    columns.add_centre("first_", 0);
    columns.add_centre("second_", 1);
  } else {
    columns.add_sizes("", 0);
    columns.add_centre("", 0);
  }
  columns.add_words("tracking_identifier", [](const LesionCourse& one) { return one.lesion.identifier(); });
  columns.add_words("tracking_uid", [](const LesionCourse& one) { return one.lesion.uid; });
  return columns.table;
}

std::string LesionSheet::summary() const {
  const auto lesions = [](std::int64_t count) { return text("{} lesion{}", count, count == 1 ? "" : "s"); };
  if (!has_two_visits)
    return text("Sum of diameters {:.1f} mm in {}", sum_of_diameters(0), lesions(std::ssize(courses)));
  const auto followed = std::ranges::count_if(courses, &LesionCourse::is_followed);
  const double before = sum_of_diameters(0);
  const double after = sum_of_diameters(1);
  std::string words = followed == 0 ? "No lesion is followed from the first visit"
                                    : text("Sum of diameters {:.1f} to {:.1f} mm ({:+.1f}%) in {}", before, after,
                                           change_in_percent(before, after), lesions(followed));
  const bool has_measurable = std::ranges::any_of(courses, is_measurable);
  LesionSheet measurable = *this;
  std::erase_if(measurable.courses,
                [](const LesionCourse& one) {  // A joint size can be compared only with all that went into it.
                  return !is_measurable(one) && one.fate != Fate::merged;
                });
  if (const double own = measurable.sum_of_diameters(0); own > 0 && own < before && has_measurable)
    words += text(", or {:+.1f}% in those that RECIST calls measurable",
                  change_in_percent(own, measurable.sum_of_diameters(1)));
  words += text("; {} gone, {} new", count(Fate::gone), count(Fate::appeared));
  const auto left_out = std::ssize(courses) - followed - count(Fate::appeared);
  return left_out == 0 ? words : words + text("; {} left out, for want of a size at both visits", left_out);
}

}  // namespace tessera
