#include <algorithm>

#include "core/cpu/parallel.hpp"
#include "core/cpu/vectorised.hpp"
#include "core/methods/watershed/cpu_stages.hpp"

namespace tessera::watershed {
namespace {

using Rows = std::array<const float*, face_count>;

TESSERA_VECTORISED void add_pair(float weight, const float* own, const float* before, const float* after, int width,
                                 float* __restrict sums) {
  for (int x = 0; x < width; ++x) sums[x] = add_blurred(sums[x], weight, own[x], before[x], after[x]);
}

TESSERA_VECTORISED void add_squared_gradient(Rows rows, Slopes slopes, int width, bool last, float* __restrict relief) {
  for (int x = 0; x < width; ++x) {
    const Around around{rows[0][x], rows[1][x], rows[2][x], rows[3][x], rows[4][x], rows[5][x]};
    const float sum = relief[x] + squared_gradient(rows[2][x + 1], around, slopes);
    relief[x] = last ? square_root(sum) : sum;
  }
}

TESSERA_VECTORISED void raise_to_spread(Rows rows, int width, float* __restrict relief) {
  for (int x = 0; x < width; ++x) {
    const Around around{rows[0][x], rows[1][x], rows[2][x], rows[3][x], rows[4][x], rows[5][x]};
    relief[x] = larger(value_spread(rows[2][x + 1], around), relief[x]);
  }
}

void read_blurred(const Image& image, int channel, const Blur& blur, float* to, const std::stop_token& stop) {
  const int width = image.size().x;
  const auto piece = [&](std::int64_t begin, std::int64_t end) {
    std::vector<float> padded(width + 2 * blur.radius, no_value);
    float* own = padded.data() + blur.radius;
    for (std::int64_t row = begin; row < end; ++row) {
      image.view().read(row * width, width, own, channel);
      std::copy_n(own, width, to + row * width);
      for (int i = 1; i <= blur.radius; ++i) add_pair(blur.weights[i], own, own - i, own + i, width, to + row * width);
    }
  };
  parallel_for(image.size().rows(), rows_per_piece(width), piece, stop);
}

void blur_across_rows(Extent size, int axis, const Blur& blur, const float* from, float* to,
                      const std::stop_token& stop) {
  const auto piece = [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t row = begin; row < end; ++row) {
      const int place = size.row_start(row)[axis];
      const float* own = from + row * size.x;
      const auto beside = [&](int step) {
        return place + step < 0 || place + step >= size[axis] ? own : own + step * size.stride(axis);
      };
      std::copy_n(own, size.x, to + row * size.x);
      for (int i = 1; i <= blur.radius; ++i)
        add_pair(blur.weights[i], own, beside(-i), beside(i), size.x, to + row * size.x);
    }
  };
  parallel_for(size.rows(), rows_per_piece(size.x), piece, stop);
}

}  // namespace

Image cpu_relief(const Image& image, const ReliefPlan& plan, const std::stop_token& stop) {
  const Extent size = image.size();
  Image result(SampleType::float32, size, image.geometry());
  float* relief = result.writable<float>().data();
  if (plan.gradient == Gradient::none) {
    read_blurred(image, 0, {}, relief, stop);
    return result;
  }
  Scratch<float> values(size.count());
  Scratch<float> spare;
  for (int channel = 0; channel < image.channels(); ++channel) {
    read_blurred(image, channel, plan.blurs[0], values.data(), stop);
    for (const int axis : {1, 2}) {
      if (plan.blurs[axis].radius == 0) continue;
      if (spare.size() == 0) spare = Scratch<float>(size.count());
      blur_across_rows(size, axis, plan.blurs[axis], values.data(), spare.data(), stop);
      std::swap(values, spare);
    }
    const auto piece = [&](std::int64_t begin, std::int64_t end) {
      RowsAround<float> around(size, no_value);
      for (std::int64_t row = begin; row < end; ++row) {
        float* out = relief + row * size.x;
        if (channel == 0) std::fill_n(out, size.x, 0.0F);
        const Rows rows = around.of(values.data(), row);
        plan.gradient == Gradient::gaussian
            ? add_squared_gradient(rows, plan.slopes, size.x, channel + 1 == image.channels(), out)
            : raise_to_spread(rows, size.x, out);
      }
    };
    parallel_for(size.rows(), rows_per_piece(size.x), piece, stop);
  }
  return result;
}

}  // namespace tessera::watershed
