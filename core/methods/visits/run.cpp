#include "core/methods/visits/run.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/modality.hpp"
#include "core/image/resample.hpp"
#include "core/image/summary.hpp"
#include "core/methods/brain/quality_control.hpp"
#include "core/methods/visits/candidates.hpp"
#include "core/methods/visits/quality_control.hpp"

namespace tessera::visits {
namespace {

/// More could not be reviewed.
constexpr std::size_t most_candidates = 250;
constexpr std::size_t plausible_candidates = 150;

constexpr double air_hu = -1000;

/// Nothing if the scan shows no brain.
std::optional<brain::Finding> brain_in(const Image& scan, Context& context, const Engines& engines) {
  if (!brain::objection_to(scan).empty() || !brain::looks_like_head_mri(scan)) return {};
  const brain::Finding found = engines.brain.steps.find(scan, {}, context, engines.brain.watershed);
  const bool is_brain = found.qc.has_head && found.qc.volume_ml > 600 && found.qc.volume_ml < 2300;
  return is_brain ? std::optional(found) : std::nullopt;
}

/// Noise lifts the air of an MRI a little above 0, but 0 is what its shading is a factor about.
Interval range_of(const Image& scan, bool is_ct) {
  const Interval most = percentiles(scan, 0.02, 0.995, 0);
  return {is_ct ? air_hu : std::min(0.0, most.low), most.high};
}

Problem problem_of(const Request& request, const Alignment& alignment, const std::string& modality) {
  const Image& first = request.inputs[0].image();
  const Image& second = request.inputs[1].image();
  const bool is_ct = modality == "CT";
  const auto mask = request.arguments.find<NamedData>("mask");
  return {.first = first,
          .second = second,
          .transform = alignment.transform,
          .mask = mask ? mask->image() : Image(),
          .ranges = {range_of(first, is_ct), range_of(second, is_ct)},
          .is_shaded = modality == "MR",
          .fixed_level = is_ct ? -air_hu : 0,
          .seeks_bright = false,
          .least_step = is_ct ? 0.025F : 0.1F,
          .threshold = static_cast<float>(request.arguments.find<double>("threshold").value_or(3))};
}

std::string summary_of(const std::vector<Candidate>& candidates) {
  constexpr const char* caveat = "Small and faint changes are missed, so read the scans too";
  if (candidates.empty()) return text("No candidate stands out, which does not rule out change. {}", caveat);
  std::map<std::string, int> by_kind;
  for (const Candidate& candidate : candidates) ++by_kind[candidate.kind];
  std::vector<std::string> kinds;
  for (const char* kind : {"new", "enlarging", "shrinking", "gone", "brighter", "darker"}) {
    if (by_kind.contains(kind)) kinds.push_back(text("{} {}", by_kind[kind], kind));
  }
  return text("{} candidate{} to review: {}. {}", candidates.size(), candidates.size() == 1 ? "" : "s", joined(kinds),
              caveat);
}

std::vector<std::string> warnings_about(const Problem& problem, const Subtraction& subtraction, bool is_flair) {
  std::vector<std::string> warnings;
  if (problem.first_brain.empty()) {
    warnings.push_back(
        text("No brain was found, so the search went through {}. That is unchecked: the method has been tested only on "
             "FLAIR of the brain.",
             problem.mask.empty() ? "the whole body" : "the mask"));
  } else if (!problem.seeks_bright) {
    warnings.emplace_back(
        "Anything that became brighter or darker is a candidate. That is unchecked: the method has "
        "been tested only on the bright lesions of FLAIR.");
  } else if (!is_flair) {
    warnings.emplace_back(
        "Only bright lesions were looked for, as in FLAIR. If these are T1 scans that is unchecked, and "
        "dark lesions need 'Look for' set to any (--look-for any).");
  }
  const double missed = 1 - static_cast<double>(subtraction.covered) / static_cast<double>(subtraction.wanted);
  if (missed > 0.05)
    warnings.push_back(
        text("{:.0f}% of what was to be searched lies outside the second scan, or has no data.", 100 * missed));
  if (problem.first.channels() > 1 || problem.second.channels() > 1)
    warnings.emplace_back("Only the first band of each scan was compared.");
  return warnings;
}

void add_products(TaskResult& out, const Problem& problem, Subtraction subtraction,
                  const std::vector<Candidate>& candidates, const std::string& second_name) {
  const double level =
      problem.fixed_level > 0 ? 0.2 * problem.fixed_level : 0.3 * (problem.ranges[0].high - problem.ranges[0].low);
  subtraction.difference.metadata().window = {-level, level};
  subtraction.difference.metadata().unit = problem.first.metadata().value_unit();
  inherit_values(subtraction.aligned, problem.first);
  out.products = {{"lesions", labels_of(candidates, problem.first), 0, "Candidates in " + second_name},
                  {"difference", subtraction.difference},
                  {"aligned", subtraction.aligned, 0, second_name + ", aligned"},
                  {"table", table_of(candidates, problem.first)}};
}

}  // namespace

TaskResult run(const Request& request, Engines (*make_engines)(), Context& context) {
  const Engines engines = make_engines();
  const Image& first = request.inputs[0].image();
  const Image& second = request.inputs[1].image();
  const std::string modality = likely_modality(first);
  if (const std::string other = likely_modality(second); other != modality)
    throw Error(
        text("the scans have different contrasts: the first looks like {} and the second like {}. Change shows "
             "only between scans of one kind",
             modality, other));
  const Alignment alignment =
      request.arguments.get<bool>("aligned") ? Alignment() : align(first, second, context, engines);
  Problem problem = problem_of(request, alignment, modality);

  context.report("Finding the brain", 0.5);
  const auto first_brain = brain_in(first, context, engines);
  const auto second_brain = first_brain ? brain_in(second, context, engines) : std::nullopt;
  std::multiset<brain::Contrast> contrasts;
  if (first_brain && second_brain) {
    problem.first_brain = first_brain->mask;
    problem.second_brain = second_brain->mask;
    contrasts = {first_brain->qc.contrast(), second_brain->qc.contrast()};
  }
  // A FLAIR with little grey-white contrast passes for a T1, so all with dark fluid are searched alike.
  const auto& sought = request.arguments.get<std::string>("look-for");
  problem.seeks_bright =
      sought == "auto" ? !contrasts.empty() && !contrasts.contains(brain::Contrast::t2) : sought == "bright";
  const Subtraction subtraction = engines.subtract(problem, context);
  std::vector<Candidate> candidates = candidates_in(subtraction, problem);

  TaskResult out;
  std::string doubt = qc_of_tags(first, second);
  if (doubt.empty()) doubt = qc_of_subtraction(subtraction.likeness, contrasts.count(brain::Contrast::t2) == 1);
  if (doubt.empty()) doubt = alignment.doubt;
  if (doubt.empty() && candidates.size() > plausible_candidates)
    doubt = "there are so many candidates that motion, artefacts or a contrast agent most likely differ";
  if (!doubt.empty()) out.warnings.push_back(text("Not reliable: {}.", doubt));
  std::ranges::move(warnings_about(problem, subtraction, contrasts.contains(brain::Contrast::other)),
                    std::back_inserter(out.warnings));
  if (candidates.size() > most_candidates) {
    out.warnings.push_back(
        text("Only the likeliest {} of {} candidates are kept. A mask or a higher threshold gives fewer.",
             most_candidates, candidates.size()));
    candidates.resize(most_candidates);
  }
  add_products(out, problem, subtraction, candidates, request.inputs[1].name);
  out.summary = summary_of(candidates);
  out.figures = {{"candidates", std::ssize(candidates)},
                 {"searched_ml", static_cast<double>(subtraction.searched) * first.geometry().voxel_volume() / 1000},
                 {"correlation", subtraction.likeness.in_detail},
                 {"reliable", doubt.empty()},
                 {"reason", doubt}};
  out.chosen = {{"threshold", double{problem.threshold}},
                {"look-for", std::string(problem.seeks_bright ? "bright" : "any")}};
  return out;
}

}  // namespace tessera::visits
