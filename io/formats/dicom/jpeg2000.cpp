#include "io/formats/dicom/jpeg2000.hpp"

#include <openjpeg.h>

#include <algorithm>
#include <memory>

#include <utility>
#include "core/base/error.hpp"

namespace tessera::io {
namespace {

struct Cursor {
  std::span<const std::uint8_t> bytes;
  std::size_t at = 0;
};

OPJ_SIZE_T read_bytes(void* to, OPJ_SIZE_T count, void* data) {
  Cursor& cursor = *static_cast<Cursor*>(data);
  if (cursor.at >= cursor.bytes.size()) return static_cast<OPJ_SIZE_T>(-1);
  count = std::min(count, cursor.bytes.size() - cursor.at);
  std::copy_n(&cursor.bytes[cursor.at], count, static_cast<std::uint8_t*>(to));
  cursor.at += count;
  return count;
}

OPJ_OFF_T skip_bytes(OPJ_OFF_T count, void* data) {
  static_cast<Cursor*>(data)->at += count;
  return count;
}

OPJ_BOOL seek_to(OPJ_OFF_T offset, void* data) {
  static_cast<Cursor*>(data)->at = offset;
  return OPJ_TRUE;
}

}  // namespace

bool decode_jpeg2000(std::span<const std::uint8_t> stream, Extent size, int samples, int width,
                     std::span<std::uint8_t> bytes) {
  Cursor cursor{stream};
  const std::unique_ptr<opj_stream_t, decltype(&opj_stream_destroy)> input(opj_stream_default_create(OPJ_TRUE),
                                                                           opj_stream_destroy);
  opj_stream_set_user_data(input.get(), &cursor, nullptr);
  opj_stream_set_user_data_length(input.get(), stream.size());
  opj_stream_set_read_function(input.get(), read_bytes);
  opj_stream_set_skip_function(input.get(), skip_bytes);
  opj_stream_set_seek_function(input.get(), seek_to);

  const bool bare = !stream.empty() && stream[0] == 0xFF;
  const std::unique_ptr<opj_codec_t, decltype(&opj_destroy_codec)> codec(
      opj_create_decompress(bare ? OPJ_CODEC_J2K : OPJ_CODEC_JP2), opj_destroy_codec);
  opj_dparameters_t parameters;
  opj_set_default_decoder_parameters(&parameters);
  opj_image_t* header = nullptr;
  const bool opened = opj_setup_decoder(codec.get(), &parameters) && opj_read_header(input.get(), codec.get(), &header);
  const std::unique_ptr<opj_image_t, decltype(&opj_image_destroy)> image(header, opj_image_destroy);
  const auto parts = opened ? std::span(image->comps, image->numcomps) : std::span<opj_image_comp_t>();
  const auto fits = [&](const opj_image_comp_t& part) {
    return std::cmp_equal(part.w, size.x) && std::cmp_equal(part.h, size.y);
  };
  if (opened && (std::ssize(parts) != samples || !std::ranges::all_of(parts, fits)))
    throw Error("the JPEG 2000 data is not of the size that the header says");
  opj_codestream_info_v2_t* about = opened ? opj_get_cstr_info(codec.get()) : nullptr;
  const bool transformed = about && about->m_default_tile_info.mct != 0;
  opj_destroy_cstr_info(&about);
  if (!opened || !opj_decode(codec.get(), input.get(), image.get()) || std::cmp_not_equal(image->numcomps, samples))
    throw Error("the JPEG 2000 data is damaged");
  for (int sample = 0; sample < samples; ++sample) {
    const OPJ_INT32* values = image->comps[sample].data;
    if (!values) throw Error("the JPEG 2000 data is damaged");
    for (std::int64_t i = 0; i < size.count(); ++i) {
      for (int byte = 0; byte < width; ++byte) bytes[(i * samples + sample) * width + byte] = values[i] >> 8 * byte;
    }
  }
  return transformed;
}

}  // namespace tessera::io
