#include "core/methods/brain/quality_control.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/image/summary.hpp"

namespace tessera::brain {

namespace {

bool may_be_mri(const Image& scan) {
  const std::string& modality = scan.metadata().modality;
  const Interval most = percentiles(scan, 0.05, 0.98);
  return (modality.empty() || modality == "MR") && most.low > -0.1 * most.high;
}

}  // namespace

Contrast MaskQcMetrics::contrast() const {
  if (cortex < 0.88) return Contrast::t1;
  return deep_bright > 1.7 && deep_dark > 0.5 ? Contrast::t2 : Contrast::other;
}

std::string qc_of_mask(const Image& scan, const MaskQcMetrics& qc, bool given) {
  if (!may_be_mri(scan))
    return "this is no MRI of a head as a scanner gives it: it is of another modality, or has many negative values";
  if (!qc.has_head) return "no head was found in the scan";
  if (qc.on_edge_cm2 > 15)
    return text("the brain is cut off, or this is no head: {:.0f} cm² of tissue lie on the edge of the scan",
                qc.on_edge_cm2);
  if (qc.volume_ml < 750 || (qc.roundness < 0.6 && !given && !qc.stripped))
    return text("this is no whole adult head, or the mask has missed the brain: it holds {:.0f} mL{}", qc.volume_ml,
                qc.volume_ml < 750 ? "" : " in a ragged shape");
  if (qc.volume_ml > 2300) return text("the mask has leaked, or this is no head: it holds {:.0f} mL", qc.volume_ml);
  if (given || qc.stripped) return {};
  if (qc.air_noise > 0 && qc.air_noise < 3.4)
    return "the air is bright and hardly noisier than the cortex, so the mask may have lost some; give a mask";
  if (qc.skin_ml > 2) return text("the mask has leaked: {:.0f} mL of it lie in the skin", qc.skin_ml);
  if (qc.contrast() == Contrast::t1 && qc.fat_ml > 5)
    return text("the mask has leaked: {:.0f} mL of it are as bright as fat", qc.fat_ml);
  if (qc.surround > 0.8 * qc.cortex)
    return "no skull surrounds the mask: it has leaked or lost a part, as with thick slices, or this is no head";
  return {};
}

std::string qc_of_shading(double field_span) {
  if (field_span < 2.9) return {};
  return text(
      "the shading varies {:.1f}-fold, so the mask may have lost the darkest lobes; check it, and give it as the mask",
      field_span);
}

std::string qc_of_tissues(const Image& scan, Contrast contrast, const TissueFractions& amounts, double vessels_ml) {
  if (const Interval top = percentiles(scan, 0.95, 0.999); top.low > 0.98 * top.high)
    return "the bright end of the scan has been clipped, which blurs the border of grey and white matter";
  if (contrast == Contrast::other)
    return "grey and white matter cannot be told apart in this contrast, which is neither T1 nor T2";
  if (vessels_ml > 6)
    return text(
        "{:.0f} mL are far brighter than white matter, as vessels are after a contrast agent; they count as fluid, "
        "but the cortex takes up some agent too, so use a scan from before it",
        vessels_ml);
  const auto [fluid, grey, white] = amounts;
  const double grey_share = grey / (grey + white);
  if (!(grey_share > 0.4 && grey_share < 0.72))
    return text("{:.0f}% of the tissue came out as grey matter, which no adult has", 100 * grey_share);
  if (fluid > 0.6 * (grey + white)) return "over a third of the mask came out as fluid";
  return {};
}

bool looks_like_head_mri(const Image& image) {
  const Extent size = image.size();
  if (size.z == 1 || image.geometry().space != Space::patient || image.channels() > 1 || !may_be_mri(image))
    return false;
  const double least = 0.1 * percentiles(image, 0, 0.98).high;
  constexpr Extent lattice{24, 24, 24};
  std::array<std::vector<double>, 3> places;
  const SampleView view = image.view();
  for (std::int64_t i = 0; i < lattice.count(); ++i) {
    Voxel at = lattice.voxel(i);
    for (int axis = 0; axis < 3; ++axis) at[axis] = static_cast<int>((at[axis] + 0.5) * size[axis] / lattice[axis]);
    if (!(view.at(size.offset(at)) > least)) continue;
    for (int axis = 0; axis < 3; ++axis) places[axis].push_back(at[axis] * image.geometry().spacing()[axis]);
  }
  // The middle four fifths of a head or a brain span 70 to 200 mm in every direction.
  return std::ranges::all_of(places, [](std::vector<double>& along) {
    std::ranges::sort(along);
    const double span = along.empty() ? 0 : along[along.size() * 9 / 10] - along[along.size() / 10];
    return span > 70 && span < 200;
  });
}

}  // namespace tessera::brain
