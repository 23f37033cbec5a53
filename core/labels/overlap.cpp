#include "core/labels/overlap.hpp"

#include <atomic>

#include "core/base/error.hpp"
#include "core/cpu/parallel.hpp"

namespace tessera {
namespace {

/// The sum of `part` over the sum of `whole`, both being functions of a voxel's two labels.
template <class Part, class Whole>
double ratio(const Image& a, const Image& b, Part part, Whole whole) {
  if (a.size() != b.size()) throw Error("labels of different sizes cannot be compared");
  std::atomic<std::int64_t> parts = 0, wholes = 0;
  parallel_for(a.size().count(), 16384, [&](std::int64_t begin, std::int64_t end) {
    std::vector<Label> first(end - begin), second(end - begin);
    read_labels(a, begin, end - begin, first.data());
    read_labels(b, begin, end - begin, second.data());
    int part_sum = 0, whole_sum = 0;
    for (std::size_t i = 0; i < first.size(); ++i) {
      part_sum += part(first[i], second[i]);
      whole_sum += whole(first[i], second[i]);
    }
    parts += part_sum;
    wholes += whole_sum;
  });
  return wholes == 0 ? 1 : static_cast<double>(parts) / static_cast<double>(wholes);
}

}  // namespace

double label_agreement(const Image& a, const Image& b) {
  return ratio(a, b, [](Label x, Label y) { return x == y && x != 0; }, [](Label x, Label y) { return (x | y) != 0; });
}

double dice(const Image& a, Label label_a, const Image& b, Label label_b) {
  return ratio(
      a, b, [&](Label x, Label y) { return x == label_a && y == label_b ? 2 : 0; },
      [&](Label x, Label y) { return (x == label_a ? 1 : 0) + (y == label_b ? 1 : 0); });
}

double mean_dice(const Image& a, const Image& b, Label count) {
  double sum = 0;
  for (Label label = 1; label <= count; ++label) sum += dice(a, label, b, label);
  return sum / count;
}

}  // namespace tessera
