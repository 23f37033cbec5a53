#include "core/methods/registration/choice.hpp"

namespace tessera::registration {

namespace {

/// As with a heart in a chest: the images are nearly equal as they lie, and making them more so does no harm.
bool only_a_part_moved(const Evidence& evidence) {
  return evidence.by_information.gained_little() && evidence.by_information.before.concordance > 0.9 &&
         evidence.by_difference.gain() > 0;
}

/// Making the intensities equal raises mutual information only if the images are of one kind.
bool look_alike(const Evidence& evidence) {
  return evidence.by_difference.gain() > 0.4 * evidence.by_information.gain() ||
         evidence.by_information.after.concordance > 0.97 || only_a_part_moved(evidence);
}

/// Like neighbouring sections of tissue in two stains, whose shades and textures differ from place to place. Mutual
/// information would bend one to fit the other's shades.
bool share_only_edges(const Image& fixed, const Evidence& evidence) {
  return fixed.size().z == 1 && evidence.by_information.gained_little() && evidence.detail_shared < 0.66;
}

/// Like a heart in systole as the fixed image: a flow finds it harder to stretch a small cavity over a large one than
/// the reverse. Local correlation then stops half way, since it feels nothing inside the cavity.
bool must_stretch(const Evidence& evidence) {
  return evidence.reversed && evidence.reversed->gain() > 1.2 * evidence.by_information.gain();
}

}  // namespace

bool moved_under_one_contrast(const Evidence& evidence) {
  const Trial& trial = evidence.by_difference;
  return trial.gain() > 1.03 * evidence.by_information.gain() && trial.gain() > 0.15 * trial.before.information &&
         trial.after.concordance > 0.93;
}

bool are_drawings(const Side& fixed, const Side& moving) { return fixed.survey.two_valued && moving.survey.two_valued; }

Params usual_params(Params given, const Image& fixed) {
  if (given.force == Force::automatic) given.force = Force::mutual_information;
  given.smoothing = given.smoothing.value_or(default_smoothing(fixed));
  given.levels = given.levels.value_or(default_levels(fixed, *given.smoothing));
  given.steps = given.steps.value_or(fixed.size().z > 1 ? 32 : 64);
  return given;
}

Params adapted_params(Params given, const Side& fixed, const Side& moving, const Evidence& evidence) {
  if (look_alike(evidence)) {
    // Local correlation feels nothing inside a flat shape.
    given.force = are_drawings(fixed, moving) || must_stretch(evidence) ? Force::difference : Force::correlation;
  } else if (share_only_edges(fixed.image, evidence)) {
    given.force = Force::correlation;
    given.levels = given.levels.value_or(1);
    given.steps = given.steps.value_or(24);
  }
  // Its window smooths the force already.
  if (given.force == Force::correlation) given.smoothing = given.smoothing.value_or(default_smoothing(fixed.image) / 2);
  if (fixed.image.size().z == 1) given.steps = given.steps.value_or(96);
  given.thorough = true;
  return usual_params(given, fixed.image);
}

bool suits_both_ways(const Side& fixed, const Side& moving, const Evidence& evidence, double least_jacobian) {
  const double sizes =
      static_cast<double>(moving.image.size().count()) / static_cast<double>(fixed.image.size().count());
  // Between different anatomies the two maps differ so much that their mean fits worse than either.
  const bool one_anatomy = least_jacobian > 0.3 || (evidence.by_information.gained_little() &&
                                                    evidence.by_information.after.concordance > 0.97);
  return one_anatomy && sizes > 0.125 && sizes < 8;
}

}  // namespace tessera::registration
