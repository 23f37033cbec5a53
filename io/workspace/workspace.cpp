#include "io/workspace/workspace.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "core/base/text.hpp"
#include "core/cpu/memory.hpp"
#include "io/atomic_file.hpp"
#include "io/nifti/gzip_file.hpp"
#include "io/workspace/fields.hpp"

namespace tessera::io {
namespace {

using Json = nlohmann::json;

struct Preamble {
  std::array<char, 12> magic{"TESSERA\0\0\0\0"};
  std::uint32_t version = workspace_version;
  std::uint64_t header_bytes = 0;
};

constexpr std::size_t bytes_at_once = 4 << 20;
constexpr const char* damaged = "the file is damaged or cut short";

template <class T>
concept Plain = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::same_as<T, std::string>;

/// Makes the header, and lists the large arrays that follow it.
struct Writer {
  std::vector<std::span<const std::byte>> blocks;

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

  Json encode(const std::vector<Label>& labels) { return block(std::as_bytes(std::span(labels))); }
  Json encode(const Scratch<Merge>& merges) { return block(std::as_bytes(merges.span())); }

  Json encode(const Image& image) {
    if (image.empty()) return {};
    return {{"type", image.type()},
            {"size", encode(image.size())},
            {"channels", image.channels()},
            {"frames", image.frames()},
            {"samples", block(image.bytes())},
            {"geometry", encode(image.geometry())},
            {"metadata", encode(image.metadata())},
            {"validity", image.validity() ? encode(*image.validity()) : Json()}};
  }

  template <class T>
  Json encode(const T& value)
    requires(!Plain<T>)
  {
    Json json = std::ranges::range<T> ? Json::array() : Json::object();
    if constexpr (std::ranges::range<T>) {
      for (const auto& element : value) json.push_back(encode(element));
    } else {
      const auto visit = [&](const char* name, const auto& member) { json[name] = encode(member); };
      fields(visit, value);
    }
    return json;
  }

  Json block(std::span<const std::byte> bytes) {
    blocks.push_back(bytes);
    return {{"block", blocks.size() - 1}, {"bytes", bytes.size()}};
  }
};

/// Builds the objects with room for the large arrays, which are filled afterwards.
struct Reader {
  std::map<std::size_t, std::span<std::byte>> blocks;

  void decode(const Json& json, Plain auto& value) { json.get_to(value); }

  template <class T>
  void decode(const Json& json, std::optional<T>& value) {
    if (!json.is_null()) decode(json, *(value = T()));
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

  void decode(const Json& json, std::vector<Label>& labels) {
    labels.resize(bytes_of(json) / sizeof(Label));
    block(json, std::as_writable_bytes(std::span(labels)));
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
    const int channels = json.at("channels"), frames = json.at("frames");
    if (1.0 * size.x * size.y * size.z * channels * frames > static_cast<double>(bytes_of(json.at("samples"))))
      throw Error(damaged);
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
        if (json.contains(name)) decode(json[name], member);
      };
      fields(visit, value);
    }
  }

  static std::int64_t bytes_of(const Json& json) {
    const std::int64_t bytes = json.at("bytes");
    require_memory(bytes, "close other images, or the file may be damaged");
    return bytes;
  }

  void block(const Json& json, std::span<std::byte> room) {
    if (json.at("bytes") != room.size()) throw Error(damaged);
    blocks[json.at("block")] = room;
  }
};

void read_exactly(GzipFile& file, std::span<std::byte> bytes, const Context& context) {
  for (std::size_t done = 0; done < bytes.size(); done += bytes_at_once) {
    context.report("Opening", static_cast<double>(done) / static_cast<double>(bytes.size()));
    const auto piece = bytes.subspan(done, std::min(bytes_at_once, bytes.size() - done));
    if (file.read(piece) != piece.size()) throw Error(damaged);
  }
}

/// Works out again what is not saved.
void complete_layer(Layer& layer, const std::vector<Layer>& all, const std::stop_token& stop) {
  const auto source = std::ranges::find(all, layer.source == 0 ? layer.id : layer.source, &Layer::id);
  if (source == all.end() || layer.image.empty()) throw Error(damaged);
  if (auto chosen = layer.grouping.chosen; chosen && layer.hierarchy) {
    for (const Level& level : layer.hierarchy->levels)
      chosen = *level.cut == *layer.grouping.chosen ? level.cut : chosen;
    layer.grouping = Grouping::of(chosen, layer.grouping.split);
  }
  const Display display = layer.display;
  prepare_layer(layer, source->shown_frame(), stop);
  layer.display = display;
}

}  // namespace

void write_workspace(const Workspace& workspace, const Path& path, const std::stop_token& stop) {
  Writer writer;
  const std::vector<std::uint8_t> header = Json::to_cbor(writer.encode(workspace));
  const Preamble preamble{.header_bytes = header.size()};
  writer.blocks.insert(writer.blocks.begin(),
                       {std::as_bytes(std::span(&preamble, 1)), std::as_bytes(std::span(header))});
  write_atomically(path, [&](const Path& temporary) {
    GzipFile file(temporary, "wb1");
    for (const auto& bytes : writer.blocks) {
      for (std::size_t done = 0; done < bytes.size(); done += bytes_at_once) {
        if (stop.stop_requested()) throw Cancelled();
        file.write(bytes.subspan(done, std::min(bytes_at_once, bytes.size() - done)));
      }
    }
    file.close();
    // It must be on the disk before it replaces the last one, or a power cut could lose both.
    const int written = ::open(temporary.c_str(), O_RDONLY), failure = fsync(written);
    ::close(written);
    if (failure != 0) throw last_system_error();
  });
}

Workspace read_workspace(const Path& path, Context& context) {
  return about_file(path, [&] {
    GzipFile file(path, "rb");
    Preamble preamble{.magic = {}};
    file.read(std::as_writable_bytes(std::span(&preamble, 1)));
    if (preamble.magic != Preamble().magic) throw Error("this is not work saved by Tessera");
    if (preamble.version > workspace_version)
      throw Error(text("it was saved by a newer Tessera, in format {}; this one reads up to format {}",
                       preamble.version, workspace_version));
    if (preamble.header_bytes / 1032 > std::filesystem::file_size(path)) throw Error(damaged);
    std::vector<std::uint8_t> header(preamble.header_bytes);
    read_exactly(file, std::as_writable_bytes(std::span(header)), context);
    Workspace workspace;
    Reader reader;
    try {
      reader.decode(Json::from_cbor(header), workspace);
    } catch (const Json::exception&) {
      throw Error(damaged);
    }
    for (const auto& block : reader.blocks) read_exactly(file, block.second, context);
    // Reading on makes zlib reach the checksum.
    file.read(std::as_writable_bytes(std::span(&preamble, 1)));
    for (Layer& layer : workspace.layers) complete_layer(layer, workspace.layers, context.stop);
    return workspace;
  });
}

}  // namespace tessera::io
