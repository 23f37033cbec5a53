#pragma once

#include <highfive/highfive.hpp>

#include "core/image/recording.hpp"
#include "io/path.hpp"

namespace tessera::test {

/// RF channel data in the layout that docs/sound-speed.md tells users to write.
inline void write_picmus(const Recording& recording, const io::Path& path, double bend = 0) {
  HighFive::Group root = HighFive::File(path, HighFive::File::Truncate).createGroup("/US/US_DATASET0000");
  const Extent size = recording.samples.size();
  std::vector<std::vector<double>> geometry(3, std::vector<double>(size.y));
  for (int i = 0; i < size.y; ++i) {
    geometry[0][i] = recording.first_element + i * recording.pitch;
    geometry[2][i] = -bend * geometry[0][i] * geometry[0][i];
  }
  std::vector<double> angles;
  for (const PlaneWave& wave : recording.waves) angles.push_back(wave.angle);
  root.createDataSet("angles", angles);
  root.createDataSet("probe_geometry", geometry);
  root.createDataSet("sampling_frequency", recording.sampling_frequency);
  root.createDataSet("initial_time", recording.initial_time);
  const HighFive::DataSpace shape({angles.size(), geometry[0].size(), static_cast<std::size_t>(size.x)});
  root.createDataSet<float>("data/real", shape).write_raw(recording.samples.samples<float>().data());
}

}  // namespace tessera::test
