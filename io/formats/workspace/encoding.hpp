#pragma once

// Turns whatever has `fields` into a header of JSON with large arrays beside it, and back.

#include <nlohmann/json.hpp>

#include "core/base/text.hpp"
#include "core/cpu/memory.hpp"
#include "io/file/gzip/gzip.hpp"
#include "io/formats/workspace/fields.hpp"
#include "io/formats/workspace/soundness.hpp"

namespace tessera::io {

using Json = nlohmann::json;

template <class T>
concept Plain = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::same_as<T, std::string>;

/// A field's name is a key of its object or, with a slash in front, a path into that.
inline Json::json_pointer place_of(const char* name) {
  return *name == '/' ? Json::json_pointer(name) : Json::json_pointer() / name;
}

/// Makes the header, and lists the large arrays that follow it.
struct Encoder {
  std::vector<Bytes> blocks;
  /// For a backup: the arrays that go into files of their own, by name.
  std::optional<std::map<std::string, Bytes>> apart;
  /// The oldest format that holds all that has been encoded.
  std::uint32_t version = 1;

  Json encode(const Plain auto& value) { return value; }

  template <class T>
  Json encode(const std::optional<T>& value) {
    return value ? encode(*value) : Json();
  }

  template <class T>
  Json encode(const std::shared_ptr<const T>& value) {
    return value ? encode(*value) : Json();
  }

  template <class Key, class T>
  Json encode(const std::map<Key, T>& values) {
    Json pairs = Json::array();
    for (const auto& [key, value] : values) pairs.push_back(Json::array({key, encode(value)}));
    return pairs;
  }

  /// Its path, and then its flags.
  static Json encode(const std::optional<FileSource>& file) {
    std::vector<std::string> words = file ? flags_for(file->options) : std::vector<std::string>();
    if (file) words.insert(words.begin(), file->path);
    return words;
  }

  Json encode(const std::vector<Label>& labels) { return block(std::as_bytes(std::span(labels))); }
  Json encode(const PackedRuns& packed) { return block(std::as_bytes(std::span(packed.runs))); }
  Json encode(const Scratch<Merge>& merges) { return block(std::as_bytes(merges.span()), merges.buffer()); }

  Json encode(const Image& image) {
    if (image.empty()) return {};
    return {{"type", image.type()},
            {"size", encode(image.size())},
            {"channels", image.channels()},
            {"frames", image.frames()},
            {"samples", block(image.bytes(), image.buffer().get())},
            {"geometry", encode(image.geometry())},
            {"metadata", encode(image.metadata())},
            {"validity", image.validity() ? encode(*image.validity()) : Json()}};
  }

  template <class T>
  Json encode(const T& value)
    requires(!Plain<T>)
  {
    if constexpr (std::same_as<T, Recording>) {
      // A reader of older formats would take these for plane waves from a flat probe.
      if (value.radius > 0 || !value.has_plane_waves()) version = std::max(version, 3U);
      if (value.speed != nominal_speed) version = 8;
    }
    if constexpr (std::same_as<T, RunReport>) version = std::max(version, 4U);
    if constexpr (std::same_as<T, StoredLayer>) {
      const bool has_time_axis = value.origin && value.origin->options.time_axis;
      if (value.frames || !value.linear_by_frame.empty() || has_time_axis) version = std::max(version, 5U);
      if (value.lesions || value.verdicts || value.tightness != std::vector{0.0}) version = std::max(version, 6U);
      if (value.origin && !flags_for(recording_options(value.origin->options)).empty()) version = 8;
      if (value.origin && !value.origin->options.clear.empty()) version = std::max(version, 7U);
    }
    if constexpr (std::same_as<T, Measurement>) {
      if (value.kind == Measurement::Kind::target) version = 8;
    }
    if constexpr (std::same_as<T, Metadata>) {
      if (value.f_number > 0 || value.dynamic_range > 0) version = 8;
      if (!value.frame_dates.empty() || (value.attributes && !value.attributes->shapes.empty()))
        version = std::max(version, 7U);
    }
    if constexpr (std::same_as<T, Display>) {
      if (value.colour_map == ColourMap::vegetation) version = std::max(version, 4U);
    }
    Json json = std::ranges::range<T> ? Json::array() : Json::object();
    if constexpr (std::ranges::range<T>) {
      for (const auto& element : value) json.push_back(encode(element));
    } else {
      const auto visit = [&](const char* name, const auto& member) { json[place_of(name)] = encode(member); };
      fields(visit, value);
    }
    return json;
  }

  Json block(Bytes bytes, const Buffer* buffer = nullptr) {
    if (apart && buffer && !buffer->borrowed() && bytes.size() >= 4096) {
      const std::string name =
          text("{}-{}-{}-{}.gz", buffer->id(), buffer->revision(), bytes.data() - buffer->data(), bytes.size());
      apart->emplace(name, bytes);
      return {{"file", name}, {"bytes", bytes.size()}};
    }
    blocks.push_back(bytes);
    return {{"block", blocks.size() - 1}, {"bytes", bytes.size()}};
  }
};

/// Builds the objects with room for the large arrays, which are filled afterwards.
struct Decoder {
  std::int64_t bytes_left = 0;  ///< The most that the rest of the file could unpack to.
  std::map<std::size_t, std::span<std::byte>> blocks;
  std::vector<std::pair<std::string, std::span<std::byte>>> apart;

  void decode(const Json& json, Plain auto& value) { json.get_to(value); }

  template <class T>
  void decode(const Json& json, std::optional<T>& value) {
    if (json.is_null()) return;
    value = T();
    decode(json, *value);
  }

  template <class T>
  void decode(const Json& json, std::shared_ptr<const T>& value) {
    if (json.is_null()) return;
    const auto made = std::make_shared<T>();
    decode(json, *made);
    value = made;
  }

  template <class Key, class T>
  void decode(const Json& json, std::map<Key, T>& values) {
    for (const Json& pair : json) decode(pair.at(1), values[pair.at(0).get<Key>()]);
  }

  static void decode(const Json& json, std::optional<FileSource>& file) {
    const std::vector<std::string> words = json;
    if (!words.empty()) file = FileSource{words[0], parse_open_options(std::span(words).subspan(1))};
  }

  void decode(const Json& json, std::vector<Label>& labels) {
    labels.resize(bytes_of(json) / sizeof(Label));
    block(json, std::as_writable_bytes(std::span(labels)));
  }

  void decode(const Json& json, PackedRuns& packed) {
    packed.runs.resize(bytes_of(json) / sizeof(LabelRun));
    block(json, std::as_writable_bytes(std::span(packed.runs)));
  }
  void decode(const Json& json, Scratch<Merge>& merges) {
    if (bytes_of(json) > 0) merges = Scratch<Merge>(bytes_of(json) / static_cast<std::int64_t>(sizeof(Merge)));
    block(json, std::as_writable_bytes(merges.span()));
  }

  void decode(const Json& json, Image& image) {
    if (json.is_null()) return;
    Extent size;
    Geometry geometry;
    decode(json.at("size"), size);
    decode(json.at("geometry"), geometry);
    const int channels = json.at("channels");
    const int frames = json.at("frames");
    if (1.0 * size.x * size.y * size.z * channels * frames > static_cast<double>(bytes_of(json.at("samples"))))
      throw Error(damaged_work);
    if (json.at("type") < 0 || json.at("type") > SampleType::float64) throw Error(damaged_work);
    image = Image(json.at("type"), size, geometry, channels, frames);
    block(json.at("samples"), image.writable_bytes());
    decode(json.at("metadata"), image.metadata());
    Image validity;
    decode(json.at("validity"), validity);
    if (!validity.empty()) image.set_validity(std::move(validity));
  }

  template <class T>
  void decode(const Json& json, T& value)
    requires(!Plain<T>)
  {
    if constexpr (std::ranges::range<T>) {
      if constexpr (requires { value.resize(0); }) value.resize(json.size());
      for (std::size_t i = 0; i < value.size(); ++i) decode(json.at(i), value[i]);
    } else {
      const auto visit = [&](const char* name, auto& member) {
        if (const auto place = place_of(name); json.contains(place)) decode(json[place], member);
      };
      fields(visit, value);
    }
  }

  std::int64_t bytes_of(const Json& json) const {
    const std::int64_t bytes = json.at("bytes");
    if (bytes < 0 || (!json.contains("file") && bytes > bytes_left)) throw Error(damaged_work);
    require_memory(bytes, "close other images, or the file may be damaged");
    return bytes;
  }

  void block(const Json& json, std::span<std::byte> room) {
    if (json.at("bytes") != room.size()) throw Error(damaged_work);
    if (json.contains("file")) {
      apart.emplace_back(json["file"], room);
      return;
    }
    if (!blocks.emplace(json.at("block").get<std::size_t>(), room).second) throw Error(damaged_work);
    bytes_left -= std::ssize(room);
  }
};

}  // namespace tessera::io
