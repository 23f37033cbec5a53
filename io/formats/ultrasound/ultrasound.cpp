#include "io/formats/ultrasound/ultrasound.hpp"

#include <complex>
#include <highfive/highfive.hpp>
#include <numbers>

#include "core/base/text.hpp"
#include "core/cpu/memory.hpp"
#include "core/methods/soundspeed/imaging.hpp"
#include "io/formats/common/hdf5.hpp"
#include "io/formats/ultrasound/bare_recording.hpp"
#include "io/formats/ultrasound/carrier.hpp"
#include "io/formats/ultrasound/channels.hpp"
#include "io/formats/ultrasound/layout.hpp"

namespace tessera::io {
namespace {

using HighFive::Group;

void require_member(const Group& group, const std::string& name) {
  if (!group.exist(name)) throw Error(text("it has no {}/{}", group.getPath(), name));
}

Group group_in(const Group& group, const std::string& name) {
  require_member(group, name);
  return group.getGroup(name);
}

std::vector<double> numbers_in(const Group& group, const std::string& name) {
  require_member(group, name);
  const HighFive::DataSet set = group.getDataSet(name);
  if (set.getElementCount() == 0 || set.getElementCount() > 1'000'000)
    throw Error(text("its {} holds {} values", name, set.getElementCount()));
  std::vector<double> numbers(set.getElementCount());
  // Unlike HighFive, this also converts enumerations.
  if (H5Dread(set.getId(), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, numbers.data()) < 0)
    throw Error(text("its {} is not a number", name));
  return numbers;
}

double number_in(const Group& group, const std::string& name, std::optional<double> otherwise = {}) {
  return otherwise && !group.exist(name) ? *otherwise : numbers_in(group, name)[0];
}

std::string class_of(const Group& group) {
  if (!group.hasAttribute("class")) return {};
  // A fixed-length string comes with its padding.
  return group.getAttribute("class").read<std::string>().c_str();  // NOLINT(readability-redundant-string-cstr)
}

void find_uff(const Group& group, int depth, std::vector<std::string>& found) {
  if (class_of(group) == "uff.channel_data") return found.push_back(group.getPath());
  for (const std::string& name : depth < 3 ? group.listObjectNames() : std::vector<std::string>()) {
    if (group.getObjectType(name) == HighFive::ObjectType::Group) find_uff(group.getGroup(name), depth + 1, found);
  }
}

/// `parts` are the real and, for IQ, the imaginary samples, by frame, wave, element and time.
Image read_samples(const std::vector<HighFive::DataSet>& parts, std::size_t elements, std::size_t waves) {
  const std::vector<std::size_t> shape = parts[0].getDimensions();
  const std::size_t count = parts[0].getElementCount();
  const std::size_t rank = shape.size();
  if (rank < 2 || rank > 4 || shape[rank - 2] != elements || count == 0 ||
      count / elements / shape.back() % waves != 0 || (rank > 2 && waves > 1 && shape[rank - 3] != waves) ||
      parts.back().getDimensions() != shape || shape.back() > 1'000'000) {
    throw Error(text("its samples are not laid out as frames, {} waves, {} elements and time", waves, elements));
  }
  require_memory(static_cast<std::int64_t>(std::min(1e18, 12.0 * static_cast<double>(count))),
                 "keep fewer frames in the file");
  const Extent size{static_cast<int>(shape.back()), static_cast<int>(elements), static_cast<int>(waves)};
  Image samples(SampleType::float32, size, {}, static_cast<int>(parts.size()), static_cast<int>(count / size.count()));
  const auto values = samples.writable<float>();
  const Scratch<float> part(static_cast<std::int64_t>(count));
  for (std::size_t channel = 0; channel < parts.size(); ++channel) {
    parts[channel].read_raw(part.data());
    if (!std::ranges::all_of(part.span(), [](float value) { return std::isfinite(value); }))
      throw Error("some of its samples are not finite");
    for (std::size_t i = 0; i < count; ++i) values[i * parts.size() + channel] = part.data()[i];
  }
  return samples;
}

std::vector<Vec3> read_elements(const Group& probe, const std::string& name) {
  const std::vector<double> rows = numbers_in(probe, name);
  const std::vector<std::size_t> shape = probe.getDataSet(name).getDimensions();
  if (shape.size() != 2 || shape[0] < 3 || shape[0] > 7 || shape[1] < 2)
    throw Error(text("its {} must have rows of x, y and z, with a column for each element", name));
  std::vector<Vec3> elements;
  for (std::size_t i = 0; i < shape[1]; ++i) elements.push_back({rows[i], rows[shape[1] + i], rows[2 * shape[1] + i]});
  return elements;
}

void check_wave(const Wave& wave) {
  const bool aimed =
      wave.front == Wave::Front::plane ? std::abs(wave.angle) < 1.4 : std::abs(wave.angle) < 7 && wave.distance < 100;
  if (!aimed || !(wave.speed > 0) || !std::isfinite(wave.delay))
    throw Error("a wave's angle, source, speed or delay makes no sense; they must be in radians, metres and seconds");
}

/// Where each wave has a start time of its own, what it differs from the first by becomes part of its delay.
void start_waves_at(Recording& recording, const std::vector<double>& times) {
  if (times.size() == 1) return;
  if (times.size() != recording.waves.size())
    throw Error(text("it has {} initial times for {} waves", times.size(), recording.waves.size()));
  for (std::size_t i = 0; i < times.size(); ++i) recording.waves[i].delay += times[i] - times[0];
  if (recording.samples.channels() == 1) return;
  // IQ samples were mixed down on their own wave's clock, and are now to be on the first one's.
  const auto values = recording.samples.writable<float>();
  const std::size_t in_wave = 2 * recording.samples.size().stride(2);
  for (std::size_t first = 0; first < values.size(); first += in_wave) {
    const double later = times[first / in_wave % times.size()] - times[0];
    const std::complex<float> turn(std::polar(1.0, 2 * std::numbers::pi * recording.frequency * later));
    for (std::size_t i = first; i < first + in_wave; i += 2) {
      const std::complex<float> turned = std::complex(values[i], values[i + 1]) * turn;
      values[i] = turned.real();
      values[i + 1] = turned.imag();
    }
  }
}

/// Both layouts name the samples and their timing alike.
Recording read_recording(const Group& root, const std::vector<StoredWave>& waves, const std::vector<Vec3>& elements,
                         double pulse_frequency) {
  Recording recording{.samples = {},
                      .sampling_frequency = number_in(root, "sampling_frequency"),
                      .initial_time = number_in(root, "initial_time"),
                      .frequency = number_in(root, "modulation_frequency", 0),
                      .waves = {},
                      .speed = number_in(root, "sound_speed", nominal_speed)};
  if (!(recording.speed >= 100 && recording.speed <= 20'000)) throw Error("its sound speed must be in m/s");
  if (!(recording.sampling_frequency > 0) || !(recording.frequency >= 0))
    throw Error("its sampling and modulation frequencies must be positive");
  for (const StoredWave& one : waves) check_wave(one.wave);
  require_member(root, "data");
  const bool split = root.getObjectType("data") == HighFive::ObjectType::Group;
  std::vector parts{root.getDataSet(split ? "data/real" : "data")};
  if (recording.frequency > 0 && !(split && root.exist("data/imag")))
    throw Error("it has a modulation frequency, but its samples are not complex");
  if (recording.frequency > 0) parts.push_back(root.getDataSet("data/imag"));
  recording.samples = read_samples(parts, elements.size(), waves.size());
  place_elements(recording, elements);
  clean_channels(recording);
  recording.waves = waves_of(recording, waves, elements);
  start_waves_at(recording, numbers_in(root, "initial_time"));
  if (recording.frequency == 0) recording.frequency = std::max(pulse_frequency, 0.0);
  if (recording.frequency != 0) return recording;
  recording.frequency = dominant_frequency(recording.samples) * recording.sampling_frequency;
  settle_alias(recording);
  return recording;
}

Vec3 read_point(const Group& point) {
  const double distance = number_in(point, "distance", 0);
  const double azimuth = number_in(point, "azimuth", 0);
  return {distance * std::sin(azimuth), 0, distance * std::cos(azimuth)};
}

StoredWave read_wave(const Group& group, double speed) {
  const Group source = group_in(group, "source");
  const double front = number_in(group, "wavefront", 1);
  if (front == 2) throw Error("it is photoacoustic, which is not supported");
  if (std::abs(number_in(source, "elevation", 0)) > 1e-6)
    throw Error("its waves are steered in elevation, which is not supported");
  StoredWave stored{
      {number_in(source, "azimuth", 0), number_in(group, "sound_speed", speed), number_in(group, "delay", 0)}};
  if (front != 0 && std::isfinite(number_in(source, "distance"))) {
    const Vec3 place = read_point(source);
    stored.wave.front = Wave::Front::diverging;
    stored.wave.angle = std::atan2(place.x, place.z);
    stored.wave.distance = length(place);
  }
  if (group.exist("origin")) stored.origin = read_point(group.getGroup("origin"));
  if (const std::string name = "apodization/apodization_vector";
      group.exist(name) && group.getDataSet(name).getElementCount() > 0)
    stored.apodization = numbers_in(group, name);
  return stored;
}

Recording read_uff(const Group& root) {
  const Group sequence = group_in(root, "sequence");
  const double speed = number_in(root, "sound_speed", nominal_speed);
  std::vector<StoredWave> waves;
  if (sequence.exist("source")) waves.push_back(read_wave(sequence, speed));
  for (std::string name; sequence.exist(name = text("sequence_{:04}", waves.size() + 1));)
    waves.push_back(read_wave(sequence.getGroup(name), speed));
  if (waves.empty()) throw Error("its sequence has no waves");
  return read_recording(root, waves, read_elements(group_in(root, "probe"), "geometry"),
                        root.exist("pulse") ? number_in(root.getGroup("pulse"), "center_frequency", 0) : 0);
}

Recording read_picmus(const Group& root) {
  std::vector<StoredWave> waves;
  for (const double angle : numbers_in(root, "angles"))
    waves.push_back({{angle, number_in(root, "sound_speed", nominal_speed), 0}});
  return read_recording(root, waves, read_elements(root, "probe_geometry"), number_in(root, "center_frequency", 0));
}

constexpr const char* picmus_group = "/US/US_DATASET0000";

std::vector<std::string> groups_in(const HighFive::File& file) {
  std::vector<std::string> groups;
  find_uff(file.getGroup("/"), 0, groups);
  if (groups.empty() && file.exist(picmus_group)) groups.emplace_back(picmus_group);
  return groups;
}

Recording read_group(const HighFive::File& file, const std::string& wanted) {
  if (groups_in(file).empty()) throw Error("it is HDF5, but holds no channel data in UFF or PICMUS layout");
  const Group root = file.getGroup(wanted);
  Recording recording = class_of(root) == "uff.channel_data" ? read_uff(root) : read_picmus(root);
  const double firing_rate = recording.samples.frames() > 1 ? number_in(root, "PRF", 0) : 0;
  if (firing_rate > 0) recording.samples.metadata().frame_ms = 1000 * recording.samples.size().z / firing_rate;
  return recording;
}

/// The groups that each hold a recording.
std::vector<std::string> channel_data_in(const Path& path) {
  std::vector<std::string> groups;
  read_hdf5(path, [&](const HighFive::File& file) { groups = groups_in(file); });
  return groups;
}

Recording read_channel_data(const Path& path, const std::string& group) {
  Recording recording;
  read_hdf5(path, [&](const HighFive::File& file) { recording = read_group(file, group); });
  return recording;
}

ImageEntry entry_of(const Path& path, const std::string& name, const std::function<Recording()>& read) {
  ImageEntry entry{name, {}, [path, read](Context& context) {
                     return about_file(path, [&] { return soundspeed::picture_of(read(), context); });
                   }};
  entry.read_recording = read;
  return entry;
}

}  // namespace

std::vector<ImageEntry> find_recordings(const Path& path) {
  const std::vector<std::string> groups = channel_data_in(path);
  std::vector<ImageEntry> found;
  for (const std::string& group : groups) {
    const Path name = groups.size() == 1 ? path.stem() : Path(group).filename();
    found.push_back(entry_of(path, name, [path, group] { return read_channel_data(path, group); }));
  }
  return found;
}

ImageEntry bare_recording_entry(const Path& path, const OpenOptions& options) {
  return entry_of(path, path.stem(), [path, options] {
    Context quiet;
    return about_file(path, [&] { return recording_of(read_arrays(path, quiet), options, path); });
  });
}

}  // namespace tessera::io
