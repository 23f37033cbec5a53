#include "io/formats/mesh/stl.hpp"

#include <fstream>

#include "core/base/text.hpp"
#include "core/labels/mesh.hpp"
#include "io/file/destination.hpp"
#include "io/file/placing.hpp"
#include "io/file/transaction.hpp"

namespace tessera::io {
namespace {

template <class T>
void append(std::string& bytes, T value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

void append_triangles(std::string& bytes, const Mesh& mesh) {
  for (const auto& triangle : mesh.triangles) {
    const Vec3 a = mesh.point(triangle[0]);
    const Vec3 b = mesh.point(triangle[1]);
    const Vec3 c = mesh.point(triangle[2]);
    for (const Vec3 vector : {unit(cross(b - a, c - a)), a, b, c}) {
      for (int axis = 0; axis < 3; ++axis) append(bytes, static_cast<float>(vector[axis]));
    }
    append(bytes, std::uint16_t{0});
  }
}

// 3D Slicer reads the coordinate system from these words.
constexpr std::string_view whole_header = "Tessera labels. SPACE=LPS", part_header = "Tessera part. SPACE=LPS";

/// The colour as Materialise Magics has it, which MeshLab and others read, and then the name.
std::string style_words(const LabelStyle& style) {
  std::string words = " COLOR=";
  for (const int shift : {16, 8, 0}) words += static_cast<char>(style.colour >> shift & 0xFF);
  return words + "\xFF " + style.name;
}

void write_meshes(std::string header, const std::vector<const Mesh*>& meshes, const Destination& to) {
  std::size_t triangles = 0;
  for (const Mesh* mesh : meshes) triangles += mesh->triangles.size();
  std::string bytes = std::move(header);
  bytes.resize(80, ' ');
  append(bytes, static_cast<std::uint32_t>(triangles));
  for (const Mesh* mesh : meshes) append_triangles(bytes, *mesh);
  write_file(to, {bytes});
}

std::string part_name(const Path& whole, Label label, std::string name) {
  const auto is_awkward = [](unsigned char letter) { return letter < 0x80 && std::isalnum(letter) == 0; };
  std::ranges::replace_if(name, is_awkward, '-');
  return text("{}_{}_{}.stl", whole.stem().string(), label, name.size() <= 100 ? name : "label");
}

/// Or one patient's organs would lie among the next one's.
void displace_earlier_parts(const Destination& whole) {
  const std::string start = whole.path().stem().string() + "_";
  for (const Path& file : std::filesystem::directory_iterator(folder_of(whole.path()))) {
    const std::string name = file.filename();
    if (!name.starts_with(start) || file.extension() != ".stl") continue;
    std::string header(80, ' ');
    std::ifstream(file, std::ios::binary).read(header.data(), std::ssize(header));
    const std::string label = name.substr(start.size(), name.find('_', start.size()) - start.size());
    // A label's name is written with no underscore, which tells a part of "case" from one of "case_2".
    const bool own_name = std::ranges::count(name.substr(start.size()), '_') == 1;
    if (own_name && header.starts_with(text("{} {} ", part_header, label))) whole.transaction().displace(name);
  }
}

std::vector<const Mesh*> all_of(const std::map<Label, Mesh>& meshes, const Path& path) {
  if (meshes.empty()) throw FileError(path, "there are no labels to write");
  std::vector<const Mesh*> all;
  for (const auto& [label, mesh] : meshes) all.push_back(&mesh);
  return all;
}

}  // namespace

void write_stl(const Labels& labels, const Destination& to, const std::stop_token& stop) {
  const std::map<Label, Mesh> meshes = meshes_of(labels.image, stop);
  const std::string style = meshes.size() == 1 ? style_words(labels.style(meshes.begin()->first)) : "";
  to.together([&](const Destination& whole) {
    write_meshes(std::string(whole_header) + style, all_of(meshes, to.path()), whole);
    about_file(to.path(), [&] { displace_earlier_parts(whole); });
    if (meshes.size() == 1 || meshes.size() > 256) return;
    for (const auto& [label, mesh] : meshes) {
      const LabelStyle own = labels.style(label);
      write_meshes(text("{} {}{}", part_header, label, style_words(own)), {&mesh},
                   whole.companion(part_name(to.path(), label, own.name)));
    }
  });
}

}  // namespace tessera::io
