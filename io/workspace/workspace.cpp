#include "io/workspace/workspace.hpp"

#include <nlohmann/json.hpp>

#include "core/base/text.hpp"
#include "core/cpu/memory.hpp"
#include "io/atomic_file.hpp"
#include "io/gzip.hpp"
#include "io/workspace/fields.hpp"

namespace tessera::io {
namespace {

using Json = nlohmann::json;

struct Preamble {
  std::array<char, 12> magic{"TESSERA\0\0\0\0"};
  std::uint32_t version = 1;
  std::uint64_t header_bytes = 0;
};

constexpr std::size_t bytes_at_once = 64 << 20;
constexpr const char* damaged = "the file is damaged or cut short";

template <class T>
concept Plain = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::same_as<T, std::string>;

/// Makes the header, and lists the large arrays that follow it.
struct Writer {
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

  Json encode(const std::vector<Label>& labels) { return block(std::as_bytes(std::span(labels))); }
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
      if (value.radius > 0 || !value.has_plane_waves()) version = 3;
    }
    Json json = std::ranges::range<T> ? Json::array() : Json::object();
    if constexpr (std::ranges::range<T>) {
      for (const auto& element : value) json.push_back(encode(element));
    } else {
      const auto visit = [&](const char* name, const auto& member) { json[name] = encode(member); };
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
struct Reader {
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
    const int channels = json.at("channels");
    const int frames = json.at("frames");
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
    if (json.contains("file")) {
      apart.emplace_back(json["file"], room);
    } else {
      blocks[json.at("block")] = room;
    }
  }
};

void read_exactly(GzipReader& file, std::span<std::byte> bytes, const Context& context) {
  for (std::size_t done = 0; done < bytes.size(); done += bytes_at_once) {
    context.report("Opening", static_cast<double>(done) / static_cast<double>(bytes.size()));
    const auto piece = bytes.subspan(done, std::min(bytes_at_once, bytes.size() - done));
    if (file.read(piece) != piece.size()) throw Error(damaged);
  }
}

Path folder_beside(const Path& backup) { return backup.string() + ".arrays"; }

void write_synced(const Path& path, const std::vector<Bytes>& parts, const std::stop_token& stop) {
  write_atomically(path, [&](const Path& temporary) {
    write_gzip(temporary, {}, parts, stop);
    sync_file(temporary);
  });
}

void write_with(Writer& writer, const Json& contents, const Path& path, const std::stop_token& stop) {
  const std::vector<std::uint8_t> header = Json::to_cbor(contents);
  const Preamble preamble{.version = writer.version, .header_bytes = header.size()};
  writer.blocks.insert(writer.blocks.begin(),
                       {std::as_bytes(std::span(&preamble, 1)), std::as_bytes(std::span(header))});
  write_synced(path, writer.blocks, stop);
}

}  // namespace

void write_workspace(const Workspace& workspace, const Path& path, const std::stop_token& stop) {
  const StoredWorkspace contents = stored(workspace);
  Writer writer;
  write_with(writer, writer.encode(contents), path, stop);
}

void write_backup(const Workspace& workspace, const Path& path, const std::stop_token& stop) {
  namespace fs = std::filesystem;
  const StoredWorkspace contents = stored(workspace);
  Writer writer{{}, std::map<std::string, Bytes>(), 2};
  const Json header = writer.encode(contents);
  const Path folder = folder_beside(path);
  about_file(folder, [&] {
    fs::create_directory(folder);
    for (const auto& [name, bytes] : *writer.apart) {
      if (!fs::exists(folder / name)) write_synced(folder / name, {bytes}, stop);
    }
    // The last backup stays whole until the new header has taken its place.
    write_with(writer, header, path, stop);
    for (const Path& file : std::vector<Path>(fs::directory_iterator(folder), {})) {
      if (!writer.apart->contains(file.filename())) fs::remove(file);
    }
  });
}

void remove_backup(const Path& path) {
  std::error_code ignored;
  std::filesystem::remove(path, ignored);
  std::filesystem::remove_all(folder_beside(path), ignored);
}

Workspace read_workspace(const Path& path, Context& context) {
  return about_file(path, [&] {
    GzipReader file(path);
    Preamble preamble{.magic = {}};
    file.read(std::as_writable_bytes(std::span(&preamble, 1)));
    if (preamble.magic != Preamble().magic) throw Error("this is not work saved by Tessera");
    if (preamble.version > workspace_version)
      throw Error(text("it was saved by a newer Tessera, in format {}; this one reads up to format {}",
                       preamble.version, workspace_version));
    if (preamble.header_bytes / 1032 > std::filesystem::file_size(path)) throw Error(damaged);
    std::vector<std::uint8_t> header(preamble.header_bytes);
    read_exactly(file, std::as_writable_bytes(std::span(header)), context);
    StoredWorkspace workspace;
    Reader reader;
    try {
      reader.decode(Json::from_cbor(header), workspace);
    } catch (const Json::exception&) {
      throw Error(damaged);
    }
    for (const auto& block : reader.blocks) read_exactly(file, block.second, context);
    file.skip();
    for (const auto& [name, room] : reader.apart) {
      GzipReader array(folder_beside(path) / Path(name).filename());
      read_exactly(array, room, context);
    }
    return restored(workspace, context.stop);
  });
}

}  // namespace tessera::io
