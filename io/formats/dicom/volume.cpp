#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

#include <set>
#include <utility>
#include "core/cpu/memory.hpp"
#include "core/cpu/parallel.hpp"
#include "core/cpu/vectorised.hpp"
#include "core/image/provenance.hpp"
#include "core/image/summary.hpp"
#include "core/labels/layering.hpp"
#include "io/formats/dicom/dataset.hpp"
#include "io/formats/dicom/stack.hpp"

namespace tessera::io {
namespace {

/// The smallest type that is likely to hold the rescaled values. Whether they fit shows only while reading.
SampleType likely_type(const Stack& stack) {
  bool plain = true;
  int bits = 0;
  for (const auto& repeats : stack.positions) {
    for (const Slice& slice : repeats) {
      if (slice.file->is_float || slice.slope != 1 || slice.intercept != std::round(slice.intercept))
        return SampleType::float32;
      plain = plain && slice.intercept == 0 && !slice.file->is_signed;
      bits = std::max(bits, slice.file->bits_stored);
    }
  }
  if (!plain) return bits > 16 ? SampleType::int32 : SampleType::int16;
  return bits > 16 ? SampleType::uint32 : bits > 8 ? SampleType::uint16 : SampleType::uint8;
}

/// Returns false if a value does not fit.
template <class T>
TESSERA_VECTORISED bool rescale(const Slice& slice, std::span<const double> frame, std::byte* bytes) {
  const std::int64_t channels = slice.file->channels;
  const std::int64_t width = slice.columns * channels;
  const double slope = slice.slope;
  const double intercept = slice.intercept;
  constexpr double lowest = std::numeric_limits<T>::lowest();
  constexpr double highest = std::numeric_limits<T>::max();
  std::int64_t misfits = 0;
  for (std::int64_t y = 0; y < slice.rows; ++y) {
    const double* from = &frame[((slice.corner.y + y) * slice.file->columns + slice.corner.x) * channels];
    T* to = reinterpret_cast<T*>(bytes) + y * width;
    for (std::int64_t x = 0; x < width; ++x) {
      const double value = from[x] * slope + intercept;
      const bool misfit = std::is_integral_v<T> && (value < lowest || value > highest);
      misfits += misfit ? 1 : 0;
      to[x] = static_cast<T>(misfit ? 0 : value);
    }
  }
  return misfits == 0;
}

/// Sets a slice's validity from its stored values.
void mark_padding(const Slice& slice, std::span<const double> frame, std::uint8_t* valid) {
  const Interval padding = slice.file->padding.value_or(Interval{1, 0});
  for (std::int64_t y = 0; y < slice.rows; ++y) {
    const double* from = &frame[(slice.corner.y + y) * slice.file->columns + slice.corner.x];
    for (std::int64_t x = 0; x < slice.columns; ++x)
      valid[y * slice.columns + x] = from[x] >= padding.low && from[x] <= padding.high ? 0 : 1;
  }
}

/// Frames of one file that one thread decodes, with the slices of the image that they fill.
struct Job {
  const ImageFile* file;
  std::multimap<int, std::pair<const Slice*, std::int64_t>> places;
};

std::vector<Job> jobs_for(const Stack& stack) {
  std::map<std::pair<const ImageFile*, int>, Job> jobs;
  for (int z = 0; z < stack.size().z; ++z) {
    for (std::int64_t index = z; const Slice& slice : stack.positions[z]) {
      const int share = slice.file->frames_stand_alone ? std::max(8, ceil_div(slice.file->frames, threads_in_use()))
                                                       : slice.file->frames;
      Job& job = jobs[{slice.file.get(), slice.frame / share}];
      job.file = slice.file.get();
      job.places.emplace(slice.frame, std::pair(&slice, std::exchange(index, index + stack.size().z)));
    }
  }
  std::vector<Job> list;
  for (auto& entry : jobs) list.push_back(std::move(entry.second));
  return list;
}

/// Empty if a value does not fit the type.
Image decoded_as(SampleType type, const Stack& stack, Context& context) {
  const int channels = stack.first().file->channels;
  const std::int64_t slice_bytes = stack.size().stride(2) * channels * sample_size(type);
  const std::int64_t count = std::int64_t{stack.size().z} * stack.frames();
  require_memory(slice_bytes * count, "open a part of the series");
  Image image(type, stack.size(), stack.geometry(), channels, stack.frames());
  std::byte* bytes = image.writable_bytes().data();
  const auto store = with_sample_type(type, []<class T>(T) { return &rescale<T>; });
  const std::vector<Job> jobs = jobs_for(stack);
  const bool padded = std::ranges::any_of(jobs, [](const Job& job) { return job.file->padding.has_value(); });
  Image validity = padded ? Image(SampleType::uint8, stack.size(), stack.geometry(), 1, stack.frames()) : Image();
  const auto valid = padded ? validity.writable<std::uint8_t>() : std::span<std::uint8_t>();
  std::atomic<bool> fits = true;
  std::mutex progress;
  double done = 0;
  parallel_for(std::ssize(jobs), 1, [&](std::int64_t i, std::int64_t) {
    const auto& [file, places] = jobs[i];
    if (!fits) return;
    read_frames(*file, file->frames_stand_alone ? places.begin()->first : 0, places.rbegin()->first + 1,
                [&](int frame, std::span<const double> values) {
                  for (auto [place, end] = places.equal_range(frame); place != end; ++place) {
                    const auto [slice, index] = place->second;
                    if (!store(*slice, values, bytes + index * slice_bytes)) fits = false;
                    if (padded) mark_padding(*slice, values, &valid[index * stack.size().stride(2)]);
                    const std::scoped_lock lock(progress);
                    context.report("Reading slices", ++done / static_cast<double>(count));
                  }
                });
  });
  if (!fits) return {};
  if (std::ranges::find(valid, 0) != valid.end()) image.set_validity(std::move(validity));
  return image;
}

/// Of slices that each lie where their own header says.
Summary summary_as_stored(const Image& uneven, const Stack& stack) {
  Summary all = summarise(uneven);
  if (!all.centroid) return all;
  // Each slice moves the centroid by its share of the mass, times how far it lies from its place on the even grid.
  const Image slices = uneven.slices_as_frames();
  const auto mass = [&](const Summary& part) { return (part.mean - all.min) * static_cast<double>(part.valid_voxels); };
  Vec3 centroid = *all.centroid;
  for (int i = 0; i < slices.frames(); ++i) {
    const int z = i % stack.size().z;
    const Summary one = summarise(slices.frame(i));
    const Vec3 astray = stack.positions[z][0].origin() - uneven.geometry().to_world({0, 0, 1.0 * z});
    if (one.valid_voxels > 0) centroid = centroid + astray * (mass(one) / mass(all));
  }
  all.centroid = centroid;
  return all;
}

/// Interpolates onto as many evenly spaced slices. Next to no data, it takes the nearer slice as it is.
Image evened_out(const Image& uneven, const Stack& stack) {
  std::vector<double> heights(stack.size().z);
  for (std::size_t z = 0; z < heights.size(); ++z) heights[z] = stack.height(z);
  Image even = uneven;
  const std::int64_t pixels = uneven.size().stride(2) * uneven.channels();
  const std::int64_t count = std::ssize(heights);
  Image validity = uneven.validity() ? *uneven.validity() : Image();
  const std::uint8_t* was_valid = uneven.view().validity;
  std::uint8_t* valid = was_valid ? validity.writable<std::uint8_t>().data() : nullptr;
  with_sample_type(uneven.type(), [&]<class T>(T) {
    const T* from = uneven.samples<T>().data();
    T* to = even.writable<T>().data();
    parallel_for(count * uneven.frames(), 1, [&](std::int64_t index, std::int64_t) {
      const std::int64_t z = index % count;
      const double height = heights.back() * static_cast<double>(z) / static_cast<double>(count - 1);
      const auto upper = std::upper_bound(heights.begin() + 1, heights.end() - 1, height);
      const double share = (height - upper[-1]) / (upper[0] - upper[-1]);
      const std::int64_t first_below = (index - z + (upper - heights.begin()) - 1) * pixels;
      for (std::int64_t i = 0; i < pixels; ++i) {
        const std::int64_t below = first_below + i;
        const std::int64_t above = below + pixels;
        const std::int64_t nearer = share < 0.5 ? below : above;
        const bool both = !valid || (was_valid[below] != 0 && was_valid[above] != 0);
        const double value =
            both ? std::lerp(static_cast<double>(from[below]), static_cast<double>(from[above]), share) : from[nearer];
        to[index * pixels + i] = static_cast<T>(std::is_integral_v<T> ? std::round(value) : value);
        if (valid) valid[index * pixels + i] = was_valid[nearer];
      }
    });
  });
  if (valid) even.set_validity(std::move(validity));
  return even;
}

void note_times(const Slice& slice, SourceImage& source) {
  if (std::isfinite(slice.acquired)) source.acquired = slice.acquired;
  if (slice.frame_duration > 0) source.duration = slice.frame_duration.value() / 1000;
  if (slice.frame_reference_time) source.reference_time = *slice.frame_reference_time / 1000;
}

Provenance provenance_of(const Stack& stack) {
  Provenance provenance{header_bytes(stack.positions[stack.positions.size() / 2][0].file->path), {}};
  for (int frame = 0; frame < stack.frames(); ++frame) {
    for (const auto& repeats : stack.positions) {
      const Slice& slice = repeats[frame];
      provenance.sources.push_back({slice.file->class_uid, slice.file->instance_uid,
                                    slice.file->frames > 1 ? slice.frame + 1 : 0, slice.origin()});
      if (slice.file->metadata.modality == "PT") note_times(slice, provenance.sources.back());
    }
  }
  return provenance;
}

std::vector<std::string> files_of(const Stack& stack) {
  std::set<std::string> files;
  for (const auto& repeats : stack.positions) {
    for (const Slice& slice : repeats) files.insert(std::filesystem::absolute(slice.file->path));
  }
  return {files.begin(), files.end()};
}

}  // namespace

Image read_stack(const Stack& stack, Context& context) {
  Metadata metadata = stack.metadata();
  if (!stack.geometry().to_world.invertible()) throw Error("its positions or pixel sizes are not valid");
  Image image =
      stack.is_segmentation() ? read_segmentation(stack, context) : decoded_as(likely_type(stack), stack, context);
  if (image.empty()) image = decoded_as(SampleType::float32, stack, context);
  if (stack.is_uneven()) {
    metadata.as_stored = std::make_shared<const Summary>(summary_as_stored(image, stack));
    image = evened_out(image, stack);
  }
  metadata.provenance = std::make_shared<const Provenance>(provenance_of(stack));
  metadata.files = std::make_shared<const std::vector<std::string>>(files_of(stack));
  if (std::ssize(metadata.frame_times) != image.frames()) metadata.frame_times.clear();
  metadata.warnings.insert(metadata.warnings.end(), image.metadata().warnings.begin(), image.metadata().warnings.end());
  if (const auto& covered = image.metadata().covered)
    metadata.covered =
        std::make_shared<const CoveredParts>(covered->size, covered->geometry, metadata.provenance, covered->shapes);
  metadata.cited = image.metadata().cited;
  image.metadata() = std::move(metadata);
  return image;
}

}  // namespace tessera::io
