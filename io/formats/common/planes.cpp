#include "io/formats/common/planes.hpp"

#include <cstring>

#include "core/cpu/parallel.hpp"

namespace tessera::io {
namespace {

template <class Real>
Image rescaled_as(const Image& stored, const std::vector<Scaling>& scalings) {
  Image result(sample_type_of<Real>(), stored.size(), stored.geometry(), stored.channels(), stored.frames());
  result.metadata() = stored.metadata();
  if (stored.validity()) result.set_validity(*stored.validity());
  const auto to = result.writable<Real>();
  const auto step = std::ssize(scalings);
  with_sample_type(stored.type(), [&]<class T>(T) {
    const auto from = stored.samples<T>();
    parallel_for(stored.sample_count(), step << 16, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t first = begin; const Scaling& one : scalings) {
        for (std::int64_t i = first++; i < end; i += step) to[i] = static_cast<Real>(from[i] * one.scale + one.offset);
      }
    });
  });
  for (std::int64_t channel = 0; std::vector<double>& declared : result.metadata().no_data) {
    const Scaling& one = scalings[channel++ % step];
    for (double& value : declared) value = value * one.scale + one.offset;
  }
  return result;
}

}  // namespace

void transpose(std::span<const std::byte> from, std::span<std::byte> to, std::int64_t rows, int sample_bytes) {
  const std::int64_t columns = std::ssize(from) / sample_bytes / rows;
  const auto copy = [&](auto bytes) {
    parallel_for(std::max(rows, columns), 1 << 14, [&](std::int64_t begin, std::int64_t end) {
      // The pieces run along the longer side, and the shorter one is taken whole.
      const bool tall = rows > columns;
      for (std::int64_t across = 0; across < std::min(rows, columns); ++across) {
        for (std::int64_t along = begin; along < end; ++along) {
          const std::int64_t row = tall ? along : across;
          const std::int64_t column = tall ? across : along;
          std::memcpy(&to[(column * rows + row) * bytes], &from[(row * columns + column) * bytes], bytes);
        }
      }
    });
  };
  // With a constant size, the copy of a float is one instruction.
  sample_bytes == 4 ? copy(std::integral_constant<int, 4>()) : copy(sample_bytes);
}

Image rescaled(const Image& stored, const std::vector<Scaling>& scalings) {
  return stored.type() == SampleType::float64 ? rescaled_as<double>(stored, scalings)
                                              : rescaled_as<float>(stored, scalings);
}

}  // namespace tessera::io
