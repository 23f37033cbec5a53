// The lesions that were measured at a visit, and how they compare with those of an earlier one, as RECIST 1.1
// (Eisenhauer et al. 2009) sums them. It gives numbers, and no category of response.
#pragma once

#include <map>

#include "core/base/table.hpp"
#include "core/image/measure.hpp"

namespace tessera {

/// What has become of a lesion between two visits.
enum class Fate : std::uint8_t {
  paired,    ///< It overlaps its partner.
  nearby,    ///< Its partner lies close by.
  appeared,  ///< It is new.
  gone,
  merged,  ///< It has become part of another, which counts for both.
  unseen,  ///< One of the scans does not reach it.
};

struct Visit {
  std::vector<Measurement> calipers;  ///< Those without a `lesion` are passed over.
  /// For the later of two visits: by their UIDs, the fates of the lesions of both.
  std::map<std::string, Fate> fates{};
};

/// One lesion at one visit. The parts of one that has split are added up.
struct LesionSize {
  double long_axis = 0, short_axis = 0, volume_ml = 0;
  Vec3 centre{};  ///< Of the calipers of its first part.
  int parts = 0;  ///< 0 if it was not measured.
};

struct LesionCourse {
  TrackedLesion lesion;
  std::string name;
  Fate fate = Fate::paired;
  std::array<LesionSize, 2> sizes{};  ///< At the first visit, and at the second.

  /// The axis that counts: the long one, or for a lymph node the short one.
  double diameter(int visit) const { return lesion.is_node ? sizes.at(visit).short_axis : sizes.at(visit).long_axis; }
  /// Whether it was there at first, and its size at the second visit is known, be that nothing.
  bool is_followed() const;
  /// "paired", "new", "gone" and so on.
  std::string status() const;
  /// The change of its diameter, such as "+12%", and its status unless that is plain.
  std::string change_text() const;
};

struct LesionSheet {
  std::vector<LesionCourse> courses;  ///< By their numbers.
  bool has_two_visits = false;

  /// Of one visit, or of two. `second` may be null.
  static LesionSheet of(const Visit& first, const Visit* second);

  /// The sum of diameters. With two visits it is over the lesions that are followed, so new ones are not in it.
  double sum_of_diameters(int visit) const;
  /// Likewise.
  double sum_of_volumes(int visit) const;
  std::int64_t count(Fate fate) const;
  /// A row for each lesion, and one for the sums.
  Table table() const;
  /// The sum of diameters with its change, and how many lesions are new or gone.
  std::string summary() const;
};

/// NaN if there was nothing before.
inline double change_in_percent(double before, double after) { return before > 0 ? 100 * (after / before - 1) : NAN; }

}  // namespace tessera
