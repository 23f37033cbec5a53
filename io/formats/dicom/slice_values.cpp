#include "core/cpu/memory.hpp"
#include "io/formats/dicom/frame_reader.hpp"
#include "io/formats/dicom/lookup.hpp"

namespace tessera::io {
namespace {

std::vector<Lookup> tables_of(Tags tags) {
  const bool is_signed = tags.integer(DCM_PixelRepresentation) == 1;
  std::vector<Lookup> tables;
  if (is_palette_picture(tags)) {
    for (Uint16 colour = 1; colour <= 3; ++colour) {
      const auto tag = [&](int first) { return DcmTagKey(0x0028, first + colour); };
      tables.emplace_back(tags, tag(0x1100), tag(0x1200), tag(0x1220), is_signed).narrow();
    }
  } else if (const Tags modality = tags[DCM_ModalityLUTSequence];
             modality && tags.integer(DCM_SamplesPerPixel, 1) == 1) {
    tables.emplace_back(modality, DCM_LUTDescriptor, DCM_LUTData, DCM_LUTData, is_signed);
  }
  return tables;
}

void look_up(const std::vector<Lookup>& tables, std::vector<double>& values) {
  const auto count = std::ssize(values);
  values.resize(count * tables.size());
  for (std::int64_t i = count - 1; i >= 0; --i) {
    const double stored = values[i];
    for (std::size_t channel = 0; channel < tables.size(); ++channel)
      values[i * tables.size() + channel] = tables[channel](stored);
  }
}

void to_rgb(std::vector<double>& values) {
  const auto level = [](double value) { return std::floor(std::clamp(value + 0.5, 0.0, 255.0)); };
  for (std::size_t i = 0; i < values.size(); i += 3) {
    const double luma = values[i];
    const double blue = values[i + 1] - 128;
    const double red = values[i + 2] - 128;
    values[i] = level(luma + 1.402 * red);
    values[i + 1] = level(luma - 0.344136 * blue - 0.714136 * red);
    values[i + 2] = level(luma + 1.772 * blue);
  }
}

}  // namespace

void read_frames(const ImageFile& file, int begin, int end,
                 const std::function<void(int, std::span<const double>)>& take) {
  about_file(file.path, [&] {
    if (file.values_in_frame() > 1 << 24)
      require_memory(20 * file.values_in_frame(), "this frame is too large to open here");
    Dataset dataset(file.path);
    if (!dataset.failure().empty()) throw Error(dataset.failure());
    FrameReader reader(dataset);
    const std::vector<Lookup> tables = tables_of(dataset.tags());
    const int spare_bits = file.channels == 3 && tables.empty() ? dataset.tags().integer(DCM_BitsStored) - 8 : 0;
    thread_local std::vector<double> values;
    for (int frame = begin; frame < end; ++frame) {
      const bool ybr = reader.read(frame, values);
      for (double& value : spare_bits > 0 ? std::span(values) : std::span<double>())
        value = std::floor(std::ldexp(value, -spare_bits));
      if (ybr) to_rgb(values);
      if (!tables.empty()) look_up(tables, values);
      if (std::ssize(values) != file.values_in_frame()) throw Error("the file changed while it was read");
      take(frame, values);
    }
    if (values.size() > 1 << 20) values = std::vector<double>();
  });
}

}  // namespace tessera::io
