#include "ui/workflows/scenes.hpp"

#include <QListWidget>

#include "core/base/text.hpp"
#include "core/document/new_layers.hpp"
#include "core/image/stack.hpp"
#include "io/formats/raster/reproject.hpp"
#include "io/formats/raster/windows.hpp"
#include "ui/dialogs/dialogs.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/workflows/opening.hpp"

namespace tessera::ui {
namespace {

/// In pixels: the longest side of an overview, and of what is read for the screen.
constexpr int overview_side = 2048, detail_side = 2400;

/// Found anew each time, so that saved work can still read its file.
Image read_part_of(const Layer& overview, const io::ReadRegion& part, Context& context) {
  const FileSource& file = overview.origin.file.value();
  const io::ImageEntry found = io::find_one(file.path, context, file.options);
  if (!found.outline || found.outline().size() != overview.image.metadata().window_in->size)
    throw io::FileError(file.path, "it is no longer the scene that this overview was made of");
  return found.read_part(part, context);
}

/// A lone band with no name of its own is called after its layer.
Image with_named_bands(const Layer& layer) {
  Image image = layer.shown_frame();
  std::vector<std::string>& names = image.metadata().band_names;
  if (image.channels() == 1 && (names.empty() || names[0].empty())) names = {layer.name};
  return image;
}

}  // namespace

std::optional<Image> overview_if_huge(const io::ImageEntry& found, Context& context) {
  if (!found.outline) return {};
  const Image outline = found.outline();
  // Besides its samples, an image needs room for its pyramid and for some labels.
  const std::int64_t needed = 2 * stored_bytes(outline) + 8 * outline.size().count();
  const bool huge = needed > available_memory() || outline.size().count() > 400'000'000;
  if (!huge || std::max(outline.size().x, outline.size().y) <= overview_side) return {};
  Image overview = found.read_part(io::overview_of({{}, outline.size()}, overview_side), context);
  overview.metadata().warnings.emplace_back(
      "It is too large to hold, so it is read as you zoom in. To work on it, use File > Open the part in view.");
  return overview;
}

Scenes::Scenes(Model& model, Files& files, QWidget* window)
    : open_part(new QAction("Open the part in vie&w", window)),
      stack(new QAction("Stac&k open layers...", window)),
      model_(model),
      files_(files),
      window_(window) {
  connect(open_part, &QAction::triggered, this, &Scenes::open_part_in_view);
  connect(stack, &QAction::triggered, this, &Scenes::ask_to_stack);
  model.follow(Change::current, this, [this] {
    open_part->setVisible(model_.source() && model_.source()->is_overview());
    stack->setEnabled(std::ranges::count_if(model_.document.layers(), &Layer::is<Intensities>) > 1);
  });
  settled_.setSingleShot(true);
  connect(&settled_, &QTimer::timeout, this, &Scenes::read_detail);
  model.redraw.listen(this, [this] {
    if (model_.source() && model_.source()->is_overview()) settled_.start(120);
  });
  model.report_failures(reading_);
}

std::optional<Box> Scenes::box_in_view() const {
  const Layer* source = model_.source();
  const auto area = source && source->is_overview() ? model_.navigation.area_in_view() : std::nullopt;
  if (!area) return {};
  const RasterWindow& scene = *source->image.metadata().window_in;
  const auto in_scene =
      area_around(corners_of(*area, source->image), Image::deferred(SampleType::uint8, scene.size, scene.geometry));
  return in_scene ? std::optional(box_of(*in_scene, scene.size)) : std::nullopt;
}

void Scenes::read_detail() {
  const auto box = box_in_view();
  if (!box) return;
  const Layer& overview = *model_.source();
  if (overview.id == overview_ && box->corner == box_.corner && box->size == box_.size) return;
  overview_ = overview.id;
  box_ = *box;
  reading_.cancel();
  const Extent scene = overview.image.metadata().window_in->size;
  const bool overview_will_do = 2 * std::max(box->size.x, box->size.y) > std::max(scene.x, scene.y);
  if (overview_will_do) return;
  reading_.start([this, overview, part = io::overview_of(*box, detail_side)](Context& context) {
    return [this, id = overview.id, detail = read_part_of(overview, part, context)] {
      model_.document.set_detail(id, detail);
    };
  });
}

void Scenes::open_part_in_view() {
  const auto box = box_in_view();
  if (!box) return model_.said(Severity::hint, "Nothing of the scene is in view.");
  files_.jobs().start([this, overview = *model_.source(), box = *box](Context& context) {
    Image part = read_part_of(overview, {box}, context);
    part.metadata().window_in = nullptr;
    Layer layer = opened_layer({text("{}, from {},{}", overview.name, box.corner.x, box.corner.y), part}, context);
    layer.display = overview.display;
    return [this, layer] { add_opened(model_, files_, layer); };
  });
}

void Scenes::ask_to_stack() {
  auto* list = new QListWidget;
  list->setObjectName("layers to stack");
  list->setDragDropMode(QListWidget::InternalMove);
  for (const Layer& layer : model_.document.layers()) {
    if (!layer.is<Intensities>() || layer.is_set_beside() || layer.is_overview()) continue;
    auto* item = new QListWidgetItem(qt(layer.name), list);
    item->setData(Qt::UserRole, layer.id);
    item->setCheckState(layer.display.visible ? Qt::Checked : Qt::Unchecked);
  }
  const auto start = [this, list] {
    std::vector<Layer> chosen;
    for (int row = 0; row < list->count(); ++row) {
      const Layer* layer = model_.document.find(list->item(row)->data(Qt::UserRole).toInt());
      if (layer && list->item(row)->checkState() == Qt::Checked) chosen.push_back(*layer);
    }
    if (chosen.size() < 2) return model_.said(Severity::hint, "Tick two layers or more to stack.");
    files_.jobs().start([this, chosen](Context& context) {
      Image all = with_named_bands(chosen[0]);
      for (const Layer& layer : std::span(chosen).subspan(1))
        all = io::about_file(layer.name, [&] {
          return stacked(all, io::in_system_of(all, with_named_bands(layer), Interpolation::linear));
        });
      all.metadata().warnings.clear();
      return [this, layer = opened_layer({chosen[0].name + ", stacked", all}, context)] {
        add_opened(model_, files_, layer);
      };
    });
  };
  ask_with(
      window_, "Stack",
      {make_paragraph("The bands of the ticked layers become one image, on the grid of the first. Drag to reorder."),
       list},
      start);
}

}  // namespace tessera::ui
