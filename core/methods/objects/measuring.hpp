// The order of the passes, written once over a device's loops.
#pragma once

#include <algorithm>

#include "core/compute/volume.hpp"
#include "core/image/device_image.hpp"
#include "core/methods/objects/columns.hpp"

namespace tessera::objects {

/// Takes the voxels with no data out of the objects, and gives the others their grey levels.
struct Prepare {
  SampleView image;
  Extent size;
  const Label* given;
  Label* labels;
  std::uint8_t* greys;
  float black, gain;

  TESSERA_BODY void operator()(Voxel at) const {
    const std::int64_t voxel = size.offset(at);
    float sum = 0;
    for (int band = 0; band < image.channels; ++band) sum += image.at(voxel, band);
    const float grey = (sum / static_cast<float>(image.channels) - black) * gain;
    labels[voxel] = has_value(sum) ? given[voxel] : 0;
    greys[voxel] = has_value(grey) ? static_cast<std::uint8_t>(smaller(larger(grey, 0), grey_levels - 1)) : 0;
  }
};

struct NoValue {
  TESSERA_BODY float operator()(Voxel /*at*/) const { return no_value; }
};

template <class Loops>
class Measuring {
 public:
  Measuring(const Image& image, const Objects& objects, const Plan& plan, Context& context)
      : loops_(context),
        image_(image),
        objects_(objects),
        plan_(plan),
        count_(static_cast<int>(objects.count)),
        bands_(image.channels()) {}

  Measures run() {
    const Extent size = image_.size();
    const std::int64_t each =
        sizeof(Form) + sizeof(PairCounts) + bands_ * (sizeof(Tone) + 12) + 4 * plan_.layout.columns() + 24;
    Loops::require(5 * size.count() + each * count_, stored_bytes(image_) + stored_bytes(objects_.labels));
    Volume<Label> labels(size);
    const Volume<std::uint8_t> greys(size);
    const auto forms = compute::zeros<Form>(loops_, {count_});
    const auto pairs = compute::zeros<PairCounts>(loops_, {count_});
    const auto tones = compute::zeros<Tone>(loops_, {bands_, count_});
    scene_ = {size, loops_.upload(image_), labels.data, greys.data, forms.data, pairs.data, tones.data};
    const Interval range = plan_.grey_range;
    loops_.each(size, Prepare{scene_.image, size, static_cast<const Label*>(loops_.upload(objects_.labels).data),
                              labels.data, greys.data, static_cast<float>(range.low),
                              static_cast<float>(grey_levels / (range.high - range.low))});
    loops_.context().report("Measuring objects", 0.1);
    each_run(Survey());
    each_run(Moments());
    find_medians();

    auto table = compute::generate<float>(loops_, {count_, plan_.layout.columns()}, NoValue());
    Volume<float> centres({count_, 3});
    const Sheet sheet{plan_.layout, table.data, count_};
    const auto sizes = compute::copy_of(loops_, plan_.sizes);
    std::vector<BandPair> index_bands = plan_.indices;
    index_bands.emplace_back();  // An array cannot be empty.
    const auto indices = compute::copy_of(loops_, index_bands);
    const auto means = compute::zeros<Span>(loops_, {bands_});
    each_object(WriteShape{scene_, sheet, sizes.data, centres.data});
    each_object(WriteBands{scene_, sheet, indices.data, means.data});
    each_object(WriteTexture{scene_, sheet});
    loops_.context().report("Measuring objects", 0.8);
    write_contrasts(sheet, {means.data});
    return {compute::to_image(loops_, std::move(labels), image_.geometry()),
            compute::to_image(loops_, std::move(table), {}), compute::to_image(loops_, std::move(centres), {})};
  }

 private:
  template <class T>
  using Volume = compute::Volume<Loops, T>;

  template <class Pass>
  void each_run(const Pass& pass) {
    loops_.each({ceil_div(scene_.size.x, strip_length), scene_.size.y, scene_.size.z}, EachRun<Pass>{scene_, pass},
                strip_length);
  }

  template <class Step>
  void each_object(const Step& step) {
    compute::each_entry(loops_, count_, step);
  }

  void find_medians() {
    each_object(StartMedians{scene_});
    for (std::uint32_t bits_left = 1; bits_left > 0;) {
      const auto most = compute::zeros<std::uint32_t>(loops_, {1});
      each_run(CountKeys());
      each_object(NarrowMedians{scene_, most.data});
      loops_.read(most.data, &bits_left, sizeof bits_left);
    }
    each_run(FindNextKeys());
  }

  void write_contrasts(const Sheet& sheet, Levels scale) {
    const Volume<std::int32_t> levels({bands_, count_});
    each_object(LevelMeans{scene_, sheet, scale, levels.data});
    // The second round takes the neighbours' means of the first, and so reaches one object further.
    for (const int kind : {0, 1}) {
      const auto sums = compute::zeros<std::int64_t>(loops_, {bands_ + 1, count_});
      each_run(AddNeighbours{levels.data, sums.data});
      each_object(WriteContrast{scene_, sheet, scale, kind, sums.data, nullptr, levels.data});
    }
    if (!plan_.layout.has_parents) return;
    const auto parents = compute::copy_of(loops_, objects_.parents);
    const auto sums =
        compute::zeros<std::int64_t>(loops_, {bands_ + 1, static_cast<int>(std::ranges::max(objects_.parents)) + 1});
    each_object(LevelMeans{scene_, sheet, scale, levels.data});
    each_object(AddToParents{scene_, parents.data, levels.data, sums.data});
    each_object(WriteContrast{scene_, sheet, scale, 2, sums.data, parents.data, levels.data});
  }

  Loops loops_;
  const Image& image_;
  const Objects& objects_;
  const Plan& plan_;
  int count_, bands_;
  Scene scene_{};
};

}  // namespace tessera::objects
