#include "io/formats/workspace/workspace.hpp"

#include "core/base/text.hpp"
#include "io/file/destination.hpp"
#include "io/file/gzip/gzip.hpp"
#include "io/file/placing.hpp"
#include "io/formats/workspace/encoding.hpp"

namespace tessera::io {
namespace {

struct Preamble {
  std::array<char, 12> magic{"TESSERA\0\0\0\0"};
  std::uint32_t version = 1;
  std::uint64_t header_bytes = 0;
};

constexpr std::size_t bytes_at_once = 64 << 20;

void read_exactly(GzipReader& file, std::span<std::byte> bytes, const Context& context) {
  for (std::size_t done = 0; done < bytes.size(); done += bytes_at_once) {
    context.report("Opening", static_cast<double>(done) / static_cast<double>(bytes.size()));
    const auto piece = bytes.subspan(done, std::min(bytes_at_once, bytes.size() - done));
    if (file.read(piece) != piece.size()) throw Error(damaged_work);
  }
}

std::uintmax_t most_bytes_in(const Path& path, const GzipReader& file) {
  return std::filesystem::file_size(path) * (file.compressed() ? most_shrinkage : 1);
}

/// As CBOR that is safe to parse.
std::vector<std::uint8_t> read_header(GzipReader& file, std::uintmax_t most_bytes, const Context& context) {
  Preamble preamble{.magic = {}};
  file.read(std::as_writable_bytes(std::span(&preamble, 1)));
  if (preamble.magic != Preamble().magic) throw Error("this is not work saved by Tessera");
  if (preamble.version > workspace_version)
    throw Error(text("it was saved by a newer Tessera, in format {}; this one reads up to format {}", preamble.version,
                     workspace_version));
  if (preamble.header_bytes > most_bytes) throw Error(damaged_work);
  std::vector<std::uint8_t> header(preamble.header_bytes);
  read_exactly(file, std::as_writable_bytes(std::span(header)), context);
  require_plain_cbor(header);
  return header;
}

Path folder_beside(const Path& backup) { return backup.string() + ".arrays"; }

void write_synced(const Destination& to, const std::vector<Bytes>& parts, const std::stop_token& stop) {
  to.write([&](const Path& staged) {
    write_gzip(staged, {}, parts, stop);
    sync_file(staged);
  });
}

void write_with(Encoder& encoder, const Json& contents, const Destination& to, const std::stop_token& stop) {
  const std::vector<std::uint8_t> header = Json::to_cbor(contents);
  const Preamble preamble{.version = encoder.version, .header_bytes = header.size()};
  encoder.blocks.insert(encoder.blocks.begin(),
                        {std::as_bytes(std::span(&preamble, 1)), std::as_bytes(std::span(header))});
  write_synced(to, encoder.blocks, stop);
}

}  // namespace

void write_workspace(const Workspace& workspace, const Destination& to, const std::stop_token& stop) {
  const StoredWorkspace contents = stored(workspace);
  Encoder encoder;
  write_with(encoder, encoder.encode(contents), to, stop);
}

void write_backup(const Workspace& workspace, const Path& path, const std::stop_token& stop) {
  namespace fs = std::filesystem;
  const StoredWorkspace contents = stored(workspace);
  Encoder encoder{{}, std::map<std::string, Bytes>(), 2};
  const Json header = encoder.encode(contents);
  const Path folder = folder_beside(path);
  about_file(folder, [&] {
    fs::create_directory(folder);
    for (const auto& [name, bytes] : *encoder.apart) {
      if (!fs::exists(folder / name)) write_synced(folder / name, {bytes}, stop);
    }
    // The last backup stays whole until the new header has taken its place.
    write_with(encoder, header, path, stop);
    for (const Path& file : std::vector<Path>(fs::directory_iterator(folder), {})) {
      if (!encoder.apart->contains(file.filename())) fs::remove_all(file);
    }
  });
}

void remove_backup(const Path& path) {
  std::error_code ignored;
  std::filesystem::remove(path, ignored);
  std::filesystem::remove_all(folder_beside(path), ignored);
}

std::vector<std::string> images_in_workspace(const Path& path) try {
  GzipReader file(path);
  const Json header = Json::from_cbor(read_header(file, most_bytes_in(path, file), Context()));
  std::vector<std::string> names;
  for (const Json& layer : header.at("layers")) {
    if (layer.value("source", 0) == 0) names.push_back(layer.at("name"));
  }
  return names;
} catch (const std::exception&) {
  return {};
}

Workspace read_workspace(const Path& path, Context& context) {
  return about_file(path, [&] {
    GzipReader file(path);
    const std::uintmax_t most_bytes = most_bytes_in(path, file);
    const std::vector<std::uint8_t> header = read_header(file, most_bytes, context);
    StoredWorkspace workspace;
    Decoder decoder{static_cast<std::int64_t>(most_bytes), {}, {}};
    try {
      decoder.decode(Json::from_cbor(header), workspace);
    } catch (const Json::exception&) {
      throw Error(damaged_work);
    }
    for (const auto& block : decoder.blocks) read_exactly(file, block.second, context);
    file.skip();
    for (const auto& [name, room] : decoder.apart) {
      GzipReader array(folder_beside(path) / Path(name).filename());
      read_exactly(array, room, context);
    }
    return restored(workspace, context.stop);
  });
}

}  // namespace tessera::io
