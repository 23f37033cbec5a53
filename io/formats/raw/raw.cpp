#include "io/formats/raw/raw.hpp"

#include <fstream>
#include <nlohmann/json.hpp>

#include "io/file/destination.hpp"

namespace tessera::io {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::array space_names{"pixels", "patient", "map"};

Json to_json(Vec3 vector) { return {vector.x, vector.y, vector.z}; }
Vec3 to_vector(const Json& list) { return {list.at(0), list.at(1), list.at(2)}; }

Geometry read_geometry(const Json& header) {
  const Json& axes = header.at("axes");
  const auto space = std::ranges::find(space_names, header.at("space").get<std::string>());
  const Affine to_world{{to_vector(axes.at(0)), to_vector(axes.at(1)), to_vector(axes.at(2))},
                        to_vector(header.at("origin"))};
  if (space == space_names.end() || !to_world.invertible()) throw Error("the header's geometry is not valid");
  return {to_world, static_cast<Space>(space - space_names.begin()), header.value("crs", "")};
}

SampleType read_type(const Json& header) {
  for (int i = 0; i <= static_cast<int>(SampleType::float64); ++i) {
    if (header.at("type") == sample_name(static_cast<SampleType>(i))) return static_cast<SampleType>(i);
  }
  throw Error("the header names an unknown sample type");
}

Image read_image(const Path& path) try {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw last_system_error();
  std::string line(1 << 16, '\0');
  file.getline(line.data(), std::ssize(line));
  const Json header = Json::parse(line.c_str(), nullptr, false);
  if (!file || !header.contains("tessera_raw")) throw Error("this is not a raw image written by Tessera");
  if (header["tessera_raw"] != 1) throw Error("this raw image was written by a newer version of Tessera");

  const Extent size{header.at("size").at(0), header.at("size").at(1), header.at("size").at(2)};
  const int channels = header.at("channels");
  const int frames = header.at("frames");
  const double promised = 1.0 * size.x * size.y * size.z * channels * frames * sample_size(read_type(header));
  if (promised > static_cast<double>(std::filesystem::file_size(path) - file.tellg())) {
    throw Error("the file is cut short: it holds fewer voxels than its header says");
  }
  Image image(read_type(header), size, read_geometry(header), channels, frames);
  image.metadata().colour = header.value("colour", false);
  const auto bytes = image.writable_bytes();
  if (!file.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes))) throw last_system_error();
  if (const int masks = header.value("validity_frames", 0); masks > 0) {
    Image validity(SampleType::uint8, size, image.geometry(), 1, std::min(masks, frames));
    if (!file.read(reinterpret_cast<char*>(validity.writable_bytes().data()), std::ssize(validity.bytes())))
      throw Error("the file is cut short");
    image.set_validity(std::move(validity));
  }
  return image;
} catch (const Json::exception&) {
  throw Error("its header lacks a field, or has one of the wrong type");
}

std::string_view characters_of(const Image& image) {
  return {reinterpret_cast<const char*>(image.bytes().data()), image.byte_count()};
}

}  // namespace

Image read_raw(const Path& path) {
  return about_file(path, [&] { return read_image(path); });
}

void write_raw(const Image& image, const Destination& to) {
  const Geometry& geometry = image.geometry();
  const auto& axes = geometry.to_world.axes;
  Json header{{"tessera_raw", 1},
              {"type", sample_name(image.type())},
              {"size", {image.size().x, image.size().y, image.size().z}},
              {"channels", image.channels()},
              {"frames", image.frames()},
              {"colour", image.metadata().colour},
              {"space", space_names.at(static_cast<int>(geometry.space))},
              {"crs", geometry.crs},
              {"axes", {to_json(axes[0]), to_json(axes[1]), to_json(axes[2])}},
              {"origin", to_json(geometry.to_world.origin)}};
  if (image.validity()) header["validity_frames"] = image.validity()->frames();
  write_file(to, {header.dump(), "\n", characters_of(image), image.validity() ? characters_of(*image.validity()) : ""});
}

}  // namespace tessera::io
