#include "core/document/lesion_visits.hpp"

#include <random>

#include "core/base/text.hpp"
#include "core/document/candidates.hpp"
#include "core/document/fingerprints.hpp"
#include "core/labels/axial_diameters.hpp"

namespace tessera {
namespace {

/// From the statistics, which are always at hand.
std::uint64_t fingerprint_of_sizes(const Layer& labels) {
  const SumsByLabel sums = layer_sums(labels);
  std::vector<std::string> words;
  for (const Label label : labels_present(sums))
    words.push_back(text("{} {}", labels.style(label).name, sums.of(label).voxels));
  return fingerprint_of_words(words);
}

std::uint64_t fingerprint_of_lesions(const Visit& visit) {
  std::vector<std::string> words;
  for (const Measurement& one : visit.calipers)
    words.push_back(text("{} {}", one.lesion.value().uid, one.lesion.value().shape));
  return fingerprint_of_words(words);
}

Vec3 middle_of(const Measurement& calipers) { return (calipers.points[0] + calipers.points[1]) * 0.5; }

/// Calipers of the same voxels, or else the nearest that lie across these; or null.
const Measurement* forerunner_of(const Measurement& fresh, const std::vector<Measurement>& earlier) {
  const Measurement* nearest = nullptr;
  double least = HUGE_VAL;
  for (const Measurement& one : earlier) {
    if (!one.lesion) continue;
    if (one.lesion->shape == fresh.lesion.value().shape) return &one;
    const double distance = length(middle_of(one) - middle_of(fresh));
    if (distance >= std::min(least, std::max(long_axis(one), long_axis(fresh)) / 2)) continue;
    nearest = &one;
    least = distance;
  }
  return nearest;
}

/// Who a lesion is.
struct LesionName {
  int number;
  std::string uid, name;
};

/// By the UIDs that the lesions came with.
using Renaming = std::map<std::string, LesionName>;

int highest_number(const std::vector<Measurement>& calipers) {
  int highest = 0;
  for (const Measurement& one : calipers) highest = std::max(highest, one.lesion ? one.lesion->number : 0);
  return highest;
}

/// The lesions that were measured before, under the names that they had.
Renaming known_names(const Visit& visit, const std::vector<Measurement>& earlier) {
  Renaming names;
  std::set<const Measurement*> taken;
  for (const bool unchanged : {true, false}) {
    for (const Measurement& fresh : visit.calipers) {
      const Measurement* old = forerunner_of(fresh, earlier);
      if (!old || (old->lesion.value().shape == fresh.lesion.value().shape) != unchanged) continue;
      if (taken.insert(old).second)
        names[fresh.lesion.value().uid] = {old->lesion.value().number, old->lesion.value().uid, old->name};
    }
  }
  return names;
}

/// Lesions that `names` lacks get numbers after `last_number`, and join it.
void rename(Visit& visit, Renaming& names, int& last_number) {
  for (Measurement& one : visit.calipers) {
    TrackedLesion& lesion = one.lesion.value();
    if (!names.contains(lesion.uid)) {
      lesion.number = ++last_number;
      names[lesion.uid] = {lesion.number, lesion.uid, lesion.identifier()};
    }
    const LesionName& name = names.at(lesion.uid);
    lesion.number = name.number;
    lesion.uid = name.uid;
    one.name = name.name;
  }
  // Two parts of a lesion that had split may be one's forerunners each; it is gone only if both are.
  std::map<std::string, Fate> fates;
  for (const auto& [uid, fate] : visit.fates) {
    const auto place = fates.try_emplace(names.at(uid).uid, fate).first;
    place->second = std::min(place->second, fate);
  }
  visit.fates = fates;
}

/// Returns the record that the image now has.
LesionRecord store(Document& document, const Layer& labels, const Visit& visit, const LesionRecord* earlier = nullptr,
                   const std::vector<std::string>& warnings = {}) {
  const Opened before = document.find(labels.source)->marks();
  std::vector<Measurement> all = before.measurements;
  std::erase_if(all, [](const Measurement& one) { return one.lesion.has_value(); });
  for (Measurement fresh : visit.calipers) {
    const Measurement* old = forerunner_of(fresh, before.measurements);
    if (old && old->lesion.value().shape == fresh.lesion.value().shape) {
      fresh.points = old->points;
      fresh.far_end = old->far_end;
    }
    if (document.find(labels.source)->image.frames() > 1) fresh.frame = document.find(labels.source)->display.frame;
    all.push_back(fresh);
  }
  std::random_device chance;
  LesionRecord record = before.lesions.value_or(LesionRecord{std::uniform_int_distribution<std::uint64_t>(1)(chance)});
  const bool is_other = std::exchange(record.lesions, fingerprint_of_lesions(visit)) != fingerprint_of_lesions(visit);
  record.labels = fingerprint_of_sizes(labels);
  record.by_hand = labels.is<HandLabels>();
  if (is_other) record.earlier_lesions = 0;
  if (earlier) {
    record.follows = earlier->key;
    record.earlier_lesions = earlier->lesions;
    record.fates = visit.fates;
    record.warnings = warnings;
  }
  const Document::Gesture gesture(document, "Measure the lesions");
  document.set({}, labels.source, &Opened::measurements, all);
  document.set({}, labels.source, &Opened::lesions, record);
  return record;
}

const Layer* visit_where(const Document& document, std::uint64_t LesionRecord::* member, std::uint64_t key) {
  const Layer* found = nullptr;
  for (const Layer& layer : document.layers()) {
    if (layer.is<Opened>() && layer.marks().lesions && (*layer.marks().lesions).*member == key) found = &layer;
  }
  return found;
}

}  // namespace

bool can_hold_lesions(const Layer& layer) {
  return layer.is<HandLabels>() || (layer.is_plain_labels() && !holds_candidates(layer));
}

const Layer* lesion_labels_of(const Document& document, LayerId source) {
  std::vector<const Layer*> family = document.family(source);
  std::erase_if(family, [](const Layer* layer) { return !can_hold_lesions(*layer); });
  const Layer* shown = topmost(family, [](const Layer& layer) {
    return layer.display.visible && !labels_present(layer.statistics().sums).empty();
  });
  return shown || family.empty() ? shown : family.back();
}

void place_calipers(Document& document, const Layer& labels, Visit visit) {
  const std::vector<Measurement>& earlier = document.find(labels.source)->marks().measurements;
  Renaming names = known_names(visit, earlier);
  int last_number = highest_number(earlier);
  rename(visit, names, last_number);
  store(document, labels, visit);
}

void place_calipers(Document& document, const std::array<Layer, 2>& labels, std::array<Visit, 2> visits,
                    const std::vector<std::string>& warnings) {
  const std::vector<Measurement>& earlier = document.find(labels[0].source)->marks().measurements;
  Renaming names = known_names(visits[0], earlier);
  int last_number = highest_number(earlier);
  for (Visit& visit : visits) rename(visit, names, last_number);
  LesionRecord first = store(document, labels[0], visits[0]);
  const LesionRecord second = store(document, labels[1], visits[1], &first, warnings);
  if (first.follows != second.key) return;
  // They had been paired the other way round.
  first.follows = 0;
  document.set("Measure the lesions", labels[0].source, &Opened::lesions, first);
}

bool lesions_have_changed(const Document& document, LayerId source) {
  const std::optional<LesionRecord>& record = document.find(source)->marks().lesions;
  if (!record) return false;
  const auto is_same = [&](const Layer* layer) {
    return layer->is_labels() && fingerprint_of_sizes(*layer) == record->labels;
  };
  const Layer* by_hand = document.assigned(source);
  if (by_hand && is_same(by_hand)) return false;
  // A layer that is corrected is copied to the labels by hand, and hidden.
  return record->by_hand || std::ranges::none_of(document.family(source), [&](const Layer* layer) {
           return is_same(layer) && (layer->display.visible || !by_hand);
         });
}

std::optional<FollowUp> follow_up_of(const Document& document, LayerId source, LayerId later) {
  const Layer* first = document.find(source);
  if (!first || !first->marks().lesions) return {};
  const LesionRecord& own = *first->marks().lesions;
  const Layer* second = visit_where(document, &LesionRecord::follows, own.key);
  const Layer* wanted = document.find(later);
  if (wanted && wanted->marks().lesions && wanted->marks().lesions.value().follows == own.key) {
    second = wanted;
  } else if (const Layer* earlier = visit_where(document, &LesionRecord::key, own.follows)) {
    second = std::exchange(first, earlier);
  }

  FollowUp follow_up{{first->id, second ? second->id : 0}, {}, {}};
  const Visit after = second ? Visit{second->marks().measurements, second->marks().lesions.value().fates} : Visit();
  follow_up.sheet = LesionSheet::of({first->marks().measurements}, second ? &after : nullptr);
  if (second) follow_up.warnings = second->marks().lesions.value().warnings;
  if (second && second->marks().lesions.value().earlier_lesions != first->marks().lesions.value().lesions)
    follow_up.outdated = "The lesions have been measured anew since they were paired.";
  for (const Layer* visit : {first, second}) {
    if (visit && lesions_have_changed(document, visit->id))
      follow_up.outdated = text("The labels of {} have changed since its lesions were measured.", visit->name);
  }
  return follow_up;
}

}  // namespace tessera
