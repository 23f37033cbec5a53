#include "app/python/item.hpp"

#include "cuda/gpu.hpp"
#include "io/formats/pictures/png.hpp"
#include "io/jobs/results/outcome.hpp"

namespace tessera::python {
namespace {

nb::dict names_of(const Data& data) {
  const auto* labels = std::get_if<Labels>(&data);
  nb::dict names;
  for (const auto& [label, style] : labels ? labels->styles : styles_of(grid_of(data).metadata()))
    names[nb::int_(label)] = decoded(style.name);
  return names;
}

/// The first three rows of its matrix.
std::array<std::array<double, 4>, 3> rows_of(const Affine& affine) {
  std::array<std::array<double, 4>, 3> rows{};
  for (int i = 0; i < 3; ++i) rows[i] = {affine.axes[0][i], affine.axes[1][i], affine.axes[2][i], affine.origin[i]};
  return rows;
}

nb::dict facts_of(const Item& item) {
  const Image& image = item.named.image();
  const Geometry& geometry = image.geometry();
  nb::dict facts;
  facts["name"] = decoded(item.named.name);
  facts["size"] = nb::make_tuple(image.size().x, image.size().y, image.size().z);
  facts["frames"] = image.frames();
  facts["channels"] = image.channels();
  facts["space"] = std::array{"pixels", "patient", "map"}[static_cast<int>(geometry.space)];
  facts["affine"] = rows_of(geometry.to_world);
  facts["crs"] = decoded(geometry.crs);
  if (geometry.space == Space::map) facts["geotransform"] = io::map_facts(geometry).geotransform;
  if (const auto* transform = std::get_if<Transform>(&item.named.data)) {
    nb::list by_frame;
    for (int frame = 0; frame < transform->frames(); ++frame) by_frame.append(rows_of(transform->frame(frame).linear));
    facts["linear"] = by_frame;
  }
  facts["bands"] = decoded_all(image.metadata().band_names);
  facts["unit"] = decoded(image.metadata().value_unit());
  facts["modality"] = decoded(image.metadata().modality);
  facts["names"] = names_of(item.named.data);
  return facts;
}

nb::dict columns_of(const Item& item) {
  nb::dict columns;
  for (const Column& column : std::get<Table>(item.named.data).columns)
    columns[decoded(column.title)] = column.words.empty() ? nb::cast(column.values) : decoded_all(column.words);
  return columns;
}

const char* kind_name(const Item& item) {
  const Kind kind = kind_of(item.named.data);
  if (kind == Kind::image && !item.named.image().metadata().segments.empty()) return "labels";
  return std::array{"image", "labels", "labels", "transform", "table", "recording", "text"}[static_cast<int>(kind)];
}

std::optional<Item> item_for(const Image& image) {
  if (image.empty()) return {};
  return Item{{{}, image}};
}

void write_picture(const Item& item, const nb::bytes& path) {
  const io::Path file = word_of(path);
  if (const auto& buffer = item.named.image().buffer(); buffer && buffer->borrowed()) buffer->expect_changes();
  const nb::gil_scoped_release unlocked;
  Context quiet;
  io::write_png(io::picture_of(item.named.data, item.source, quiet), file);
}

}  // namespace

nb::str decoded(const std::string& words) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(words.data(), std::ssize(words), "replace"));
}

nb::list decoded_all(const std::vector<std::string>& all) {
  nb::list list;
  for (const std::string& words : all) list.append(decoded(words));
  return list;
}

std::shared_ptr<Gpu> gpu_numbered(int number) {
  // They are never taken down, since arrays on a GPU may outlive everything else in the interpreter.
  static auto& others = *new std::map<int, std::shared_ptr<Gpu>>;
  if (!others.contains(number)) others[number] = number == 0 ? gpu::usual() : gpu::open(number);
  return others[number];
}

std::optional<int> gpu_of(const Image& image) {
  const auto bytes = image.empty() ? nullptr : image.buffer()->on_gpu();
  return bytes ? std::optional(bytes->device_number()) : std::nullopt;
}

std::optional<int> gpu_of(const Item& item) {
  const std::optional<int> gpu_number = gpu_of(item.named.image());
  return gpu_number ? gpu_number : item.home;
}

void bind_items(nb::module_& module) {
  nb::class_<Item> item(module, "Item");
  item.def_prop_ro("kind", kind_name)
      .def_prop_ro("warnings", [](const Item& own) { return decoded_all(own.named.image().metadata().warnings); })
      .def_prop_ro("source", [](const Item& own) { return item_for(own.source); })
      .def_prop_ro("validity",
                   [](const Item& own) {
                     const Image* validity = own.named.image().validity();
                     return item_for(validity ? *validity : Image());
                   })
      .def("facts", facts_of)
      .def("columns", columns_of)
      .def("words", [](const Item& own) { return decoded(std::get<Text>(own.named.data).content); })
      .def("write_picture", write_picture);
  module.def("text", [](const std::string& words) { return Item{{"text", Text{words}}}; });
  bind_arrays(module, item);
}

}  // namespace tessera::python
