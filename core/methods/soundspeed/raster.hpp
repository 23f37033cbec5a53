#pragma once

// From a beamformer's field to the pixels of pictures, for host and device.

#include "core/methods/soundspeed/math.hpp"

namespace tessera::soundspeed {

struct Echo {
  float envelope;
  Complex iq;
};

struct Raster {
  Extent size;  ///< Columns, rows and frames.
  ScanConverter converter;
  bool on_lines;  ///< The field lies on the converter's fan. Otherwise it has the picture's own pixels.
  probe::Face face;
  float ringing;  ///< Down to this depth the probe's own ringing may outshine the echoes.

  /// `field` is that of the pixel's frame.
  TESSERA_HD Echo echo_at(Voxel at, const Complex* field) const {
    if (!on_lines) {
      const Complex iq = field[size.offset({at.x, at.y, 0})];
      return {square_root(iq.power()), iq};
    }
    const Between place = converter.place_of(at);
    const int width = converter.fan.count;
    return {place.mix(width, [=](int offset) { return square_root(field[offset].power()); }),
            {place.mix(width, [=](int offset) { return field[offset].real; }),
             place.mix(width, [=](int offset) { return field[offset].imaginary; })}};
  }

  /// What a pixel offers as the envelope of 0 dB.
  TESSERA_HD float reference_at(Voxel at, float envelope) const {
    return face.depth(converter.centre_of(at)) < ringing ? 0 : envelope;
  }
};

constexpr float silence_db = -120;

TESSERA_HD float in_decibels(float envelope, float reference) {
  return larger(8.6858896F * logarithm(larger(envelope / larger(reference, 1e-30F), 1e-9F)), silence_db);
}

TESSERA_HD std::uint8_t grey_level_of(float envelope, float reference) {
  const float share = envelope / larger(reference, 1e-30F);
  return grey_level(share * share, 1);
}

}  // namespace tessera::soundspeed
