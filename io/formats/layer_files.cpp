#include "io/formats/layer_files.hpp"

#include "core/base/text.hpp"
#include "core/labels/layering.hpp"
#include "io/formats/format_table.hpp"

namespace tessera::io {
namespace {

/// labels.nii.gz gives labels_layer2.nii.gz.
Path layer_file(const Path& output, int number) {
  const std::string name = output.string();
  return std::string(name).insert(name.size() - extension_of(output).size(), text("_layer{}", number));
}

}  // namespace

std::vector<Data> whole_parts(const Data& data) {
  if (!grid_of(data).metadata().covered) return {data};
  Labels labels = std::get<Labels>(converted(data, Kind::labels));
  std::vector<Data> parts;
  for (const Image& layer : whole_layers(labels.image)) {
    labels.image = layer;
    parts.emplace_back(labels);
  }
  return parts;
}

std::string write_whole(const Data& data, const Destination& to,
                        const std::function<void(const Data&, const Destination&)>& write) {
  const Writer& writer = writer_for(to.path());
  if (!grid_of(data).metadata().covered || writer.segments || writer.is_folder()) {
    write(data, to);
    return {};
  }
  std::vector<std::string> names;
  to.together([&](const Destination& flattened) {
    write(data, flattened);
    for (const Data& part : whole_parts(data)) {
      const Path path = layer_file(to.path(), static_cast<int>(names.size()) + 1);
      write(part, flattened.companion(path));
      names.push_back(path.filename());
    }
  });
  return "The whole labels are in " + listed(names);
}

}  // namespace tessera::io
